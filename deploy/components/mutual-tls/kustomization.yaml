# Mutual TLS between the services. It needs a Secret `internal-tls` with tls.crt, tls.key and ca.crt,
# whose certificate is for the name `payment` and for both server and client authentication.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - target: {kind: Deployment, name: order|payment|webhook}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: every-service
      spec:
        template:
          spec:
            volumes:
              - name: internal-tls
                secret: {secretName: internal-tls}
            containers:
              - name: service
                volumeMounts:
                  - {name: internal-tls, mountPath: /etc/hanbeon/tls, readOnly: true}
                env:
                  - {name: HANBEON_INTERNAL_TLS_CERT, value: /etc/hanbeon/tls/tls.crt}
                  - {name: HANBEON_INTERNAL_TLS_KEY, value: /etc/hanbeon/tls/tls.key}
                  - {name: HANBEON_INTERNAL_TLS_CA, value: /etc/hanbeon/tls/ca.crt}
