# A small deployment that survives the loss of a zone. docs/kubernetes.md explains the rules.
# By the costs in docs/performance.md, an api pod at 60% answers about 16,000 reads a second, and a chat
# pod's 70,000 connections take 1.8 GB.
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api}
spec: {minReplicas: 3, maxReplicas: 12}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  template:
    spec:
      containers:
        - name: kith
          env: [{name: KITH_CACHE_SIZE, value: 512MiB}]
          resources:
            requests: {cpu: 1, memory: 1536Mi}
            limits: {memory: 2Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: chat}
spec: {minReplicas: 3, maxReplicas: 12}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: chat}
spec:
  template:
    spec:
      containers:
        - name: kith
          env: [{name: KITH_CACHE_SIZE, value: 256MiB}]
          resources:
            requests: {cpu: 1, memory: 3Gi}
            limits: {memory: 4Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fanout-worker}
spec: {minReplicas: 2, maxReplicas: 12}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fanout-worker}
spec:
  template:
    spec:
      containers:
        - name: kith
          env: [{name: KITH_CACHE_SIZE, value: 256MiB}]
          resources:
            requests: {cpu: 1, memory: 1Gi}
            limits: {memory: 1280Mi}
