# Every key of config format 1. Never edit this file: users hold ones like it.
version: 1
defaults:
  output: [table, html=report.html]
  all: true
  package: [widgets, gadgets]
  bundles: [operators]
  channel: stable
  edges: [replaces, skips, skipRange]
  olm: v0
  kube-version: 1.20
  extensions: [extension.yaml]
  fail-on: hazard
  prove: false
  enable: [frozen-schema-changed]
  baseline: last.json
  candidate: [bundle]
  candidate-channel: [fast]
  replaces: widgets.v1.0.0
  skips: [widgets.v1.0.1]
  skip-range: ">=1.0.0 <1.1.0"
  offline: true
  tls-verify: false
  authfile: auth.json
  cert-dir: certs
  remap: [registry.example.com/prod=registry.example.com/staging]
  no-cache: true
  jobs: 3
  cache-dir: cache
enable: [frozen-schema-changed]
preflightOff: [gadgets]
waivers:
  - package: widgets
    from: widgets.v1.0.0
    to: widgets.v1.1.0
    crd: widgets.example.com
    path: .spec.ports[].**
    rule: field-removed
    finding: 0123456789ab
    reason: No release ever read this field.
    expires: 2030-06-30
