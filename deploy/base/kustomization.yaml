apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - namespace.yaml
  - order.yaml
  - payment.yaml
  - webhook.yaml
  - network-policies.yaml

patches:
  - path: every-service.yaml
    target: {kind: Deployment}

# Overlays merge their settings into these. A change renames the map, which restarts the pods.
configMapGenerator:
  - name: order
    literals:
      - HANBEON_HTTP_ADDR=0.0.0.0:8080
      - HANBEON_GRPC_ADDR=0.0.0.0:9090
      - HANBEON_PAYMENT_ADDR=payment:9090
  - name: payment
    literals:
      - HANBEON_GRPC_ADDR=0.0.0.0:9090
  - name: webhook
    literals:
      - HANBEON_HTTP_ADDR=0.0.0.0:8080
      - HANBEON_PAYMENT_ADDR=payment:9090
