# The Job's pods may run on several nodes, so these need storage that nodes can share, such as NFS.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: assay-fleet }
spec:
  accessModes: [ ReadOnlyMany ]
  resources: { requests: { storage: 1Gi } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: assay-runs }
spec:
  accessModes: [ ReadWriteMany ]
  resources: { requests: { storage: 10Gi } }
