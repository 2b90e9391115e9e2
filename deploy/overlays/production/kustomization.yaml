# For a managed PostgreSQL and Redis. Create the Secrets first; docs/kubernetes.md lists them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hanbeon

resources:
  - ../../base
  - ingress.yaml
  - scaling.yaml
  - network-policies.yaml

# For mutual TLS between the services, add:
# components: [../../components/mutual-tls]

# Set these, and the host in ingress.yaml, to your own.
configMapGenerator:
  - name: order
    behavior: merge
    literals:
      - HANBEON_PUBLIC_URL=https://pay.example.com
      - HANBEON_TOSS_CLIENT_KEY=live_gck_your_client_key
      - HANBEON_ALLOWED_ORIGINS=https://shop.example.com
      - HANBEON_TRUSTED_PROXIES=10.0.0.0/8 # Where the ingress controller's pods are.
  - name: payment
    behavior: merge
    literals:
      - HANBEON_PAYMENT_REPLICAS=4 # The autoscaler's ceiling.
  - name: webhook
    behavior: merge
    literals:
      - HANBEON_TRUSTED_PROXIES=10.0.0.0/8
