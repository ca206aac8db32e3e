apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata:
  name: gvisor
handler: runsc
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coder
  namespace: agents
spec:
  replicas: 3
  selector:
    matchLabels: { app: coder }
  template:
    metadata:
      labels: { app: coder }
    spec:
      runtimeClassName: gvisor
      automountServiceAccountToken: false
      containers:
        - name: main
          image: registry.example/coder:stable
          env:
            - name: GITHUB_TOKEN
              valueFrom:
                secretKeyRef: { name: github, key: token }
          resources:
            limits: { memory: 2Gi }
          securityContext:
            runAsUser: 10001
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
