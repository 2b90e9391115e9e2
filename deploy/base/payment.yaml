apiVersion: apps/v1
kind: Deployment
metadata:
  name: payment
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: payment}
  template:
    metadata:
      labels: {app.kubernetes.io/name: payment}
    spec:
      containers:
        - name: service
          image: hanbeon-payment
          ports:
            - {name: grpc, containerPort: 9090}
          envFrom:
            - configMapRef: {name: payment}
          env:
            - name: HANBEON_DATABASE_URL
              valueFrom: {secretKeyRef: {name: payment, key: DATABASE_URL}}
            - name: HANBEON_REDIS_URL
              valueFrom: {secretKeyRef: {name: payment, key: REDIS_URL}}
            - name: HANBEON_INTERNAL_TOKEN
              valueFrom: {secretKeyRef: {name: payment, key: INTERNAL_TOKEN}}
            - name: HANBEON_TOSS_SECRET_KEY
              valueFrom: {secretKeyRef: {name: payment, key: TOSS_SECRET_KEY}}
            - name: HANBEON_ENCRYPTION_KEY
              valueFrom: {secretKeyRef: {name: payment, key: ENCRYPTION_KEY}}
            - name: HANBEON_OLD_ENCRYPTION_KEYS
              valueFrom: {secretKeyRef: {name: payment, key: OLD_ENCRYPTION_KEYS, optional: true}}
            - name: HANBEON_OLD_INTERNAL_TOKENS
              valueFrom: {secretKeyRef: {name: payment, key: OLD_INTERNAL_TOKENS, optional: true}}
---
apiVersion: v1
kind: Service
metadata:
  name: payment
spec:
  # Headless, so that callers see every replica. Behind one cluster address, a gRPC connection stays with one pod.
  clusterIP: None
  selector: {app.kubernetes.io/name: payment}
  ports:
    - {name: grpc, port: 9090, targetPort: grpc}
