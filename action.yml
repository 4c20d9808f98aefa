name: catalog-audit
description: Fail a pull request that adds an operator upgrade which OLM or Kubernetes would reject.
branding:
  icon: check-circle
  color: blue

inputs:
  source:
    description: What to check, as a repository, a folder of bundles, a template, or a catalog folder, file or image.
    default: .
  since:
    description: >-
      A git ref. Only what is new since then fails. On a pull request with no baseline or candidate, the default is
      its base, if the source is in the checkout. Write none to audit everything.
  baseline:
    description: The published catalog, or a saved report. Only what is new since then fails.
  candidate:
    description: Unpublished bundle folders or images to check against the catalog, one per line.
  bundles:
    description: Folders of bundles to use instead of pulling, one per line.
  fail-on:
    description: rejected, likely, conditional, hazard, breaking or never. The default is likely.
  config:
    description: A config file, if not .catalog-audit.yaml.
  flags:
    description: Further flags for the check command, one per line, such as --olm=v0.

outputs:
  exit-code:
    description: 0 if nothing fails, 1 if something does, 2 on an error, 3 if some upgrade could not be checked.
    value: ${{ steps.check.outputs.exit-code }}
  reports:
    description: The folder that holds report.json, report.html, report.md and report.sarif.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    # Not actions/setup-go, which would change PATH and GOTOOLCHAIN for the rest of the caller's job.
    - id: build
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/build-action" "$GITHUB_ACTION_PATH" "$RUNNER_TEMP/catalog-audit"

    - id: check
      shell: bash
      # Inputs go through the environment, so that none is ever read as shell.
      env:
        SOURCE: ${{ inputs.source }}
        SINCE: ${{ inputs.since }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        BASELINE: ${{ inputs.baseline }}
        CANDIDATE: ${{ inputs.candidate }}
        BUNDLES: ${{ inputs.bundles }}
        FAIL_ON: ${{ inputs.fail-on }}
        CONFIG: ${{ inputs.config }}
        FLAGS: ${{ inputs.flags }}
      run: |
        PATH="$RUNNER_TEMP/catalog-audit:$PATH"
        reports=$(mktemp -d "$RUNNER_TEMP/reports.XXXXXX")
        args=(-o github -o "table=$reports/report.txt" -o "markdown=$reports/report.md"
          -o "json=$reports/report.json" -o "html=$reports/report.html" -o "sarif=$reports/report.sarif")
        add() {
          while read -r value; do
            if [ -n "$value" ]; then args+=("$1$value"); fi
          done <<<"$2"
        }
        names_baseline() {
          grep -qE '^[[:space:]]*--(baseline|since|candidate)\b' <<<"$FLAGS" ||
            grep -qsE '^[[:space:]]*(baseline|since|candidate):' "${CONFIG:-.catalog-audit.yaml}"
        }
        if [ -z "$SINCE$BASELINE$CANDIDATE" ] && [ -n "$PULL_REQUEST_BASE" ] && ! names_baseline; then
          dir=$SOURCE
          if [ -f "$SOURCE" ]; then dir=$(dirname -- "$SOURCE"); fi
          if [ -n "$(git -C "$dir" ls-files 2>/dev/null | head -n 1)" ]; then
            SINCE=$PULL_REQUEST_BASE
            # A checkout of the merge commit has the base, as it is now, for its first parent.
            if [ "$(git -C "$dir" rev-parse -q --verify 'HEAD^2')" = "$PULL_REQUEST_HEAD" ]; then SINCE='HEAD^1'; fi
          fi
        fi
        if [ "$SINCE" != none ]; then add --since= "$SINCE"; fi
        add --baseline= "$BASELINE"
        add --candidate= "$CANDIDATE"
        add --bundles= "$BUNDLES"
        add --fail-on= "$FAIL_ON"
        add --config= "$CONFIG"
        add "" "$FLAGS"

        code=0
        catalog-audit check "${args[@]}" -- "$SOURCE" || code=$?
        if [ -f "$reports/report.md" ]; then
          cat "$reports/report.txt"
          cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
        fi
        printf 'exit-code=%s\nreports=%s\n' "$code" "$reports" >>"$GITHUB_OUTPUT"
        exit "$code"
