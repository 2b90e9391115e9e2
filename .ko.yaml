# No shell and no root; it has the CA certificates that calls to Toss need.
defaultBaseImage: gcr.io/distroless/static-debian12:nonroot
defaultFlags: [-trimpath]
defaultEnv: [GOWORK=off]
