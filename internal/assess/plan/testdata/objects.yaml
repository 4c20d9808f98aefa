- name: one object fails the new schema
  packages: &narrowed
    widgets:
      - {fields: {size: {type: integer}, token: {type: string}}}
      - {fields: {size: {type: integer, maximum: 10}, token: {type: string}}}
  objects:
    - &small {apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: small}, spec: {size: 1}}
    - &large {apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: large}, spec: {size: 50, token: not-for-reports}}
  route: [2.0.0 rejected]
  rules: [object-invalid]
  outcome: fail
  says: ['shop/large (50)', 'kubectl edit widgets.v1.example.com/large -n shop']
  hides: [not-for-reports, shop/small]

- name: every object fits
  packages: *narrowed
  objects: [*small]
  route: [2.0.0 accepted]
  outcome: pass

- name: a dump with no objects proves nothing
  packages: *narrowed
  route: [2.0.0 unknown]
  rules: [bound-tightened, not-seen]
  outcome: incomplete
  says: [the dump holds none, widgets could not be checked]

- name: an object fails a later step
  packages:
    widgets:
      - &free {fields: {size: {type: integer}, token: {type: string}}}
      - *free
      - {fields: {size: {type: integer, maximum: 10}, token: {type: string}}}
  objects: [*large]
  route: [2.0.0 accepted, 3.0.0 rejected]
  rules: [object-invalid]
  outcome: fail
  plan: [manual approval, widgets.v2.0.0, Edit these objects, widgets.v3.0.0]

- name: a required field that the installed CRD lacks
  packages: {widgets: [*free, {required: [colour], fields: {size: {type: integer}, token: {type: string}, colour: {type: string, default: red}}}]}
  objects: [*small]
  route: [2.0.0 rejected]
  rules: [object-invalid]
  outcome: fail
  says: [Save and delete these objects]

- name: an object loses a field
  packages: {widgets: [*free, {fields: {size: {type: integer}}}]}
  objects: [*small, *large]
  route: [2.0.0 accepted]
  rules: [object-loses-field]
  outcome: fail
  says: [the value is lost from Widget shop/large, 1 accepted; 1 with an upgrade that loses user data, '2.0.0 accepted, hazard, loses data']
  hides: [not-for-reports, shop/small]

- name: a loss follows a blocker
  packages: {widgets: [{fields: {size: {type: integer}}}, {fields: {size: {type: integer, maximum: 10}}}, {fields: {colour: {type: string}}}]}
  objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: large}, spec: {size: 50}}]
  route: [2.0.0 rejected, 3.0.0 accepted]
  rules: [object-invalid, object-loses-field]
  outcome: fail
  plan: [manual approval, Save the objects that lose data in the upgrade to widgets.v3.0.0, Edit these objects, widgets.v2.0.0, The plan stops before 3.0.0]

- name: a CEL rule refuses the next edit
  packages:
    widgets:
      - *free
      - {fields: {size: {type: integer, x-kubernetes-validations: [{rule: self < 10}]}, token: {type: string}}}
  objects: [*small, *large]
  route: [2.0.0 accepted]
  rules: [object-refused-on-edit]
  outcome: pass
  says: [shop/large]

- name: a stored version is dropped
  packages: &migrating
    widgets:
      - {versions: [{name: v1alpha1}, {name: v1, storage: true}]}
      - {name: v1}
  operators: [{stored: [v1alpha1, v1]}]
  objects: [&plain {apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: plain}}]
  route: [2.0.0 rejected]
  rules: [stored-version-removed]
  outcome: fail
  says: ['{"status":{"storedVersions":["v1"]}}']

- name: a version that was never stored is dropped
  packages: *migrating
  objects: [*plain]
  route: [2.0.0 accepted]
  rules: [served-version-removed]
  outcome: pass

- name: the stored versions were not seen
  packages: *migrating
  without: [CustomResourceDefinition]
  objects: [*plain]
  route: [2.0.0 unknown]
  rules: [not-seen, served-version-removed]
  outcome: incomplete

- name: a password fails the new schema
  packages: {widgets: [{fields: {password: {type: string}}}, {fields: {password: {type: string, minLength: 20}}}]}
  objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: weak}, spec: {password: not-for-reports}}]
  route: [2.0.0 rejected]
  rules: [object-invalid]
  outcome: fail
  says: [shop/weak]
  hides: [not-for-reports]
