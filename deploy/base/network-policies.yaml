# Nothing passes but what a policy names. Other namespaces opt in with a label:
#   hanbeon/client=true   the ingress controller and the merchant's backend
#   hanbeon/metrics=true  Prometheus
# The overlays add the ways out, to storage and to Toss.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-dns
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-clients
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [order, webhook]}]
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {hanbeon/client: "true"}
      ports: [{port: 8080}, {port: 9090}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-payment
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [order, webhook]}]
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: payment}
      ports: [{port: 9090}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: payment-callers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: payment}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [order, webhook]}]
      ports: [{port: 9090}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: telemetry
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: hanbeon}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {hanbeon/metrics: "true"}
      ports: [{port: 9100}]
  egress: # An OpenTelemetry collector.
    - to:
        - namespaceSelector:
            matchLabels: {hanbeon/metrics: "true"}
      ports: [{port: 4317}, {port: 4318}]
