apiVersion: apps/v1
kind: Deployment
metadata:
  name: webhook
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: webhook}
  template:
    metadata:
      labels: {app.kubernetes.io/name: webhook}
    spec:
      containers:
        - name: service
          image: hanbeon-webhook
          ports:
            - {name: http, containerPort: 8080}
          envFrom:
            - configMapRef: {name: webhook}
          env:
            - name: HANBEON_DATABASE_URL
              valueFrom: {secretKeyRef: {name: webhook, key: DATABASE_URL}}
            - name: HANBEON_REDIS_URL
              valueFrom: {secretKeyRef: {name: webhook, key: REDIS_URL}}
            - name: HANBEON_INTERNAL_TOKEN
              valueFrom: {secretKeyRef: {name: webhook, key: INTERNAL_TOKEN}}
---
apiVersion: v1
kind: Service
metadata:
  name: webhook
spec:
  selector: {app.kubernetes.io/name: webhook}
  ports:
    - {name: http, port: 8080, targetPort: http}
