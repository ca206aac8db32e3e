%YAML 1.1
---
kind: List
items:
  - kind: CronJob
    metadata: {name: !!str 7, annotations: {note: "two\nlines"}}
    spec:
      jobTemplate:
        spec:
          template: &template
            spec:
              hostPID: no
              securityContext: &user {runAsUser: 0x3e8}
              initContainers:
                - &first
                  name: first
                  image: >-
                    registry.example/coder:1
                  resources: {limits: {memory: 1.5Gi}}
              containers:
                - <<: [*first, {name: second}]
                  securityContext: {<<: *user, privileged: ~}
  - {kind: PodTemplate, template: *template}
...
---
kind: Service
