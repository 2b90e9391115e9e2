# Each replica opens up to 15 connections to PostgreSQL, so these ceilings need 195, and a rollout a few more.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: order
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: order}
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: order
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: order}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: payment
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: payment}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: payment
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: payment}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: webhook
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: webhook}
  minReplicas: 2
  maxReplicas: 3
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: webhook
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: webhook}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
