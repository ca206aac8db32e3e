apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: coder-egress
  namespace: agents
spec:
  podSelector:
    matchLabels: { app: coder }
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - ipBlock: { cidr: 203.0.113.10/32 }
      ports:
        - { protocol: TCP, port: 443 }
