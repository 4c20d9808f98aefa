# Checks a catalog folder in a workspace against the published catalog image.
apiVersion: tekton.dev/v1
kind: Task
metadata:
  name: catalog-audit
spec:
  params:
    - name: image
      description: The image built from this project's Containerfile.
    - name: catalog
      description: The catalog's folder within the source workspace.
      default: catalog
    - name: baseline
      description: The published catalog image. Only what is new since then fails.
    - name: fail-on
      default: rejected
  workspaces:
    - name: source
      description: The checkout. The reports are written here, so user 65532 must be able to write to it.
  steps:
    - name: check
      image: $(params.image)
      workingDir: $(workspaces.source.path)
      command: [catalog-audit]
      args:
        - check
        - --baseline=$(params.baseline)
        - --fail-on=$(params.fail-on)
        - --output=table
        - --output=junit=catalog-audit.xml
        - --output=html=catalog-audit.html
        - --
        - $(params.catalog)
      securityContext:
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
