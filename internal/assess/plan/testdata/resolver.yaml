# What OLM's resolver makes of a whole namespace, and the order of the plan.

- name: two operators each wait for the other's last release
  packages:
    widgets: [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=3.0.0'}}]}, {}]
    gadgets: [{}, {}, {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: '>=3.0.0'}}]}]
  operators: &both [{}, {package: gadgets}]
  route: [2.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail
  plan: [gadgets.v2.0.0, Switch widgets to a channel or catalog in which OLM can upgrade it to >=3.0.0, 'widgets in operators cannot upgrade to 2.0.0: the new bundle requires the package gadgets at >=3.0.0']

- name: the end of a chain of three holds its start
  packages:
    widgets: &needsGadgets [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=2.0.0'}}]}]
    gadgets: &needsSprockets [{}, {properties: [{type: olm.package.required, value: {packageName: sprockets, versionRange: '>=2.0.0'}}]}]
    sprockets: [{}]
  operators: &three [{spec: {installPlanApproval: Manual}}, {package: gadgets}, {package: sprockets}]
  route: [2.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail
  says: [gadgets is at 1.0.0 by then]

- name: a chain of three goes in one InstallPlan, providers first
  packages: {widgets: *needsGadgets, gadgets: *needsSprockets, sprockets: [{}, {}]}
  operators: *three
  route: [2.0.0 accepted]
  outcome: pass
  plan: [sprockets.v2.0.0, gadgets.v2.0.0, widgets.v2.0.0]
  says: ['1. In operators: Approve the InstallPlan that upgrades sprockets to 2.0.0, gadgets to 2.0.0 and widgets to 2.0.0 together', 'accepted, needs gadgets.v2.0.0']

- name: an upgrade waits for the second of its provider
  packages:
    widgets: [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=3.0.0'}}]}]
    gadgets: [{}, {}, {}]
  operators: *both
  route: [2.0.0 accepted]
  outcome: pass
  plan: [gadgets.v2.0.0, gadgets.v3.0.0, widgets.v2.0.0]

- name: two upgrades exclude each other only for a while
  packages:
    widgets: [{}, {}, {}]
    gadgets: [{}, {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: '!=2.0.0'}}]}, {}]
  operators: *both
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: pass

- name: a CEL constraint holds it back
  packages:
    widgets: [&certified {properties: [{type: certified, value: true}]}, *certified, {}]
    gadgets: [{properties: [{type: olm.constraint, value: {cel: {rule: 'properties.exists(p, p.type == "certified")'}}}]}]
  operators: *both
  route: [2.0.0 accepted, 3.0.0 rejected]
  rules: [dependency-dropped]
  outcome: fail

- name: a Subscription with no channel follows every channel
  packages: {widgets: [{}, {channel: fast}]}
  operators: [{spec: {channel: ''}}]
  route: [2.0.0 accepted]
  outcome: pass

- name: an installed operator lacks what it requires
  packages: {widgets: [{}, {}], gadgets: [{properties: [{type: olm.package.required, value: {packageName: levers, versionRange: 1.0.0}}]}]}
  operators: *both
  route: [2.0.0 conditional]
  rules: [shared-install-plan]
  outcome: pass
  says: [gadgets.v1.0.0 requires the package levers]

- name: a dependency upgrades by itself once nothing pins it
  packages:
    widgets: [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: 1.0.0}}]}, {}]
    gadgets: [{}, {}, {selector: {app: other}}]
  route: [2.0.0 accepted, 3.0.0 conditional]
  rules: [dependency-installed]
  outcome: pass
  says: [OLM also installs gadgets.v3.0.0]

- name: a provider must upgrade before the move, for its dependent
  packages:
    widgets: [{}, {}, {}]
    gadgets:
      - {properties: [{type: olm.maxOpenShiftVersion, value: '4.18'}]}
      - {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: '>=2.0.0'}}]}
  operators: *both
  objects: [{apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, status: {desired: {version: 4.18.7}}}]
  toOpenShift: '4.19'
  sameToday: true
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: fail
  plan: [before-move widgets.v2.0.0, before-move gadgets.v2.0.0, move Upgrade the cluster, after-move widgets.v3.0.0]
