schemaVersion: 1
tool:
  version: "1.2.3"
  olmV1: "1.11"
  olmV0: "0.46"
  crdify: "0.6"
  kubernetes: "1.37"
catalog:
  source: "my catalog"
  kind: folder
settings:
  olm: v1
  failOn: rejected
  prove: true
summary:
  outcome: fail
  packages: 3
  bundles: 12
  bundlesRead: 10
  edges:
    total: 12
    rejected: 4
    unknown: 2
    conditional: 1
    accepted: 5
  failing: 3
waivers:
  - package: widgets
    to: widgets.v2.1.0
    reason: "No customer uses mode off"
    expires: "2099-01-31"
    status: used
  - rule: field-removed
    reason: Announced
    expires: "2020-01-31"
    status: expired
  - path: ".status.**"
    reason: "The operator rewrites it"
    status: unused
rules:
  - id: scope-changed
    meaning: "Meaning of scope-changed."
    why: "Why scope-changed matters."
    fix: "Fix for scope-changed."
  - id: olmv1-cannot-install
    meaning: "Meaning of olmv1-cannot-install."
    why: "Why olmv1-cannot-install matters."
    fix: "Fix for olmv1-cannot-install."
  - id: crd-removed
    meaning: "Meaning of crd-removed."
    why: "Why crd-removed matters."
    fix: "Fix for crd-removed."
  - id: enum-value-removed
    meaning: "Meaning of enum-value-removed."
    why: "Why enum-value-removed matters."
    fix: "Fix for enum-value-removed."
  - id: cel-rule-removed
    meaning: "Meaning of cel-rule-removed."
    why: "Why cel-rule-removed matters."
    fix: "Fix for cel-rule-removed."
  - id: stored-version-removed
    meaning: "Meaning of stored-version-removed."
    why: "Why stored-version-removed matters."
    fix: "Fix for stored-version-removed."
  - id: served-versions-disagree
    meaning: "Meaning of served-versions-disagree."
    why: "Why served-versions-disagree matters."
    fix: "Fix for served-versions-disagree."
