apiVersion: skaffold/v4beta13
kind: Config
metadata:
  name: hanbeon
build:
  artifacts:
    - image: hanbeon-order
      ko: {main: ./cmd/hanbeon-order}
    - image: hanbeon-payment
      ko: {main: ./cmd/hanbeon-payment}
    - image: hanbeon-webhook
      ko: {main: ./cmd/hanbeon-webhook}
    - image: hanbeon # Runs the Toss simulator.
      ko: {main: ./cmd/hanbeon}
manifests:
  kustomize:
    paths: [deploy/overlays/dev]
deploy:
  kubectl: {}
portForward:
  - {resourceType: service, resourceName: order, namespace: hanbeon-dev, port: 8080, localPort: 8080}
  - {resourceType: service, resourceName: order, namespace: hanbeon-dev, port: 9090, localPort: 9090}
  - {resourceType: service, resourceName: toss-simulator, namespace: hanbeon-dev, port: 8090, localPort: 8090}

profiles:
  - name: production
    patches:
      - {op: remove, path: /build/artifacts/3}
      - {op: remove, path: /portForward}
      - {op: replace, path: /manifests/kustomize/paths/0, value: deploy/overlays/production}
