apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-namespace
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {}}]
---
# payment is left out, so that its rule from the base applies here as in production.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-namespace
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [postgres, redis, toss-simulator, webhook]}]
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {}}]
