# Each release replaces the one before, unless entries says otherwise.
- name: one step at a time
  packages: {widgets: [{}, {}, {}]}
  route: [widgets.v1.0.0, widgets.v2.0.0, widgets.v3.0.0]

- name: the highest version, and not the one nearest the head
  packages: {widgets: [{}, {}, {}]}
  entries:
    - {name: widgets.v1.0.0}
    - {name: widgets.v3.0.0, replaces: widgets.v1.0.0}
    - {name: widgets.v2.0.0, replaces: widgets.v3.0.0, skipRange: '<2.0.0'}
  route: [widgets.v1.0.0, widgets.v3.0.0]

- name: a skipped entry like any other
  packages: {widgets: [{}, {}, {}, {}]}
  entries:
    - {name: widgets.v1.0.0}
    - {name: widgets.v2.0.0, replaces: widgets.v1.0.0}
    - {name: widgets.v3.0.0, replaces: widgets.v2.0.0, skipRange: '<3.0.0'}
    - {name: widgets.v4.0.0, replaces: widgets.v2.0.0, skips: [widgets.v3.0.0]}
  route: [widgets.v1.0.0, widgets.v3.0.0, widgets.v4.0.0]

- name: a deprecated bundle last, and not at all from one that is not deprecated
  packages: {widgets: [{}, {}, {skipRange: '<3.0.0'}]}
  deprecated: widgets.v3.0.0
  route: [widgets.v1.0.0, widgets.v2.0.0]

- name: a bundle with the olm.deprecated property like any other
  packages: {widgets: [{}, {}, {skipRange: '<3.0.0', properties: [{type: olm.deprecated, value: {}}]}]}
  route: [widgets.v1.0.0, widgets.v3.0.0]

- name: no other successor, if the highest has a dependency
  packages:
    widgets: [{}, {}, {skipRange: '<3.0.0', properties: [{type: olm.gvk.required, value: {group: example.com, version: v1, kind: Gadget}}]}]
    gadgets: [{}]
  route: [widgets.v1.0.0]

- name: no other successor, if the preflight rejects the highest
  packages: {widgets: [&sized {fields: {size: {type: integer}}}, *sized, {skipRange: '<3.0.0'}]}
  route: [widgets.v1.0.0]
