# What other operators, installed or required, do to the upgrade of widgets.

- name: a provider upgrades along its channel
  packages:
    widgets: &needsLater [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=2.0.0'}}]}]
    gadgets: [{}, {}]
  operators: &both [{}, {package: gadgets}]
  route: [2.0.0 accepted]
  outcome: pass

- name: the provider's upgrade is in another channel
  packages: {widgets: *needsLater, gadgets: [{}, {channel: fast}]}
  operators: *both
  route: [2.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail
  hides: [block each other]

- name: two upgrades that each need the other's next but one
  packages:
    widgets: [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=3.0.0'}}]}, {}]
    gadgets: [{}, {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: '>=3.0.0'}}]}, {}]
  operators: *both
  route: [2.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail
  says: ['The upgrade of gadgets to 2.0.0 needs another version of widgets in turn']

- name: the provider's catalog was not given
  packages: {widgets: *needsLater, gadgets: [{}, {}]}
  operators: &gadgetsFromElsewhere [{}, {package: gadgets, spec: {source: private}}]
  route: [2.0.0 conditional]
  rules: [dependency-unmet]
  outcome: incomplete

- name: a dependent's upgrade is in another channel
  packages:
    widgets: [{}, {}]
    gadgets: [&needsFirst {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: '<2.0.0'}}]}, {channel: fast}]
  operators: *both
  route: [2.0.0 rejected]
  rules: [dependency-dropped]
  outcome: fail

- name: a dependent's catalog was not given
  packages: {widgets: [{}, {}], gadgets: [*needsFirst]}
  operators: *gadgetsFromElsewhere
  route: [2.0.0 conditional]
  rules: [dependency-dropped]
  outcome: incomplete

- name: the provider is stopped on its way
  packages:
    widgets: [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=3.0.0'}}]}]
    gadgets: [{}, {}, {selector: {app: other}}]
  operators: *both
  route: [2.0.0 conditional]
  rules: [depends-on-other-upgrade, shared-install-plan]
  outcome: fail
  says: [whose step to gadgets.v3.0.0 is rejected]

- name: a neighbour's upgrade would hold it back
  packages: {widgets: [{}, {}], gadgets: [{}, *needsFirst]}
  operators: *both
  route: [2.0.0 conditional]
  rules: [depends-on-other-upgrade]
  outcome: pass
  says: [first upgrades gadgets to gadgets.v2.0.0, first upgrades widgets to widgets.v2.0.0]

- name: two operators go in step
  packages:
    widgets: [{}, {}, {}]
    gadgets:
      - {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: 1.0.0}}]}
      - {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: 2.0.0}}]}
      - {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: 3.0.0}}]}
  operators: *both
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: pass
  hides: [first upgrades]

- name: two upgrades add one CRD
  packages: &addSprockets {widgets: [{}, {alsoOwns: [sprockets]}], gadgets: [{}, {alsoOwns: [sprockets]}]}
  operators: *both
  route: [2.0.0 conditional]
  rules: [depends-on-other-upgrade]
  outcome: pass

- name: two extensions add one CRD
  packages: *addSprockets
  operators: [{olm: v1}, {package: gadgets, olm: v1, namespace: other}]
  route: [2.0.0 conditional]
  rules: [depends-on-other-upgrade]
  outcome: pass

- name: two upgrades add one CRD, and serve different namespaces
  packages:
    widgets: [&own {modes: [OwnNamespace]}, &ownWithSprockets {modes: [OwnNamespace], alsoOwns: [sprockets]}]
    gadgets: [*own, *ownWithSprockets]
  operators: [{watched: [operators]}, {package: gadgets, namespace: other, watched: [other]}]
  route: [2.0.0 accepted]
  outcome: pass

- name: a neighbour would store a version that the upgrade lacks
  packages:
    widgets: [*own, {modes: [OwnNamespace], alsoOwns: [gadgets]}]
    gadgets: [*own, {modes: [OwnNamespace], versions: [{name: v1}, {name: v2, storage: true}]}]
  operators: [{watched: [operators]}, {package: gadgets, namespace: another, watched: [another]}]
  route: [2.0.0 conditional]
  rules: [depends-on-other-upgrade]
  outcome: pass
  says: [becomes a stored one if gadgets in another first upgrades]
  plan: [widgets.v2.0.0, gadgets.v2.0.0]

- name: an operator elsewhere needs the version that goes
  packages:
    widgets:
      - {versions: [{name: v1}, {name: v2, storage: true}]}
      - {name: v2}
    gadgets: [{csv: {spec: {customresourcedefinitions: {required: [{name: widgets.example.com, version: v1, kind: Widget}]}}}}]
  operators: [{}, {package: gadgets, namespace: other}]
  route: [2.0.0 accepted]
  rules: [served-version-removed, version-in-use]
  outcome: pass
  says: [gadgets.v1.0.0 in other needs it]

- name: a neighbour's channel is gone
  packages: {widgets: [{}, {}], gadgets: [{}]}
  operators: [{}, {package: gadgets, spec: {channel: beta}}]
  route: [2.0.0 conditional]
  rules: [shared-install-plan]
  outcome: fail
  says: [cannot resolve the Subscription to gadgets]

