apiVersion: apps/v1
kind: Deployment
metadata:
  name: order
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: order}
  template:
    metadata:
      labels: {app.kubernetes.io/name: order}
    spec:
      volumes:
        - name: scratch # Excel exports are assembled on disk: two at a time, of a little over 1 GB at most.
          emptyDir: {sizeLimit: 4Gi}
      containers:
        - name: service
          image: hanbeon-order
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
          ports:
            - {name: http, containerPort: 8080}
            - {name: grpc, containerPort: 9090}
          envFrom:
            - configMapRef: {name: order}
          env:
            - name: HANBEON_DATABASE_URL
              valueFrom: {secretKeyRef: {name: order, key: DATABASE_URL}}
            - name: HANBEON_REDIS_URL
              valueFrom: {secretKeyRef: {name: order, key: REDIS_URL}}
            - name: HANBEON_INTERNAL_TOKEN
              valueFrom: {secretKeyRef: {name: order, key: INTERNAL_TOKEN}}
            - name: HANBEON_API_KEY
              valueFrom: {secretKeyRef: {name: order, key: API_KEY}}
            - name: HANBEON_ENCRYPTION_KEY
              valueFrom: {secretKeyRef: {name: order, key: ENCRYPTION_KEY}}
            - name: HANBEON_OLD_ENCRYPTION_KEYS
              valueFrom: {secretKeyRef: {name: order, key: OLD_ENCRYPTION_KEYS, optional: true}}
            - name: HANBEON_JWT_SECRET
              valueFrom: {secretKeyRef: {name: order, key: JWT_SECRET, optional: true}}
---
apiVersion: v1
kind: Service
metadata:
  name: order
spec:
  selector: {app.kubernetes.io/name: order}
  ports:
    - {name: http, port: 8080, targetPort: http}
    - {name: grpc, port: 9090, targetPort: grpc}
