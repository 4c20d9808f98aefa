name: catalog-audit
description: Fail a pull request that adds an operator upgrade which OLM or Kubernetes would reject.
branding:
  icon: check-circle
  color: blue

inputs:
  source:
    description: What to check, as an operator's own repository, one of catalogs, a folder of bundles, a template, or a catalog folder, file or image.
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
  warn:
    description: Classes of failure that only warn, one per line. harmless and v1 add to the default, inherited, and none clears the list.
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
        WARN: ${{ inputs.warn }}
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
        finish() {
          printf 'exit-code=%s\nreports=%s\n' "$1" "$reports" >>"$GITHUB_OUTPUT"
          exit "$1"
        }
        refuse() {
          printf '::error title=catalog-audit::%s\n' "${1//$'\n'/%0A}"
          finish 2
        }
        # This sets dir to the path's folder, in which the functions below ask git.
        is_tracked() {
          dir=$1
          if [ -f "$1" ]; then dir=$(dirname -- "$1"); fi
          [ -d "$dir" ] || return 1
          # Any other failure, such as "dubious ownership", comes with git's own cure.
          if ! said=$(LC_ALL=C git -C "$dir" rev-parse 2>&1); then
            [[ $said == *"not a git repository"* ]] && return 1
            refuse "git cannot read the checkout, so what the pull request changes is unknown: $said"
          fi
          [ -n "$(git -C "$dir" ls-files | head -n 1)" ]
        }
        require_pull_request() {
          # A merge commit names its parents even if they were not fetched.
          git -C "$dir" merge-base --is-ancestor "$PULL_REQUEST_HEAD" HEAD 2>/dev/null ||
            grep -qx "parent $PULL_REQUEST_HEAD" <(git -C "$dir" cat-file commit HEAD) ||
            refuse "The checkout does not hold the pull request, so none of it would be checked. On pull_request_target, actions/checkout takes the base branch. Run on pull_request, or give actions/checkout 'ref: refs/pull/NUMBER/merge' and 'fetch-depth: 2'."
        }
        # A pull request has no say in this: a config that it edits does not count, nor one whose baseline it edits.
        config_names_baseline() {
          local config=${CONFIG:-.catalog-audit.yaml} baseline
          grep -qsE '^[[:space:]]*(baseline|since|candidate):' "$config" || return 1
          baseline=$(sed -nE "s/^[[:space:]]*baseline:[[:space:]]*[\"']?([^\"' ]+).*/\1/p" "$config")
          [ -n "$CONFIG" ] || { [ ! -L "$config" ] && git diff --quiet "$base" HEAD -- "$config" ${baseline:+"$baseline"} 2>/dev/null; }
        }
        passes() { grep -qE "^[[:space:]]*--($1)\b" <<<"$FLAGS"; }

        if [ -n "$PULL_REQUEST_BASE" ] && [ -z "$SINCE$BASELINE$CANDIDATE" ] && ! passes 'baseline|since|candidate' && is_tracked "$SOURCE"; then
          base=$PULL_REQUEST_BASE
          # A checkout of the merge commit has the base, as it is now, for its first parent.
          if [ "$(git -C "$dir" rev-parse -q --verify 'HEAD^2')" = "$PULL_REQUEST_HEAD" ]; then base='HEAD^1'; fi
          if ! config_names_baseline; then SINCE=$base; fi
          require_pull_request
        elif [ "${GITHUB_EVENT_NAME:-}" = pull_request_target ]; then
          # What the pull request proposes is the candidates, if there are any, and otherwise the source.
          proposed=$(sed -nE 's/^[[:space:]]*--candidate=//p' <<<"$FLAGS"; printf %s "$CANDIDATE")
          while read -r path; do
            if is_tracked "$path"; then require_pull_request; fi
          done <<<"${proposed:-$SOURCE}"
        fi
        if [ "$SINCE" != none ]; then add --since= "$SINCE"; fi
        add --baseline= "$BASELINE"
        add --candidate= "$CANDIDATE"
        add --bundles= "$BUNDLES"
        add --fail-on= "$FAIL_ON"
        add --warn= "$WARN"
        add --config= "$CONFIG"
        add "" "$FLAGS"

        code=0
        catalog-audit check "${args[@]}" -- "$SOURCE" || code=$?
        if [ -f "$reports/report.md" ]; then
          cat "$reports/report.txt"
          cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
        fi
        finish "$code"
