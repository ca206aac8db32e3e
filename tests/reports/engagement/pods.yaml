apiVersion: v1
kind: Pod
metadata:
  name: worker
spec:
  containers:
    - name: agent
      image: registry.example/sandbox:stable
    - name: builder
      image: registry.example/builder:stable
      securityContext:
        privileged: true
