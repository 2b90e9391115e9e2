apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../../../deploy/overlays/production]
components: [../../../../deploy/components/mutual-tls]