- name: a dependency is installed at the head of its default channel
  packages: {widgets: *needsLater, gadgets: [{}, &unfit {modes: [OwnNamespace]}, {}, {modes: [OwnNamespace], channel: fast}]}
  route: [2.0.0 accepted]
  outcome: pass
  says: [installs gadgets.v3.0.0]

- name: a dependency does not fit the OperatorGroup
  packages: {widgets: *needsLater, gadgets: [{}, *unfit]}
  route: [2.0.0 rejected]
  rules: [dependency-installed]
  outcome: fail
  says: [OLM installs gadgets.v2.0.0 too]

- name: a dependency's dependency does not fit
  packages:
    widgets: *needsLater
    gadgets: [{}, {properties: [{type: olm.package.required, value: {packageName: sprockets, versionRange: '>=1.0.0'}}]}]
    sprockets: [*unfit]
  route: [2.0.0 rejected]
  rules: [dependency-installed]
  outcome: fail
  says: [OLM installs sprockets.v1.0.0 too]

- name: a dependency runs in another namespace already
  packages: {widgets: *needsLater, gadgets: [{}, {}]}
  operators: [{}, {package: gadgets, release: 1, namespace: other}]
  route: [2.0.0 rejected]
  rules: [dependency-installed]
  outcome: fail
  says: [serves the same namespaces]

- name: a dependency may come from a catalog that was not given
  packages: {widgets: *needsLater, gadgets: [{}, *unfit]}
  objects: [{apiVersion: operators.coreos.com/v1alpha1, kind: CatalogSource, metadata: {namespace: olm, name: private}}]
  route: [2.0.0 unknown]
  rules: [dependency-installed, not-seen]
  outcome: incomplete
  says: [OLM may install gadgets.v2.0.0 too]

- name: a dependency cannot be read
  packages: {widgets: *needsLater, gadgets: [{}, {files: {manifests/bad.yaml: '{'}}]}
  route: [2.0.0 unknown]
  outcome: incomplete
  says: [a dependency that could not be checked]

- name: a dependency provides what a neighbour does
  packages: {widgets: *needsLater, gadgets: [{}, {alsoOwns: [sprockets]}], sprockets: [{}]}
  operators: &withSprockets [{}, {package: sprockets}]
  route: [2.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail

- name: an older bundle of that dependency fits
  packages: {widgets: *needsLater, gadgets: [{}, {}, {alsoOwns: [sprockets]}], sprockets: [{}]}
  operators: *withSprockets
  route: [2.0.0 accepted]
  outcome: pass
  says: [installs gadgets.v2.0.0]

- name: a dependency needs a neighbour to leave its channel
  packages:
    widgets: *needsLater
    gadgets: [{}, {properties: [{type: olm.package.required, value: {packageName: sprockets, versionRange: '>=2.0.0'}}]}]
    sprockets: [{}, {channel: fast}]
  operators: *withSprockets
  route: [2.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail

- name: a later step needs that dependency to upgrade
  packages:
    widgets:
      - {}
      - &pinsFirst {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: 1.0.0}}]}
      - &pinsSecond {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: 2.0.0}}]}
    gadgets: [{}, {selector: {app: other}}]
  route: [2.0.0 accepted, 3.0.0 rejected]
  rules: [dependency-installed]
  outcome: fail
  says: [selector]

- name: a later step needs that dependency to go back
  packages: {widgets: [{}, *pinsSecond, *pinsFirst], gadgets: [{}, {}]}
  route: [2.0.0 accepted, 3.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail
  says: [gadgets is at 2.0.0 by then]

- name: a dependency is installed for a neighbour
  packages:
    widgets: [{alsoOwns: [gadgets]}, {}]
    gadgets: [*unfit]
    sprockets: [{csv: {spec: {customresourcedefinitions: {required: [{name: gadgets.example.com, version: v1, kind: Gadget}]}}}}]
  operators: *withSprockets
  route: [2.0.0 rejected]
  rules: [crd-removed, dependency-installed]
  outcome: fail

- name: the provider's upgrade cannot be read
  packages: {widgets: *needsLater, gadgets: [{}, {files: {manifests/bad.yaml: '{'}}]}
  operators: *both
  route: [2.0.0 conditional]
  rules: [depends-on-other-upgrade, shared-install-plan]
  outcome: incomplete

- name: the provider is stuck
  packages: {widgets: *needsLater, gadgets: [{}, {}]}
  operators: [{}, {package: gadgets, failed: true}]
  route: [2.0.0 conditional]
  rules: [depends-on-other-upgrade, shared-install-plan]
  outcome: fail

- name: a dependent goes in step, and its last release pins the provider
  packages:
    widgets: [{}, {}, {}]
    gadgets:
      - {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: 1.0.0}}]}
      - {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: 2.0.0}}]}
  operators: *both
  route: [2.0.0 accepted, 3.0.0 rejected]
  rules: [dependency-dropped]
  outcome: fail
  says: ['gadgets.v2.0.0, which runs in the namespace by then', Switch gadgets to a channel with a version that accepts widgets]

