- name: at the head
  packages: {widgets: [{}, {}]}
  operators: [{release: 1}]
  status: up-to-date
  outcome: pass

- name: the install mode in use is dropped
  packages: &losesOwn {widgets: [{modes: [OwnNamespace, AllNamespaces]}, {modes: [AllNamespaces]}]}
  operators: [{watched: [operators]}]
  route: [2.0.0 rejected]
  rules: [install-mode-dropped]
  outcome: fail
  says: [kubectl patch operatorgroup/group]

- name: another install mode is dropped
  packages: *losesOwn
  route: [2.0.0 accepted]
  outcome: pass

- name: the install mode was not seen
  packages: *losesOwn
  without: [OperatorGroup]
  route: [2.0.0 unknown]
  rules: [install-mode-dropped, not-seen]
  outcome: incomplete
  says: [its OperatorGroup]

- name: a selector changes
  packages: {widgets: [{}, {selector: {app: widgets, tier: control}}]}
  route: [2.0.0 rejected]
  rules: [deployment-selector-changed]
  outcome: fail
  says: [kubectl delete deployment/operator -n operators]

- name: a failed upgrade has renamed the installed CSV
  packages: {widgets: [{}, {}, {}]}
  operators: [{failed: true}]
  status: stuck
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: fail
  says: [runs 1.0.0, 'InstallPlanFailed: risk of data loss (the whole message', kubectl patch installplan/install-failed]

- name: the CSV of a failed upgrade was deleted by hand
  packages: {widgets: [{}, {}]}
  operators: [{failed: true, deleted: true}]
  status: stuck
  route: [2.0.0 accepted]
  outcome: fail
  says: [runs 1.0.0, which is gone, Point the Subscription back at widgets.v1.0.0]

- name: the catalog has lost the installed bundle
  packages: {widgets: [{}, {}, {skipRange: <3.0.0}]}
  pruned: [widgets.v1.0.0]
  route: [3.0.0 accepted]
  outcome: pass

- name: a Service that names no address can replace whatever the lost bundle had
  packages: {widgets: [{}, {objects: [{apiVersion: v1, kind: Service, metadata: {name: metrics}, spec: {ports: [{port: 80}]}}]}]}
  pruned: [widgets.v1.0.0]
  route: [2.0.0 accepted]
  outcome: pass

- name: a headless Service may clash with that of the lost bundle
  packages: {widgets: [{}, {objects: [{apiVersion: v1, kind: Service, metadata: {name: metrics}, spec: {clusterIP: None}}]}]}
  pruned: [widgets.v1.0.0]
  route: [2.0.0 unknown]
  rules: [not-seen]
  outcome: incomplete
  says: [Service metrics could not be compared]

- name: the catalog has lost the next bundle
  packages: {widgets: [{}, {}]}
  pruned: [widgets.v2.0.0]
  status: not-checked
  outcome: incomplete

- name: the channel is gone
  packages: {widgets: [{}, {}]}
  operators: [{spec: {channel: beta}}]
  status: no-upgrade
  outcome: fail
  says: [no channel beta, '{"spec":{"channel":"stable","installPlanApproval":"Manual"}}']

- name: the channel is gone, and another ends at the bundle that runs
  packages: {widgets: [{}, {}]}
  operators: [{release: 1, spec: {channel: beta}}]
  status: no-upgrade
  outcome: fail
  says: [has widgets.v2.0.0 as its head, '{"spec":{"channel":"stable","installPlanApproval":"Manual"}}']
  hides: [goes on from]

- name: a dependent is installed
  packages: &dropsAPI
    widgets: [{}, {noCRD: true}]
    gadgets: [{csv: {spec: {customresourcedefinitions: {required: [{name: widgets.example.com, version: v1, kind: Widget}]}}}}]
  operators: [{}, {package: gadgets}]
  route: [2.0.0 rejected]
  rules: [crd-removed, dependency-dropped]
  outcome: fail
  says: ['gadgets.v1.0.0, which runs in the namespace by then, requires']

- name: the dependent's CSV was not seen
  packages: *dropsAPI
  operators: [{}, {package: gadgets}]
  without: [ClusterServiceVersion]
  route: [2.0.0 rejected]
  rules: [crd-removed, dependency-dropped, not-seen]
  outcome: fail

- name: the dependent is not installed
  packages: *dropsAPI
  route: [2.0.0 accepted]
  rules: [crd-removed]
  outcome: pass

- name: a bundle holds the cluster back
  packages: {widgets: [{properties: [{type: olm.maxOpenShiftVersion, value: '4.18'}]}, {}, {}]}
  objects: [&runs418 {apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, status: {desired: {version: 4.18.7}}}]
  toOpenShift: '4.20'
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: fail
  plan: [before-move widgets.v2.0.0, move Upgrade the cluster to OpenShift 4.20, after-move widgets.v3.0.0]
  says: [moves to OpenShift 4.20 from OpenShift 4.18, upgrade to 2.0.0 first, 'registry.invalid/widgets:2.0.0', pass it as --baseline]

