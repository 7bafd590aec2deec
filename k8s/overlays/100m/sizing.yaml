# 100 million users, by the capacity plan in docs/performance.md. docs/kubernetes.md explains the rules.
#   api     The plan's 12 nodes of 4 cores, half busy at the peak.
#   chat    5 million connections are 72 pods of 70,000, which take 1.8 GB of each. The plan packs them tighter.
#   worker  Their work is under one core. Three span the zones, and a backlog brings more.
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api}
spec: {minReplicas: 12, maxReplicas: 36}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  template:
    spec:
      containers:
        - name: kith
          env: [{name: KITH_CACHE_SIZE, value: 4GiB}]
          resources:
            requests: {cpu: 4, memory: 10Gi}
            limits: {memory: 12Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: chat}
spec: {minReplicas: 72, maxReplicas: 150}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: chat}
spec:
  template:
    spec:
      containers:
        - name: kith
          env: [{name: KITH_CACHE_SIZE, value: 512MiB}]
          resources:
            requests: {cpu: 1, memory: 4Gi}
            limits: {memory: 5Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: fanout-worker}
spec: {minReplicas: 3, maxReplicas: 48}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fanout-worker}
spec:
  template:
    spec:
      containers:
        - name: kith
          env: [{name: KITH_CACHE_SIZE, value: 1GiB}]
          resources:
            requests: {cpu: 2, memory: 3Gi}
            limits: {memory: 4Gi}
