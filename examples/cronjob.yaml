# Audits a published catalog every night. The job fails only on what is new since
# the last report. The volume keeps the cache and the reports.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: catalog-audit
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 5Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: catalog-audit
spec:
  schedule: "17 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0 # a retry would compare with the new report, and pass
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 65532 # on OpenShift, remove this line
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: audit
              image: registry.example.com/catalog-audit:latest # built from the Containerfile
              workingDir: /data
              env:
                - name: CATALOG
                  value: registry.example.com/catalog:latest
              command:
                - sh
                - -c
                - |
                  catalog-audit check "$CATALOG" --baseline last.json --update-baseline \
                    --cache-dir cache -o table -o html=tonight.html
                  code=$?
                  catalog-audit cache prune --cache-dir cache --older-than 30d
                  exit "$code"
              resources:
                requests: {cpu: 500m, memory: 512Mi}
                limits: {memory: 2Gi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: data, mountPath: /data}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: catalog-audit}
