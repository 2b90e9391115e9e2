# Only what buyers, merchants and Toss call. The console, gRPC and /metrics stay inside the cluster.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: hanbeon
spec:
  tls:
    - hosts: [pay.example.com]
      secretName: hanbeon-tls
  rules:
    - host: pay.example.com
      http:
        paths:
          - path: /v1
            pathType: Prefix
            backend: {service: {name: order, port: {name: http}}}
          - path: /checkout
            pathType: Prefix
            backend: {service: {name: order, port: {name: http}}}
          - path: /webhooks/toss
            pathType: Exact
            backend: {service: {name: webhook, port: {name: http}}}
