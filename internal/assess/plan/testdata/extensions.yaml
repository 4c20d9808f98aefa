- name: the preflight objects, and no object is harmed
  packages: &narrowed
    widgets:
      - &free {fields: {size: {type: integer}}}
      - &bounded {fields: {size: {type: integer, maximum: 10}}}
  operators: [{olm: v1}]
  objects: [&small {apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: small}, spec: {size: 1}}]
  route: [2.0.0 rejected]
  rules: [bound-tightened]
  outcome: fail
  says: ['"enforcement":"None"']

- name: the preflight objects, and an object is harmed
  packages: *narrowed
  operators: [{olm: v1}]
  objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: large}, spec: {size: 50}}]
  route: [2.0.0 rejected]
  rules: [bound-tightened, object-refused-on-edit]
  outcome: fail
  says: [kubectl edit widgets.v1.example.com/large, Stay at 1.0.0]
  hides: [changes nothing for the cluster's objects, objects that were not seen]

- name: the preflight objects, and the objects were not seen
  packages: *narrowed
  operators: [{olm: v1}]
  route: [2.0.0 rejected]
  rules: [bound-tightened, not-seen]
  outcome: fail
  says: [depends on objects that were not seen, Stay at 1.0.0]
  hides: [changes nothing for the cluster's objects]

- name: the preflight is off
  packages: *narrowed
  operators: [{olm: v1, spec: {install: {preflight: {crdUpgradeSafety: {enforcement: None}}}}}]
  objects: [*small]
  route: [2.0.0 accepted]
  outcome: pass

- name: a version range holds it
  packages: *narrowed
  operators: [{olm: v1, spec: {source: {catalog: {version: 1.x}}}}]
  status: held
  outcome: pass

- name: SelfCertified takes the highest version
  packages: {widgets: [{}, {}, {}]}
  operators: [{olm: v1, spec: {source: {catalog: {upgradeConstraintPolicy: SelfCertified}}}}]
  route: [3.0.0 accepted]
  outcome: pass

- name: pinning goes around a step
  packages:
    widgets:
      - {name: v1alpha1}
      - {versions: [{name: v1alpha1}, {name: v1, storage: true}], deployment: manager}
      - {versions: [{name: v1alpha1}, {name: v1, storage: true}], skipRange: <3.0.0, modes: [OwnNamespace]}
      - {versions: [{name: v1alpha1}, {name: v1, storage: true}], skips: [1]}
  operators: [{olm: v1}]
  route: [3.0.0 rejected, 4.0.0 accepted]
  rules: [olmv1-cannot-install]
  outcome: fail
  says: [Go around the step to widgets.v3.0.0, '"version":"2.0.0"', '"version":"4.0.0"']

- name: a CRD belongs to another extension
  packages: {widgets: [{}, {alsoOwns: [gadgets]}], gadgets: [{}]}
  operators: [{olm: v1}, {olm: v1, package: gadgets}]
  route: [2.0.0 rejected]
  rules: [crd-taken-over]
  outcome: fail
  says: [belongs to gadgets.v1.0.0]

- name: a version range that nothing meets
  packages: {widgets: [{}, {}]}
  operators: [{olm: v1, release: 1, spec: {source: {catalog: {version: 1.0.0}}}}]
  status: no-upgrade
  outcome: fail
  says: [holds neither widgets.v2.0.0]

- name: it was not seen whether a new CRD exists
  packages: {widgets: [{}, {alsoOwns: [gadgets]}]}
  operators: [{olm: v1}]
  without: [CustomResourceDefinition]
  route: [2.0.0 unknown]
  rules: [not-seen]
  outcome: incomplete
  says: [whether the CRD gadgets.example.com exists]

- name: its only catalog is unavailable
  packages: {widgets: [{}, {}]}
  operators: [{olm: v1}]
  objects: [{apiVersion: olm.operatorframework.io/v1, kind: ClusterCatalog, metadata: {name: catalog}, spec: {availabilityMode: Unavailable}}]
  status: no-upgrade
  outcome: fail

- name: a catalog of higher priority was not given
  packages: {widgets: [{}, {}]}
  operators: [{olm: v1}]
  objects:
    - {apiVersion: olm.operatorframework.io/v1, kind: ClusterCatalog, metadata: {name: catalog}}
    - {apiVersion: olm.operatorframework.io/v1, kind: ClusterCatalog, metadata: {name: private}, spec: {priority: 10}}
  route: [2.0.0 unknown]
  rules: [not-seen]
  outcome: incomplete
  says: ['ClusterCatalog private, which OLM prefers']