packages:
  - name: gadgets
    defaultChannel: stable
    bundles:
      - name: gadgets.v0.1.0
        version: "0.1.0"
        image: "registry.example/gadgets:0.1.0"
      - name: gadgets.v0.2.0
        version: "0.2.0"
        image: "registry.example/gadgets:0.2.0"
        error: "registry.example/gadgets:0.2.0 is not in the cache"
      - name: gadgets.v0.3.0
        version: "0.3.0"
        image: "registry.example/gadgets:0.3.0"
        error: "registry.example/gadgets:0.3.0 is not in the cache"
    channels:
      - name: stable
        head: gadgets.v0.3.0
        deprecation: "Use widgets."
        entries:
          - bundle: gadgets.v0.1.0
            next: gadgets.v0.2.0
            file: "my catalog/gadgets.yaml"
            line: 8
          - bundle: gadgets.v0.2.0
            next: gadgets.v0.3.0
            file: "my catalog/gadgets.yaml"
            line: 10
          - bundle: gadgets.v0.3.0
            file: "my catalog/gadgets.yaml"
            line: 12
    edges:
      - from: gadgets.v0.1.0
        to: gadgets.v0.2.0
        channels: [stable]
        via: [replaces]
        verdict: unknown
        gates:
          preflight: unknown
          apiserver: unknown
          olmv0: unknown
        findings: []
        error: "registry.example/gadgets:0.2.0 is not in the cache"
      - from: gadgets.v0.2.0
        to: gadgets.v0.3.0
        channels: [stable]
        via: [replaces]
        verdict: unknown
        gates:
          preflight: unknown
          apiserver: unknown
          olmv0: unknown
        findings: []
        error: "registry.example/gadgets:0.3.0 is not in the cache"
    findings: []
    stranded: []
    problems:
      - kind: invalid-range
        channel: stable
        bundle: gadgets.v0.3.0
        message: "the skipRange \"^0.1\" of gadgets.v0.3.0 is not valid"
  - name: gizmos
    defaultChannel: stable
    bundles:
      - name: gizmos.v1.0.0
        version: "1.0.0"
        image: "registry.example/gizmos:1.0.0"
      - name: gizmos.v1.1.0
        version: "1.1.0"
        image: "registry.example/gizmos:1.1.0"
      - name: gizmos.v1.2.0
        version: "1.2.0"
        image: "registry.example/gizmos:1.2.0"
    channels:
      - name: stable
        head: gizmos.v1.2.0
        entries:
          - bundle: gizmos.v1.0.0
            next: gizmos.v1.2.0
            file: "my catalog/gizmos.yaml"
            line: 8
          - bundle: gizmos.v1.1.0
            next: gizmos.v1.2.0
            file: "my catalog/gizmos.yaml"
            line: 10
          - bundle: gizmos.v1.2.0
            file: "my catalog/gizmos.yaml"
            line: 12
    edges:
      - from: gizmos.v1.0.0
        to: gizmos.v1.1.0
        channels: [stable]
        via: [replaces]
        verdict: accepted
        gates:
          preflight: accepted
          apiserver: accepted
          olmv0: accepted
        findings: []
      - from: gizmos.v1.0.0
        to: gizmos.v1.2.0
        channels: [stable]
        via: [skipRange]
        verdict: rejected
        gates:
          preflight: rejected
          apiserver: rejected
          olmv0: accepted
        findings: [g6]
        fails: true
      - from: gizmos.v1.1.0
        to: gizmos.v1.2.0
        channels: [stable]
        via: [replaces]
        verdict: accepted
        gates:
          preflight: accepted
          apiserver: accepted
          olmv0: accepted
        findings: []
    findings:
      - id: g6
        rule: scope-changed
        crd: gizmos.example.com
        old: Namespaced
        new: Cluster
        message: "the scope changed"
        gates:
          preflight: rejected
          apiserver: rejected
    stranded: []
    detours:
      - channel: stable
        bundle: gizmos.v1.0.0
        blockedBy:
          from: gizmos.v1.0.0
          to: gizmos.v1.2.0
  - name: widgets
    defaultChannel: stable
    bundles:
      - name: widgets.v1.0.0
        version: "1.0.0"
        image: "registry.example/widgets:1.0.0"
        deprecation: "1.0.0 is out of support.\n"
      - name: widgets.v1.1.0
        version: "1.1.0"
        image: "registry.example/widgets:1.1.0"
      - name: widgets.v1.2.0
        version: "1.2.0"
        image: "registry.example/widgets:1.2.0"
      - name: widgets.v1.3.0
        version: "1.3.0"
        image: "registry.example/widgets:1.3.0"
      - name: widgets.v2.0.0
        version: "2.0.0"
        image: "registry.example/widgets:2.0.0"
      - name: widgets.v2.1.0
        version: "2.1.0"
        image: "registry.example/widgets:2.1.0"
    channels:
      - name: stable
        head: widgets.v2.1.0
        entries:
          - bundle: widgets.v1.0.0
            next: widgets.v1.1.0
            file: "my catalog/widgets.yaml"
            line: 8
          - bundle: widgets.v1.1.0
            next: widgets.v1.2.0
            file: "my catalog/widgets.yaml"
            line: 10
          - bundle: widgets.v1.2.0
            next: widgets.v1.3.0
            file: "my catalog/widgets.yaml"
            line: 12
          - bundle: widgets.v1.3.0
            next: widgets.v2.0.0
            file: "my catalog/widgets.yaml"
            line: 14
          - bundle: widgets.v2.0.0
            next: widgets.v2.1.0
            file: "my catalog/widgets.yaml"
            line: 16
          - bundle: widgets.v2.1.0
            file: "my catalog/widgets.yaml"
            line: 18
    edges:
      - from: widgets.v1.0.0
        to: widgets.v1.1.0
        channels: [stable]
        via: [replaces]
        verdict: accepted
        gates:
          preflight: accepted
          apiserver: accepted
          olmv0: accepted
        findings: [a0]
      - from: widgets.v1.0.0
        to: widgets.v1.2.0
        channels: [stable]
        via: [skipRange]
        verdict: accepted
        gates:
          preflight: accepted
          apiserver: accepted
          olmv0: conditional
        findings: [f5]
      - from: widgets.v1.1.0
        to: widgets.v1.2.0
        channels: [stable]
        via: [replaces]
        verdict: rejected
        gates:
          preflight: rejected
          apiserver: accepted
          olmv0: accepted
        findings: [d3]
        harmless: true
        fails: true
      - from: widgets.v1.2.0
        to: widgets.v1.3.0
        channels: [stable]
        via: [replaces]
        verdict: conditional
        gates:
          preflight: conditional
          apiserver: conditional
          olmv0: conditional
        findings: [b1, e4]
      - from: widgets.v1.3.0
        to: widgets.v2.0.0
        channels: [stable]
        via: [replaces]
        verdict: rejected
        gates:
          preflight: rejected
          apiserver: accepted
          olmv0: conditional
        findings: [a0, c2, d3, f5]
        fails: true
      - from: widgets.v1.3.0
        to: widgets.v2.1.0
        channels: [stable]
        via: [skipRange]
        verdict: rejected
        gates:
          preflight: rejected
          apiserver: accepted
          olmv0: conditional
        findings: [c2]
        waivers: [0]
        waived: true
      - from: widgets.v2.0.0
        to: widgets.v2.1.0
        channels: [stable]
        via: [replaces]
        verdict: accepted
        gates:
          preflight: accepted
          apiserver: accepted
          olmv0: accepted
        findings: []
    findings:
      - id: a0
        rule: olmv1-cannot-install
        message: "OLM v1 cannot install a bundle that has dependencies"
      - id: b1
        rule: crd-removed
        crd: sprockets.example.com
        message: "the bundle no longer ships this CRD"
        hazard: true
      - id: c2
        rule: enum-value-removed
        crd: widgets.example.com
        version: v1
        path: ".spec.mode"
        keyword: enum
        old: ["on", "off"]
        new: ["on"]
        message: "the value \"off\" is no longer allowed"
        gates:
          preflight: rejected
          olmv0: conditional
        impact: breaking
        detail: ["Stored objects are spared until this field is edited."]
        witness:
          outcome: refused
          object:
            apiVersion: example.com/v1
            kind: Widget
            metadata:
              name: witness
            spec:
              mode: "off"
              ports:
                - port: 9007199254740993
          error: "spec.mode: Unsupported value: \"off\""
      - id: d3
        rule: cel-rule-removed
        crd: widgets.example.com
        version: v1
        path: ".spec.size"
        old: "self < 9 && self > 0"
        message: "a CEL rule was removed"
        gates:
          preflight: rejected
        impact: harmless
      - id: e4
        rule: stored-version-removed
        crd: widgets.example.com
        version: v1alpha1
        message: "clusters that ran an earlier bundle still list this version as stored"
        gates:
          preflight: conditional
          apiserver: conditional
          olmv0: conditional
        bundles: [widgets.v1.0.0]
      - id: f5
        rule: served-versions-disagree
        crd: widgets.example.com
        version: v1
        fromVersion: v1beta1
        message: "an object can be valid in one version only"
        gates:
          olmv0: conditional
    stranded:
      - channel: stable
        bundle: widgets.v1.0.0
        blockedBy:
          from: widgets.v1.3.0
          to: widgets.v2.0.0
      - channel: stable
        bundle: widgets.v1.1.0
        blockedBy:
          from: widgets.v1.3.0
          to: widgets.v2.0.0
      - channel: stable
        bundle: widgets.v1.2.0
        blockedBy:
          from: widgets.v1.3.0
          to: widgets.v2.0.0
      - channel: stable
        bundle: widgets.v1.3.0
        blockedBy:
          from: widgets.v1.3.0
          to: widgets.v2.0.0
    dangling:
      - channel: stable
        bundle: widgets.v1.0.0
        via: replaces
        name: widgets.v0.9.0
