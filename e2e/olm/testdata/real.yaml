# OLM or the API server respells, fills in or drops something in each of these fields.
- &tuned
  csv:
    spec:
      install:
        spec:
          deployments:
            - name: operator
              spec:
                template:
                  spec:
                    containers:
                      - name: manager
                        env: [{name: LEVEL, value: info}, {name: EMPTY, value: ''}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
                        ports: [{containerPort: 8080}]
                        resources: {limits: {memory: 128Mi}}
                        readinessProbe: {grpc: {port: 8080}}
                        livenessProbe: {httpGet: {port: 8080, httpHeaders: [{name: Accept, value: text/plain}]}}
                    tolerations: [{key: pool, value: infra}]
                    volumes: [{name: settings, configMap: {name: settings, optional: false}}, {name: scratch, emptyDir: {}}]
      webhookdefinitions:
        - type: ValidatingAdmissionWebhook
          generateName: check.example.com
          deploymentName: operator
          admissionReviewVersions: [v1]
          sideEffects: None
          failurePolicy: Ignore
          rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [gadgets], operations: [CREATE]}]
- *tuned
