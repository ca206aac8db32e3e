# All that the "kubernetes" collector needs. Bind it to the account that runs assay:
#   kubectl apply -f role.yaml
#   kubectl create clusterrolebinding assay --clusterrole assay-reader --user NAME
# A rule for an add-on that the cluster does not have grants nothing, and can be left out.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: assay-reader
rules:
  # The workloads, and the platforms of the nodes that they run on.
  - { verbs: [ list ], apiGroups: [ "" ], resources: [ pods, replicationcontrollers, nodes ] }
  - { verbs: [ list ], apiGroups: [ apps ], resources: [ deployments, replicasets, statefulsets, daemonsets ] }
  - { verbs: [ list ], apiGroups: [ batch ], resources: [ jobs, cronjobs ] }
  - { verbs: [ list ], apiGroups: [ agents.x-k8s.io ], resources: [ sandboxes ] }
  - { verbs: [ list ], apiGroups: [ extensions.agents.x-k8s.io ],
      resources: [ sandboxtemplates, sandboxwarmpools, sandboxclaims ] }

  # Their runtimes, limits and volumes, and the Pod Security labels of their namespaces.
  - { verbs: [ list ], apiGroups: [ node.k8s.io ], resources: [ runtimeclasses ] }
  - { verbs: [ list ], apiGroups: [ "" ], resources: [ namespaces, limitranges, persistentvolumeclaims, persistentvolumes ] }
  - { verbs: [ list ], apiGroups: [ storage.k8s.io ], resources: [ storageclasses ] }

  # Where they can connect. The last four rules are for policies that assay notices, but does not evaluate.
  - { verbs: [ list ], apiGroups: [ networking.k8s.io ], resources: [ networkpolicies ] }
  - { verbs: [ list ], apiGroups: [ policy.networking.k8s.io ],
      resources: [ adminnetworkpolicies, baselineadminnetworkpolicies, clusternetworkpolicies ] }
  - { verbs: [ list ], apiGroups: [ cilium.io ], resources: [ ciliumnetworkpolicies, ciliumclusterwidenetworkpolicies ] }
  - { verbs: [ list ], apiGroups: [ projectcalico.org, crd.projectcalico.org ],
      resources: [ networkpolicies, globalnetworkpolicies, tiers, networksets, globalnetworksets ] }
  - { verbs: [ list ], apiGroups: [ crd.antrea.io ], resources: [ networkpolicies, clusternetworkpolicies ] }
  - { verbs: [ list ], apiGroups: [ k8s.ovn.org ], resources: [ egressfirewalls ] }
  - { verbs: [ list ], apiGroups: [ networking.gke.io ], resources: [ fqdnnetworkpolicies ] }
  - { verbs: [ list ], apiGroups: [ networking.k8s.aws ], resources: [ applicationnetworkpolicies, clusternetworkpolicies ] }

  # What their tokens can do.
  - { verbs: [ list ], apiGroups: [ "" ], resources: [ serviceaccounts ] }
  - { verbs: [ list ], apiGroups: [ rbac.authorization.k8s.io ],
      resources: [ roles, rolebindings, clusterroles, clusterrolebindings ] }
