version: v2
modules:
  - path: proto
  # Third-party imports, written by `make generate` from the Go packages that we link.
  - path: .cache/protodeps
lint:
  use: [STANDARD]
  # Methods answer with the resource itself, because that is the REST body.
  except: [RPC_REQUEST_RESPONSE_UNIQUE, RPC_RESPONSE_STANDARD_NAME]
  ignore: [.cache/protodeps]
breaking:
  use: [FILE]
