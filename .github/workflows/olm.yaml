# Holds the verdicts to a running classic OLM, and to Helm.
name: olm
on: pull_request
permissions:
  contents: read
jobs:
  replay:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: e2e/olm/go.sum
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: servers
          create-args: --channel conda-forge etcd kubernetes-server=1.34 kubernetes-client=1.34
      - run: make e2e-olm
        shell: micromamba-shell {0}
