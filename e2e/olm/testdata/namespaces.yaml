- name: two operators deadlock
  packages:
    widgets: [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=3.0.0'}}]}, {}]
    gadgets: [{}, {}, {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: '>=3.0.0'}}]}]
  subscribed: [gadgets, widgets]
  ends: [gadgets.v2.0.0, widgets.v1.0.0]
  stalls: [gadgets.v3.0.0, widgets.v2.0.0]

- name: a chain of three stalls
  packages:
    widgets: [{}, {}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=2.0.0'}}]}]
    gadgets: [{}, {properties: [{type: olm.package.required, value: {packageName: sprockets, versionRange: '>=2.0.0'}}]}]
    sprockets: [{}, {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: '>=4.0.0'}}]}]
  subscribed: [sprockets, gadgets, widgets]
  ends: [sprockets.v1.0.0, gadgets.v1.0.0, widgets.v2.0.0]
  stalls: [gadgets.v2.0.0, sprockets.v2.0.0, widgets.v3.0.0]

- name: a CEL constraint holds an upgrade back
  packages:
    widgets: [&certified {properties: [{type: certified, value: true}]}, *certified, {}]
    gadgets: [{properties: [{type: olm.constraint, value: {cel: {rule: 'properties.exists(p, p.type == "certified")'}}}]}]
  subscribed: [widgets, gadgets]
  ends: [widgets.v2.0.0, gadgets.v1.0.0]
  stalls: [widgets.v3.0.0]

- name: a Subscription names no channel
  packages: {widgets: [{}, {}, {channel: fast}]}
  subscribed: [widgets]
  noChannel: true
  ends: [widgets.v3.0.0]

- name: three dependent operators reach their heads
  packages:
    widgets:
      - {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '<3.0.0'}}]}
      - properties:
          - {type: olm.package.required, value: {packageName: gadgets, versionRange: '>=3.0.0'}}
          - {type: olm.package.required, value: {packageName: levers, versionRange: '>=1.0.0'}}
    gadgets: [{}, {properties: [{type: olm.package.required, value: {packageName: sprockets, versionRange: '>=3.0.0'}}]}, {}]
    sprockets: [{}, {}, {}]
    levers: [{}]
  subscribed: [sprockets, gadgets, widgets]
  ends: [sprockets.v3.0.0, gadgets.v3.0.0, widgets.v2.0.0, levers.v1.0.0]

- name: an operator hands a CRD to another in one InstallPlan
  packages: {widgets: [{}, {alsoOwns: [gadgets]}], gadgets: [{}, {noCRD: true}]}
  subscribed: [gadgets, widgets]
  ends: [widgets.v2.0.0, gadgets.v2.0.0]
