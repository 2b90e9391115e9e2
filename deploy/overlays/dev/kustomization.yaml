# Everything in one namespace, with the Toss simulator. Its secrets are public, so it has no
# Ingress and is reached by port forwarding alone.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hanbeon-dev

resources:
  - ../../base
  - storage.yaml
  - simulator.yaml
  - network-policies.yaml

patches:
  - path: restricted.yaml
    target: {kind: Deployment|StatefulSet, name: postgres|redis|toss-simulator}

configMapGenerator:
  - name: order
    behavior: merge
    literals:
      - HANBEON_PUBLIC_URL=http://localhost:8080
      - HANBEON_TOSS_CLIENT_KEY=test_gck_simulator000000000000000000
      - HANBEON_TOSS_SDK_URL=http://localhost:8090/v2/standard
  - name: payment
    behavior: merge
    literals:
      - HANBEON_TOSS_URL=http://toss-simulator:8090

secretGenerator:
  - name: order
    literals:
      - DATABASE_URL=postgres://hanbeon:dev-only@postgres/hanbeon?sslmode=disable
      - REDIS_URL=redis://redis:6379
      - INTERNAL_TOKEN=dev-only-internal-token-0000000000000000
      - API_KEY=dev-only-api-key-00000000000000000000000
      - ENCRYPTION_KEY=ZGV2LW9ubHktb3JkZXItZW5jcnlwdGlvbi1rZXktMDA=
  - name: payment
    literals:
      - DATABASE_URL=postgres://hanbeon:dev-only@postgres/hanbeon?sslmode=disable
      - REDIS_URL=redis://redis:6379
      - INTERNAL_TOKEN=dev-only-internal-token-0000000000000000
      - TOSS_SECRET_KEY=test_gsk_simulator000000000000000000
      - ENCRYPTION_KEY=ZGV2LW9ubHktcGF5bWVudC1lbmNyeXB0aW9uLWtleTA=
  - name: webhook
    literals:
      - DATABASE_URL=postgres://hanbeon:dev-only@postgres/hanbeon?sslmode=disable
      - REDIS_URL=redis://redis:6379
      - INTERNAL_TOKEN=webhook_2f4ca9435096ed929f6bcc6ccd7b45d8cdae524675fb79b075d46136c261947f # From `hanbeon webhook-token`.
