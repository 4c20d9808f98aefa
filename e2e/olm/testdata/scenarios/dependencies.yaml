# A new requirement.
- name: an API that only another catalog provides
  packages:
    widgets:
      - {}
      - &needsGadget {csv: {spec: {customresourcedefinitions: {required: [{name: gadgets.example.com, version: v1, kind: Gadget}]}}}}
  elsewhere: {gadgets: [{}]}
  rule: dependency-unmet
  classic: conditional

- name: an API that this catalog provides
  packages: {widgets: [{}, *needsGadget], gadgets: [{}]}
  classic: accepted

- name: a range that only another catalog meets
  packages:
    widgets:
      - {}
      - &needsGadgets2 {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=2.0.0'}}]}
    gadgets: [{}]
  elsewhere: {gadgets: [{}, {}]}
  rule: dependency-unmet
  classic: conditional

- name: a range that this catalog meets
  packages: {widgets: [{}, *needsGadgets2], gadgets: [{}, {}]}
  classic: accepted

- name: a range that only a skipped entry meets
  packages:
    widgets: [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: 2.0.0}}]}]
    gadgets: [{}, {}, {skips: [0, 1]}]
  elsewhere: {gadgets: [{}, {}]}
  rule: dependency-unmet
  classic: conditional

- name: a label that only another catalog has
  packages:
    widgets: [{}, {properties: [{type: olm.label.required, value: {label: storage}}]}]
  elsewhere:
    gadgets: [{properties: [{type: olm.label, value: {label: storage}}]}]
  rule: dependency-unmet
  classic: conditional

- name: a constraint that only another catalog meets
  packages:
    widgets:
      - {}
      - &needsEither
        properties:
          - type: olm.constraint
            value: {any: {constraints: [{package: {packageName: levers, versionRange: '>=1.0.0'}}, {gvk: {group: example.com, version: v1, kind: Gadget}}]}}
  elsewhere: {gadgets: [{}]}
  rule: dependency-unmet
  classic: conditional

- name: a constraint that this catalog meets
  packages: {widgets: [{}, *needsEither], gadgets: [{}]}
  classic: accepted

# A dependent in the namespace.
- name: an API is dropped that a dependent needs
  packages:
    widgets: [{}, {noCRD: true}]
    gadgets:
      - &needsWidget {csv: {spec: {customresourcedefinitions: {required: [{name: widgets.example.com, version: v1, kind: Widget}]}}}}
  neighbours: [gadgets.v1.0.0]
  rule: dependency-dropped
  classic: conditional

- name: the API is kept
  packages: {widgets: [{}, {}], gadgets: [*needsWidget]}
  neighbours: [gadgets.v1.0.0]
  classic: accepted

- name: a dependent's range is left
  packages:
    widgets: [{}, {}]
    gadgets:
      - &needsWidgets1 {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: '<2.0.0'}}]}
  neighbours: [gadgets.v1.0.0]
  rule: dependency-dropped
  classic: conditional

- name: the dependent can move too
  packages:
    widgets: [{}, {}]
    gadgets:
      - *needsWidgets1
      - {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: '>=2.0.0'}}]}
  neighbours: [gadgets.v1.0.0]
  classic: accepted

# Another package's CRD.
- name: a CRD is taken over
  packages: {widgets: [{}, {alsoOwns: [gadgets]}], gadgets: [{}]}
  neighbours: [gadgets.v1.0.0]
  rule: crd-taken-over
  classic: conditional
  v1: conditional

- name: a CRD is added that no other package has
  packages: {widgets: [{}, {alsoOwns: [levers]}], gadgets: [{}]}
  neighbours: [gadgets.v1.0.0]
  classic: accepted
  v1: accepted

# A property that cannot be read.
- name: a range with a comma
  packages:
    widgets: [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=1.0, <2'}}]}]
    gadgets: [{}]
  rule: dependency-invalid
  classic: rejected
