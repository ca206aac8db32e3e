apiVersion: batch/v1
kind: Job
metadata:
  name: assay-collect
spec:
  completionMode: Indexed
  completions: 3 # as many as "expect" in merge.cfg
  parallelism: 3
  backoffLimitPerIndex: 0 # a failed step still leaves its run, which the merge reports
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: collect
          image: registry.example/assay:0.1.0
          command: [ assay, run, /fleet/shard.cfg, --collect-only, --set,
                     "shard=$(JOB_COMPLETION_INDEX)", -o, "/runs/$(JOB_COMPLETION_INDEX)" ]
          env:
            - name: JOB_COMPLETION_INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ ALL ] }
          volumeMounts:
            - { name: fleet, mountPath: /fleet, readOnly: true }
            - { name: runs, mountPath: /runs }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: fleet, persistentVolumeClaim: { claimName: assay-fleet } }
        - { name: runs, persistentVolumeClaim: { claimName: assay-runs } }
        - { name: scratch, emptyDir: {} }
