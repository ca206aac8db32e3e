apiVersion: v1
kind: Pod
metadata: { name: coder }
spec:
  containers:
    - name: task
      image: registry.example/coder:stable
      securityContext: { privileged: false }