- name: a neighbour's upgrade would hold it back, and cannot be read
  packages: {widgets: [{}, {}], gadgets: [{}, {<<: *needsFirst, files: {manifests/bad.yaml: '{'}}]}
  operators: *both
  route: [2.0.0 conditional]
  rules: [depends-on-other-upgrade]
  outcome: incomplete

- name: a neighbour hands its CRD over
  packages: {widgets: [{}, {alsoOwns: [gadgets]}], gadgets: [{}, {noCRD: true}]}
  operators: *both
  route: [2.0.0 accepted]
  outcome: pass
  says: [needs gadgets.v2.0.0]

- name: a dependency clashes with its own
  packages:
    widgets: *needsLater
    gadgets: [{}, {properties: [{type: olm.package.required, value: {packageName: sprockets, versionRange: '>=1.0.0'}}]}]
    sprockets: [{alsoOwns: [gadgets]}]
  route: [2.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail

- name: a later step needs that dependency to leave its channel
  packages: {widgets: [{}, *pinsFirst, *pinsSecond], gadgets: [{}, {channel: fast}]}
  route: [2.0.0 accepted, 3.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail

- name: a neighbour brings another version of that dependency
  packages: {widgets: [{}, *pinsFirst], sprockets: [{}, *pinsSecond], gadgets: [{}, {}]}
  operators: *withSprockets
  route: [2.0.0 conditional]
  rules: [depends-on-other-upgrade]
  outcome: pass
  says: [first upgrades sprockets to sprockets.v2.0.0]

- name: a later step takes over that dependency's CRD
  packages: {widgets: [{}, *pinsFirst, {alsoOwns: [gadgets]}], gadgets: [{}]}
  route: [2.0.0 accepted, 3.0.0 rejected]
  rules: [crd-taken-over]
  outcome: fail

- name: a dependency is required by API and by range
  packages:
    widgets:
      - {}
      - &needsBoth
        properties:
          - {type: olm.gvk.required, value: {group: example.com, version: v1, kind: Gadget}}
          - {type: olm.package.required, value: {packageName: gadgets, versionRange: '<2.0.0'}}
    gadgets: [*unfit, {}]
  route: [2.0.0 rejected]
  rules: [dependency-installed]
  outcome: fail
  says: [OLM installs gadgets.v1.0.0 too]

- name: two requirements take different bundles of one package
  packages: {widgets: [{}, *needsBoth], gadgets: [{noCRD: true}, {}]}
  route: [2.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail
  says: [fits its other dependencies]

- name: one dependency pins the other below its head
  packages:
    widgets:
      - {}
      - properties:
          - {type: olm.package.required, value: {packageName: gadgets, versionRange: '>=1.0.0'}}
          - {type: olm.package.required, value: {packageName: sprockets, versionRange: '>=1.0.0'}}
    sprockets: [{properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: 1.0.0}}]}]
    gadgets: [{}, *unfit]
  route: [2.0.0 accepted]
  outcome: pass
  says: [installs gadgets.v1.0.0 and sprockets.v1.0.0]

- name: a dependency holds back a later step
  packages: {widgets: [{}, *pinsFirst, *pinsFirst], gadgets: [{properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: '<3.0.0'}}]}]}
  route: [2.0.0 accepted, 3.0.0 rejected]
  rules: [dependency-dropped]
  outcome: fail
  says: ['gadgets.v1.0.0, which runs in the namespace by then, requires']

- name: the provider's upgrade is skipped
  packages: {widgets: [{}, *pinsSecond], gadgets: &secondSkipped [{}, {}, {skips: [0, 1]}]}
  operators: *both
  route: [2.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail

- name: the only bundle of a dependency that fits is skipped
  packages: {widgets: [{}, *pinsSecond], gadgets: *secondSkipped}
  route: [2.0.0 rejected]
  rules: [dependency-unmet]
  outcome: fail

- name: a dependency owns a neighbour's CRD at another version
  packages:
    widgets: [{}, *pinsFirst]
    gadgets: [{properties: [{type: olm.gvk, value: {group: example.com, version: v2, kind: Sprocket}}]}]
    sprockets: [{}]
  operators: *withSprockets
  route: [2.0.0 rejected]
  rules: [dependency-installed]
  outcome: fail
  says: [which the installed sprockets.v1.0.0 provides]

- name: a neighbour might hand its CRD over, and its catalog was not given
  packages: {widgets: [{}, {alsoOwns: [gadgets]}], gadgets: [{}, {noCRD: true}]}
  operators: *gadgetsFromElsewhere
  route: [2.0.0 conditional]
  rules: [crd-taken-over]
  outcome: incomplete

- name: a neighbour never gets to the step that brings another version
  packages:
    widgets: [{}, *pinsFirst]
    sprockets: [{}, {}, &moved {selector: {app: other}}, {<<: [*moved, *pinsSecond]}]
    gadgets: [{}, {}]
  operators: *withSprockets
  route: [2.0.0 accepted]
  outcome: fail
