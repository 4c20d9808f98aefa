# Holds the verdicts to a running classic OLM, and to a running OLM v1.
name: olm
on: pull_request
permissions:
  contents: read
jobs:
  replay:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: e2e/olm/**/go.sum
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: servers
          create-args: --channel conda-forge etcd kubernetes-server=1.34 kubernetes-client=1.34
      # OLM v1's controller runs in a user namespace, which Ubuntu forbids by default.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make e2e-olm
        shell: micromamba-shell {0}
