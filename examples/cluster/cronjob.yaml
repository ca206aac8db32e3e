# Reviews the namespace "agents" every day, and keeps each run on a volume. Apply role.yaml from the
# cluster-review template first, and replace the image with your own copy.
apiVersion: v1
kind: Namespace
metadata:
  name: assay
  labels: { pod-security.kubernetes.io/enforce: restricted }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: assay, namespace: assay }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: assay }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: assay-reader }
subjects:
  - { kind: ServiceAccount, name: assay, namespace: assay }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: assay-runs, namespace: assay }
spec:
  accessModes: [ ReadWriteOnce ]
  resources: { requests: { storage: 10Gi } }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: cluster-review, namespace: assay }
spec:
  schedule: "17 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0 # a failed review still leaves its run, which says why
      activeDeadlineSeconds: 3600
      template:
        spec:
          serviceAccountName: assay
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            fsGroup: 65532
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: review
              image: registry.example/assay:0.1.0
              args: [ run, cluster-review, --set, namespace=agents, -o, "/runs/$(POD_NAME)" ]
              env:
                - name: POD_NAME
                  valueFrom: { fieldRef: { fieldPath: metadata.name } }
              resources:
                requests: { cpu: 100m, memory: 128Mi }
                limits: { memory: 2Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ ALL ] }
              volumeMounts:
                - { name: runs, mountPath: /runs }
                - { name: scratch, mountPath: /tmp }
          volumes:
            - { name: runs, persistentVolumeClaim: { claimName: assay-runs } }
            - { name: scratch, emptyDir: {} }
