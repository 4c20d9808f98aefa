# What keeps classic OLM's resolver from answering, and what it may find where nobody looked.

- name: a successor that OLM would not pick has a faulty requirement
  packages:
    widgets: [{}, &faulty {properties: [{type: olm.constraint, value: {cel: {rule: 'not a rule'}}}]}, {skipRange: '<3.0.0'}]
  route: [3.0.0 rejected]
  rules: [dependency-invalid]
  outcome: fail
  says: [because of widgets.v2.0.0]

- name: the provider for a preferred successor has a faulty requirement
  packages:
    widgets: [{}, {}, &prefersGadgets {skipRange: '<2.0.0', properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=1.0.0'}}]}, {skipRange: '>=2.0.0 <4.0.0'}]
    gadgets: [*faulty, {}]
  route: [2.0.0 rejected, 4.0.0 rejected]
  rules: [dependency-invalid]
  outcome: fail
  says: [because of gadgets.v1.0.0]

- name: a neighbour that stalls has a faulty requirement
  packages:
    widgets: [{}, {}]
    gadgets:
      - {}
      - properties:
          - {type: olm.constraint, value: {cel: {rule: 'not a rule'}}}
          - {type: olm.package.required, value: {packageName: sprockets, versionRange: '>=1.0.0'}}
  operators: [{}, {package: gadgets}]
  route: [2.0.0 rejected]
  rules: [dependency-invalid]
  outcome: fail

- name: a preferred successor has no provider
  packages: {widgets: &detour [{}, {}, *prefersGadgets, {skipRange: '>=2.0.0 <4.0.0'}]}
  route: [2.0.0 accepted, 4.0.0 accepted]
  outcome: pass

- name: a preferred successor may have a provider in a catalog that was not given
  packages: {widgets: *detour}
  objects: [{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource, metadata: {namespace: olm, name: private}}]
  route: [2.0.0 unknown, 4.0.0 accepted]
  rules: [depends-on-other-upgrade, not-seen]
  outcome: incomplete
  says: [OLM takes widgets.v3.0.0 instead of this upgrade]

- name: a further version of its CRD belongs to an operator that serves the same namespaces
  packages:
    widgets: [{}, {properties: [{type: olm.gvk, value: {group: example.com, version: v2, kind: Widget}}]}]
    gadgets: [{properties: [{type: olm.gvk, value: {group: example.com, version: v2, kind: Widget}}]}]
  operators: [{}, {package: gadgets, namespace: other}]
  route: [2.0.0 rejected]
  rules: [crd-taken-over]
  outcome: fail
