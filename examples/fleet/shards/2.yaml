apiVersion: v1
kind: Pod
metadata: { name: notebook }
spec:
  containers:
    - name: task
      image: registry.example/notebook:stable
      securityContext: { privileged: false }
