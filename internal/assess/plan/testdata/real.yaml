- name: Upgradeable is Unknown
  packages: &two {widgets: [{}, {}]}
  objects:
    - <<: &condition {apiVersion: operators.coreos.com/v2, kind: OperatorCondition, metadata: {namespace: operators, name: widgets.v1.0.0, generation: 2}}
      status: {conditions: [{type: Upgradeable, status: Unknown, observedGeneration: 2}]}
  route: [2.0.0 accepted]
  outcome: pass

- name: Upgradeable is True, and outdated
  packages: *two
  objects: [{<<: *condition, status: &outdated {conditions: [{type: Upgradeable, status: 'True', observedGeneration: 1}]}}]
  route: [2.0.0 rejected]
  rules: [operator-not-upgradeable]
  outcome: fail
  says: [is of generation 1 and not 2]

- name: an override of True lifts an outdated condition
  packages: *two
  objects: [{<<: *condition, status: *outdated, spec: {overrides: [{type: Upgradeable, status: 'True'}]}}]
  route: [2.0.0 accepted]
  outcome: pass

- name: an override of Unknown bars the upgrade
  packages: *two
  objects: [{<<: *condition, spec: {overrides: [{type: Upgradeable, status: Unknown}]}}]
  route: [2.0.0 rejected]
  rules: [operator-not-upgradeable]
  outcome: fail
  says: [in spec.overrides]

- name: a Subscription that was made again names no CSV
  packages: *two
  operators: [{unnamed: true}]
  status: stuck
  route: [2.0.0 accepted]
  outcome: fail
  says: ['The cluster: 1 operator;', '{"installedCSV":"widgets.v1.0.0"']

- name: a Subscription names no CSV, and there is no upgrade
  packages: {widgets: [{}]}
  operators: [{unnamed: true}]
  status: stuck
  outcome: fail
  says: ['The cluster: 1 operator;', '{"installedCSV":"widgets.v1.0.0"']

- name: a second CSV of the package is left over
  packages: *two
  operators: [{release: 1}]
  objects: [{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {namespace: operators, name: widgets.v0.9.0}, status: {phase: Failed}}]
  status: stuck
  outcome: fail
  says: ['The cluster: 1 operator;', until you remove widgets.v0.9.0]

- name: an extension is ahead of its channel
  packages: {widgets: [{}, {channel: fast}]}
  operators: [{olm: v1, release: 1, spec: {source: {catalog: {channels: [stable]}}}}]
  status: no-upgrade
  outcome: fail
  says: [no bundles found, '"channels":["fast"]']

- name: a failed upgrade has applied the other objects
  packages: {widgets: [{}, {}]}
  operators: [{olm: v1, retrying: 'cannot patch "reader" with kind RoleBinding: cannot change roleRef'}]
  status: stuck
  route: [2.0.0 accepted]
  outcome: fail
  says: ['the new Deployment may be what runs, while the status names widgets.v1.0.0']

- name: a pinned extension gets a preview, which fails nothing
  packages:
    widgets:
      - fields: {size: {type: integer}, tint: {type: string}}
      - fields: {size: {type: integer}}
      - fields: {size: {type: integer}}
  operators: &pinned [{olm: v1, spec: {source: {catalog: {version: 1.0.0}}}}]
  objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: red}, spec: {tint: red}}]
  status: held
  outcome: pass
  says: ['2.0.0 would be rejected, with a hazard', the value is lost from Widget shop/red]

- name: a preview that depends on what was not seen leaves the run complete
  packages: {widgets: [{}, {alsoOwns: [gadgets]}]}
  operators: *pinned
  without: [CustomResourceDefinition]
  status: held
  outcome: pass
  says: [2.0.0 would be unknown]

- name: an object fails on more fields than a report has room for
  packages:
    widgets:
      - fields: {a: &free {type: integer}, b: *free, c: *free, d: *free, e: *free, f: *free, g: *free}
      - fields: {a: &low {type: integer, maximum: 1}, b: *low, c: *low, d: *low, e: *low, f: *low, g: *low}
  objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: large}, spec: {a: 2, b: 2, c: 2, d: 1, e: 2, f: 2, g: 2}}]
  route: [2.0.0 rejected]
  rules: [object-invalid]
  outcome: fail
  says: ['The fields are .spec.a, .spec.b, .spec.c, .spec.e, .spec.f, .spec.g.']

- name: only the step that harms no object is said to harm none
  packages:
    widgets:
      - fields: {size: {type: integer}, tint: {type: string}}
      - fields: {size: {type: integer, maximum: 99}, tint: {type: string}}
      - fields: {size: {type: integer, maximum: 99}}
  operators: [{olm: v1}]
  objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: red}, spec: {size: 1, tint: red}}]
  route: [2.0.0 rejected, 3.0.0 rejected]
  rules: [bound-tightened, field-removed, object-loses-field]
  outcome: fail
  says: ['CRDs of 2.0.0, and that one step changes nothing', Save the objects that lose data in the upgrade to widgets.v3.0.0]
  hides: [CRDs of 3.0.0]
