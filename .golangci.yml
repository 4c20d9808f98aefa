version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - exhaustive
    - forbidigo
    - gochecknoinits
    - gocognit
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    errcheck:
      # A bufio.Writer keeps its first error for Flush.
      exclude-functions:
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteByte
        - (*bufio.Writer).WriteString
    exhaustive:
      # A new rule or kind must be handled, or fall to a default that is safe for it.
      check: [switch, map]
      # Only the tables that are marked exhaustive:enforce.
      explicit-exhaustive-map: true
      default-signifies-exhaustive: true
      ignore-enum-types: '^(reflect|regexp/syntax|k8s\.io|go\.yaml\.in|github\.com/(google|operator-framework))\b'
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Examples print their result.
      - path: example_test\.go
        linters: [forbidigo]
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