- name: a bundle lets the cluster move
  packages: {widgets: [{properties: [{type: olm.maxOpenShiftVersion, value: '4.20'}]}, {}]}
  objects: [*runs418]
  toOpenShift: '4.20'
  route: [2.0.0 accepted]
  outcome: pass
  says: [allows it]

- name: the next bundle needs the move
  packages: {widgets: [{}, {csv: {spec: {minKubeVersion: 1.33.0}}}]}
  objects: [*runs418]
  toOpenShift: '4.20'
  route: [2.0.0 accepted]
  outcome: pass
  says: [Take widgets.v2.0.0 only after the move, "rejected: the CSV's minKubeVersion"]

- name: the next bundle would hold the cluster back
  packages: {widgets: [{}, {properties: [{type: olm.maxOpenShiftVersion, value: '4.18'}]}]}
  objects: [*runs418]
  toOpenShift: '4.20'
  route: [2.0.0 accepted]
  outcome: pass
  says: [Do not take widgets.v2.0.0 before the move, '"installPlanApproval":"Manual"']

- name: OLM takes such a bundle by itself
  packages: &barsLater {widgets: [{}, {properties: [{type: olm.maxOpenShiftVersion, value: '4.18'}]}]}
  objects: [*runs418]
  toOpenShift: '4.20'
  sameToday: true
  route: [2.0.0 accepted]
  outcome: fail
  says: [blocks it, by itself to widgets.v2.0.0, 'the catalogs of OpenShift 4.19, through which']

- name: OLM is stopped short of such a bundle
  packages: {widgets: [{}, {selector: {app: other}}, &bars {selector: {app: other}, properties: [{type: olm.maxOpenShiftVersion, value: '4.18'}]}]}
  objects: [*runs418]
  toOpenShift: '4.19'
  sameToday: true
  route: [2.0.0 rejected, 3.0.0 accepted]
  rules: [deployment-selector-changed]
  outcome: fail
  hides: [by itself to]

- name: OLM runs past the one bundle that allows the move
  packages: {widgets: [*bars, {selector: {app: other}}, *bars]}
  objects: [*runs418]
  toOpenShift: '4.19'
  sameToday: true
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: fail
  says: [upgrade to 2.0.0 first, by itself to widgets.v3.0.0]

- name: such a bundle waits for approval
  packages: *barsLater
  operators: [{spec: {installPlanApproval: Manual}}]
  objects: [*runs418]
  toOpenShift: '4.19'
  sameToday: true
  route: [2.0.0 accepted]
  outcome: pass
  says: [allows it]
  hides: [through which]

- name: a neighbour's upgrade fails in the same InstallPlan
  packages: {widgets: [{}, {}], gadgets: [{}, {objects: [{apiVersion: batch/v1, kind: CronJob, metadata: {name: sweep}}]}]}
  operators: [{}, {package: gadgets}]
  route: [2.0.0 conditional]
  rules: [shared-install-plan]
  outcome: fail
  says: ['Held up by another operator - widgets: in operators, OLM puts it into one InstallPlan']

- name: a neighbour needs the install mode that is dropped
  packages: {widgets: [{modes: [OwnNamespace, AllNamespaces]}, {modes: [OwnNamespace]}], gadgets: [{}]}
  operators: [{}, {package: gadgets}]
  route: [2.0.0 rejected]
  rules: [install-mode-dropped]
  outcome: fail
  hides: [patch operatorgroup]

- name: the operator asks to wait
  packages: {widgets: [{}, {}]}
  objects:
    - apiVersion: operators.coreos.com/v2
      kind: OperatorCondition
      metadata: {namespace: operators, name: widgets.v1.0.0}
      spec: {conditions: [{type: Upgradeable, status: 'False', message: a migration is running}]}
  route: [2.0.0 rejected]
  rules: [operator-not-upgradeable]
  outcome: fail
  says: [its OperatorCondition operators/widgets.v1.0.0 says why]
  hides: [a migration is running]

- name: the source is named for another catalog
  packages: {widgets: [{}, {}]}
  operators: [{spec: {source: private}}]
  status: not-checked
  outcome: incomplete

- name: every entry has an open range
  packages: {widgets: [{}, &open {skipRange: '>=0.0.1'}, *open]}
  route: [3.0.0 accepted]
  outcome: pass

- name: only an older entry has an open range
  packages: {widgets: [{}, *open, {}]}
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: fail
  says: ['round in a circle, from widgets.v3.0.0 back to widgets.v2.0.0']

- name: the head runs, and an older entry has an open range
  packages: {widgets: [{}, *open, {}]}
  operators: [{release: 2}]
  status: no-upgrade
  outcome: fail
  says: ['round in a circle, from widgets.v3.0.0 back to widgets.v2.0.0']

- name: open ranges, and a head that requires what nothing provides
  packages: {widgets: [*open, *open, {<<: *open, properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: 1.0.0}}]}]}
  operators: [{release: 1}]
  route: [3.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail
