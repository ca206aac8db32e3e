apiVersion: v1
kind: Pod
metadata:
  name: worker
  namespace: agents
spec:
  containers:
    - name: main
      image: registry.example/worker:41
      securityContext:
        runAsUser: 10001
        privileged: true
