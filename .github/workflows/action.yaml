# Tries the action on the demo catalog. actionlint checks action.yml through this use of it.
name: action
on: pull_request
permissions:
  contents: read
jobs:
  demo:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: audit
        uses: ./
        with:
          source: testdata/catalogs/proposed
          baseline: testdata/catalogs/demo
          bundles: testdata/bundles
          fail-on: never
          flags: --offline
      - uses: actions/upload-artifact@v4
        with:
          name: catalog-audit
          path: ${{ steps.audit.outputs.reports }}
