apiVersion: v1
kind: Pod
metadata: { name: browser }
spec:
  containers:
    - name: task
      image: registry.example/browser:stable
      securityContext: { privileged: true }
