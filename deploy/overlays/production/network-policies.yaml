# Add a `to:` with the networks of your PostgreSQL and Redis, and change the ports if theirs differ.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-storage
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: hanbeon}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}, {port: 6379}]
---
# payment calls Toss; order delivers events and reads the JWKS. webhook calls nobody outside.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-internet
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [order, payment]}]
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports: [{port: 443}]
