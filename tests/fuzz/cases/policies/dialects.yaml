{ apiVersion: v1, kind: Pod, metadata: { name: a, namespace: s, labels: { app: a } }, status: { podIPs: [ { ip: 10.1.0.2 } ] },
  spec: { containers: [ { name: c, image: i, ports: [ { name: web, containerPort: 80 } ] } ] } }
---
{ apiVersion: apps/v1, kind: Deployment, metadata: { name: b, namespace: t },
  spec: { replicas: 2, template: { metadata: { labels: { app: b } }, spec: { containers: [ { name: c, image: i } ] } } } }
---
{ apiVersion: policy.networking.k8s.io/v1alpha2, kind: ClusterNetworkPolicy, metadata: { name: p },
  spec: { tier: Admin, priority: 1, subject: { namespaces: {} }, egress: [
    { action: Pass, to: [ { networks: [ 10.0.0.0/8 ] } ], protocols: [ { tcp: { destinationPort: { number: 80 } } } ] },
    { action: Accept, to: [ { domainNames: [ example.com ] } ] } ] } }
---
{ apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy, metadata: { name: p, namespace: s },
  spec: { endpointSelector: {}, egressDeny: [ { toCIDRSet: [ { cidr: 10.0.0.0/8, except: [ 10.1.0.0/16 ] } ] } ],
    egress: [ { toEntities: [ all ], toPorts: [ { ports: [ { port: "53" } ], rules: { dns: [ {} ] } }, {} ] } ] } }
---
{ apiVersion: projectcalico.org/v3, kind: NetworkPolicy, metadata: { name: p, namespace: t },
  spec: { order: 1, selector: has(app), egress: [
    { action: Allow, protocol: TCP, destination: { selector: has(app), namespaceSelector: all(), ports: [ web, "1:9" ] } } ] } }
---
{ apiVersion: projectcalico.org/v3, kind: NetworkSet, metadata: { name: n, namespace: t, labels: { app: n } },
  spec: { nets: [ "2001:db8::/32" ] } }
