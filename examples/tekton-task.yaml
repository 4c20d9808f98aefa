# Checks what a pull request changes in a git checkout, or a catalog folder against the published image.
# Run it after the git-clone task, on the same workspace. That task fetches one commit, so this one
# fetches the history and the tags. For a private repository, git needs the credentials here too, as from
# a secret of the TaskRun's service account.
apiVersion: tekton.dev/v1
kind: Task
metadata:
  name: catalog-audit
spec:
  params:
    - name: image
      description: The image built from this project's Containerfile.
    - name: catalog
      description: The repository, folder or template within the source workspace.
      default: .
    - name: since
      description: A git ref. Only what is new since then fails. A branch of origin is fetched if the checkout lacks it.
      default: origin/main
    - name: baseline
      description: The published catalog image, to compare with in place of the git ref.
      default: ""
    - name: fail-on
      description: As --fail-on. Empty leaves it to the target.
      default: ""
  workspaces:
    - name: source
      description: The checkout. History is fetched into it and the reports are written here, so user 65532 must be able to write to it.
  steps:
    - name: check
      image: $(params.image)
      workingDir: $(workspaces.source.path)
      env:
        # The checkout belongs to the user of the task that cloned it, and git refuses it without these.
        - {name: GIT_CONFIG_COUNT, value: "1"}
        - {name: GIT_CONFIG_KEY_0, value: safe.directory}
        - {name: GIT_CONFIG_VALUE_0, value: $(workspaces.source.path)}
      # Parameters come as arguments, so that none is ever read as shell.
      command:
        - sh
        - -c
        - |
          against=--since=$2
          if [ -n "$3" ]; then
            against=--baseline=$3
          elif ! git merge-base --end-of-options "$2" HEAD >/dev/null 2>&1; then
            deepen=
            if [ "$(git rev-parse --is-shallow-repository)" = true ]; then deepen=--unshallow; fi
            # If this fails, the check says what the checkout lacks.
            git fetch --quiet --tags ${deepen:+"$deepen"} origin '+refs/heads/*:refs/remotes/origin/*' "$(git rev-parse HEAD)"
          fi
          exec catalog-audit check "$against" ${4:+"--fail-on=$4"} -o table -o markdown=catalog-audit.md \
            -o junit=catalog-audit.xml -o html=catalog-audit.html -- "$1"
        - check
      args: [$(params.catalog), $(params.since), $(params.baseline), $(params.fail-on)]
      securityContext:
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
