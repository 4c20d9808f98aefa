- name: automatic approval would run into the next step
  packages: &narrowed
    widgets:
      - &free {fields: {size: {type: integer}}}
      - &bounded {fields: {size: {type: integer, maximum: 10}}}
  objects: [&large {apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: large}, spec: {size: 50}}]
  route: [2.0.0 rejected]
  rules: [object-invalid]
  outcome: fail
  plan: [Switch operators to manual approval, Edit these objects, widgets.v2.0.0]
  says: [Approve the InstallPlan]

- name: a neighbour's manual approval holds the namespace already
  packages: {widgets: [{}, {objects: [{apiVersion: batch/v1, kind: CronJob, metadata: {name: sweep}}]}], gadgets: [{}]}
  operators: [{}, {package: gadgets, spec: {installPlanApproval: Manual}}]
  route: [2.0.0 rejected]
  rules: [unsupported-kind]
  outcome: fail
  says: [Do not approve its InstallPlan]
  hides: [installPlanApproval]

- name: the holds of all namespaces come first
  packages:
    gadgets: [&bars {properties: [{type: olm.maxOpenShiftVersion, value: '4.18'}]}]
    widgets: [{}, *bars]
  operators: [{}, {package: gadgets, namespace: another}]
  objects: [&runs418 {apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, status: {desired: {version: 4.18.7}}}]
  toOpenShift: '4.19'
  sameToday: true
  route: [2.0.0 accepted]
  outcome: fail
  plan: [before-move manual approval, before-move gadgets.v1.0.0 keeps the cluster, before-move Do not take widgets.v2.0.0, move what stops gadgets, after-move widgets.v2.0.0]
  says: [1 to upgrade only after the move; 2 not ready for the move]

- name: an extension is pinned short of a loss
  packages: {widgets: [*free, *free, &loses {fields: {colour: {type: string}}}]}
  operators: [{olm: v1, spec: {install: {preflight: {crdUpgradeSafety: {enforcement: None}}}}}]
  objects: [*large]
  route: [2.0.0 accepted, 3.0.0 accepted]
  rules: [object-loses-field]
  outcome: fail
  plan: [no further than 2.0.0, widgets.v3.0.0 (widgets.example.com shop/large), widgets.v2.0.0, The plan stops before 3.0.0]
  says: ['"version":"1.0.0 || 2.0.0"']
  hides: [kubectl patch subscriptions, by itself unless]

- name: the pin for a later blocker does not open the way to a loss
  packages: {widgets: [*free, *loses, {<<: *loses, modes: [OwnNamespace]}]}
  operators: [{olm: v1, spec: {install: {preflight: {crdUpgradeSafety: {enforcement: None}}}}}]
  objects: [*large]
  route: [2.0.0 accepted, 3.0.0 rejected]
  rules: [object-loses-field, olmv1-cannot-install]
  outcome: fail
  commands: ['"version":"1.0.0"}', kubectl get widgets.v1.example.com -A -o yaml]
  says: [1 with a later step that is rejected]

- name: an extension is pinned until the move, and then let go
  packages: {widgets: [{}, *bars]}
  operators: [{olm: v1, spec: {source: {catalog: {version: <9.0.0}}}}]
  objects: [*runs418]
  toOpenShift: '4.19'
  sameToday: true
  route: [2.0.0 accepted]
  outcome: fail
  plan: [before-move no further than 1.0.0, before-move Do not take widgets.v2.0.0, move Upgrade the cluster, after-move lift the pin, after-move widgets.v2.0.0]
  commands: ['"version":"1.0.0"}', 9.0.0]

- name: the preflight is switched on again with a pin, as the next step comes after the move
  packages: {widgets: [{<<: [*free, *bars]}, *bounded, {<<: [*bounded, *bars]}]}
  operators: [{olm: v1}]
  objects: [*runs418, {apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: small}, spec: {size: 1}}]
  toOpenShift: '4.19'
  sameToday: true
  route: [2.0.0 rejected, 3.0.0 accepted]
  rules: [bound-tightened]
  outcome: fail
  commands: ['"version":"1.0.0 || 2.0.0"', '"None"', kubectl wait, '"version":"2.0.0"}},"install"', '"version":null']

- name: an edit comes before the last resort
  packages: *narrowed
  operators: [{olm: v1}]
  objects: [*large]
  route: [2.0.0 rejected]
  rules: [bound-tightened, object-refused-on-edit]
  outcome: fail
  plan: [no further than 1.0.0, Edit these objects, no command safely clears it, The plan stops before 2.0.0]

- name: the plan of a stuck operator ends with a new audit
  packages: {widgets: [{}, {}, {}]}
  operators: [{unnamed: true}]
  status: stuck
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: fail
  plan: [Point the Subscription back, Audit again once it is no longer stuck]

- name: the move is not advised outright if an operator's limit was not seen
  packages: {widgets: [{}, {}]}
  pruned: [widgets.v1.0.0]
  operators: [{olm: v1}]
  objects: [*runs418]
  toOpenShift: '4.19'
  route: [2.0.0 unknown]
  rules: [installer-lacks-rights, not-seen]
  outcome: incomplete
  says: [First check the olm.maxOpenShiftVersion of widgets]

- name: a hazard that fails the run is held back
  packages: {widgets: [*free, {fields: {size: {type: integer, x-kubernetes-validations: [{rule: self < 10}]}}}]}
  objects: [*large]
  failOn: hazard
  route: [2.0.0 accepted]
  rules: [object-refused-on-edit]
  outcome: fail
  plan: [manual approval, has a hazard that fails the run]
