# Each release replaces the one before, unless entries says otherwise.
- name: one step at a time
  packages: {widgets: [{}, {}, {}]}
  route: [widgets.v1.0.0, widgets.v2.0.0, widgets.v3.0.0]

- name: the skipRange nearest the head
  packages: {widgets: [{}, {}, {skipRange: '<3.0.0'}, {skipRange: '>=2.0.0 <4.0.0'}]}
  route: [widgets.v1.0.0, widgets.v3.0.0, widgets.v4.0.0]

- name: nearest the head, and not the highest version
  packages: {widgets: [{}, {}, {}]}
  entries:
    - {name: widgets.v1.0.0}
    - {name: widgets.v3.0.0, replaces: widgets.v1.0.0}
    - {name: widgets.v2.0.0, replaces: widgets.v3.0.0, skipRange: '<2.0.0'}
  route: [widgets.v1.0.0, widgets.v2.0.0]

- name: never a skipped entry
  packages: {widgets: [{}, {}, {}, {}]}
  entries:
    - {name: widgets.v1.0.0}
    - {name: widgets.v2.0.0, replaces: widgets.v1.0.0}
    - {name: widgets.v3.0.0, replaces: widgets.v2.0.0, skipRange: '<3.0.0'}
    - {name: widgets.v4.0.0, replaces: widgets.v2.0.0, skips: [widgets.v3.0.0]}
  route: [widgets.v1.0.0, widgets.v2.0.0, widgets.v4.0.0]

- name: an entry that skips the installed bundle
  packages: {widgets: [{}, {}, {skips: [0]}]}
  route: [widgets.v1.0.0, widgets.v3.0.0]

- name: a deprecated bundle like any other
  packages: {widgets: [{}, {}, {skipRange: '<3.0.0'}]}
  deprecated: widgets.v3.0.0
  route: [widgets.v1.0.0, widgets.v3.0.0]

- name: never a bundle with the olm.deprecated property
  packages: {widgets: [{}, {}, {skipRange: '<3.0.0', properties: [{type: olm.deprecated, value: {}}]}]}
  route: [widgets.v1.0.0, widgets.v2.0.0]

- name: the next successor, if nothing provides an API
  packages:
    widgets:
      - {}
      - {}
      - {skipRange: '<3.0.0', properties: &gadget [{type: olm.gvk.required, value: {group: example.com, version: v1, kind: Gadget}}]}
  route: [widgets.v1.0.0, widgets.v2.0.0]

- name: the first successor, if a package provides the API
  packages:
    widgets: [{}, {}, {skipRange: '<3.0.0', properties: *gadget}]
    gadgets: [{}]
  route: [widgets.v1.0.0, widgets.v3.0.0]

- name: the next successor, if no release is in a range, and on from there
  packages:
    widgets:
      - {}
      - {}
      - {skipRange: '<3.0.0', properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=2.0.0'}}]}
      - {skipRange: '>=2.0.0 <4.0.0'}
    gadgets: [{}]
  route: [widgets.v1.0.0, widgets.v2.0.0, widgets.v4.0.0]

- name: the next successor, if the provider's own requirement is not met
  packages:
    widgets: [{}, {}, {skipRange: '<3.0.0', properties: *gadget}]
    gadgets: [{properties: [{type: olm.package.required, value: {packageName: levers, versionRange: '>=1.0.0'}}]}]
  route: [widgets.v1.0.0, widgets.v2.0.0]

- name: not away from a head whose open range covers itself
  packages: {widgets: [{}, &open {skipRange: '>=0.0.1'}, *open]}
  route: [widgets.v1.0.0, widgets.v3.0.0]
