- name: a dump with no objects, and a step that no object can decide
  packages: {widgets: [&sized {fields: {size: {type: integer}}}, {fields: {size: {type: integer, description: How many.}, colour: {type: string}}}]}
  route: [2.0.0 accepted]
  outcome: pass

- name: a dump with no objects, and a field that is removed
  packages: {widgets: [*sized, {fields: {colour: {type: string}}}]}
  route: [2.0.0 unknown]
  rules: [field-removed, not-seen]
  outcome: incomplete

- name: a dump with no objects, and a new CEL rule
  packages: {widgets: [*sized, {fields: {size: {type: integer, x-kubernetes-validations: [{rule: self < 10}]}}}]}
  route: [2.0.0 unknown]
  rules: [cel-rule-added, not-seen]
  outcome: incomplete

- name: a dump with no objects, and a later step that they decide
  packages: {widgets: [*sized, *sized, {fields: {size: {type: integer, maximum: 10}}}]}
  route: [2.0.0 accepted, 3.0.0 unknown]
  rules: [bound-tightened, not-seen]
  outcome: incomplete

- name: OLM v1 deletes an object with its CRD
  packages: &dropsCRD {widgets: [*sized, {noCRD: true}]}
  operators: [{olm: v1}]
  objects: [&small {apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: small}, spec: {size: 1}}]
  route: [2.0.0 accepted]
  rules: [crd-removed]
  outcome: fail
  says: ['OLM v1 deletes it, and with it Widget shop/small', To accept the loss]

- name: classic OLM leaves an object and its CRD
  packages: *dropsCRD
  objects: [*small]
  route: [2.0.0 accepted]
  rules: [crd-removed]
  outcome: pass

- name: OLM v1 deletes a CRD whose objects were not seen
  packages: *dropsCRD
  operators: [{olm: v1}]
  route: [2.0.0 unknown]
  rules: [crd-removed, not-seen]
  outcome: incomplete

- name: OLM v1 deletes a CRD that has no objects
  packages: *dropsCRD
  operators: [{olm: v1}]
  objects: [{apiVersion: catalog-audit/v1, kind: Listed, listed: {group: example.com, version: v1, kind: Widget, plural: widgets}}]
  route: [2.0.0 accepted]
  rules: [crd-removed]
  outcome: pass

- name: the only way around a step deletes an object
  packages: {widgets: [*sized, {noCRD: true}, {<<: *sized, skipRange: <3.0.0, modes: [OwnNamespace]}, {<<: *sized, skips: [1]}]}
  operators: [{olm: v1}]
  objects: [*small]
  route: [3.0.0 rejected, 4.0.0 accepted]
  rules: [olmv1-cannot-install]
  outcome: fail
  hides: [Go around]

- name: the new storage version lacks a field
  packages:
    widgets:
      - {<<: *sized, name: v1alpha1}
      - {versions: [{<<: *sized, name: v1alpha1}, {name: v1, storage: true, fields: {colour: {type: string}}}]}
  objects: [{apiVersion: example.com/v1alpha1, kind: Widget, metadata: {namespace: shop, name: small}, spec: {size: 1}}]
  route: [2.0.0 accepted]
  rules: [object-loses-field]
  outcome: fail

- name: the head runs, and a catalog of higher priority was not given
  packages: {widgets: [{}]}
  operators: [{olm: v1}]
  objects:
    - {apiVersion: olm.operatorframework.io/v1, kind: ClusterCatalog, metadata: {name: catalog}}
    - {apiVersion: olm.operatorframework.io/v1, kind: ClusterCatalog, metadata: {name: private}, spec: {priority: 10}}
  status: not-checked
  outcome: incomplete

- name: only a value of the old enum is quoted
  packages:
    widgets:
      - {fields: {mode: {type: string, enum: [fast, legacy]}, owner: {type: string}}}
      - {fields: {mode: {type: string, enum: [fast]}, owner: {type: string, enum: [shop]}}}
  objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: small}, spec: {mode: legacy, owner: not-for-reports}}]
  route: [2.0.0 rejected]
  rules: [object-invalid]
  outcome: fail
  says: ['shop/small ("legacy")', 'must be one of "shop", which fails Widget shop/small (object-invalid)']
  hides: [not-for-reports]
