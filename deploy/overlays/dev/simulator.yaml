apiVersion: apps/v1
kind: Deployment
metadata:
  name: toss-simulator
spec:
  strategy: {type: Recreate} # Its books are in memory, so there must never be two.
  selector:
    matchLabels: {app.kubernetes.io/name: toss-simulator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: toss-simulator}
    spec:
      containers:
        - name: main
          image: hanbeon
          args: [simulator]
          env:
            - {name: HANBEON_SIMULATOR_ADDR, value: "0.0.0.0:8090"}
            - {name: HANBEON_WEBHOOK_URL, value: "http://webhook:8080/webhooks/toss"}
          ports:
            - {name: http, containerPort: 8090}
          readinessProbe:
            tcpSocket: {port: http}
            periodSeconds: 2
---
apiVersion: v1
kind: Service
metadata:
  name: toss-simulator
spec:
  selector: {app.kubernetes.io/name: toss-simulator}
  ports:
    - {name: http, port: 8090, targetPort: http}
