# Each cluster fails its audit for one cause, which a failed request could hide.
- name: an object fails the new schema
  packages: {widgets: [&sized {fields: {size: {type: integer}}}, {fields: {size: {type: integer, maximum: 10}}}]}
  objects: [&large {apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: m-large}, spec: {size: 50}}]

- name: an object fails a schema that does not change
  packages: {widgets: [&bounded {fields: {size: {type: integer, maximum: 10}}}, *bounded]}
  objects: [*large]

- name: an object loses a value
  packages: {widgets: [*sized, {fields: {colour: {type: string}}}]}
  objects: [*large]

- name: OLM v1 deletes objects
  packages: {widgets: [*sized, {noCRD: true}]}
  operators: [{olm: v1}]
  objects: [*large]

- name: the operator asks to wait
  packages: {widgets: [{}, {}]}
  objects:
    - {apiVersion: operators.coreos.com/v2, kind: OperatorCondition, metadata: {namespace: operators, name: a.v1}}
    - apiVersion: operators.coreos.com/v2
      kind: OperatorCondition
      metadata: {namespace: operators, name: widgets.v1.0.0}
      spec: {conditions: [{type: Upgradeable, status: 'False'}]}

- name: a stored version is dropped
  packages: {widgets: [{versions: [{name: v1alpha1}, {name: v1, storage: true}]}, {name: v1}]}
  operators: [{stored: [v1alpha1, v1]}]

- name: the live CRD has a stored version that no bundle has
  packages: {widgets: [{}, {}]}
  operators: [{stored: [v1alpha1, v1]}]

- name: the install mode in use is dropped
  packages: {widgets: [{modes: [OwnNamespace, AllNamespaces]}, {modes: [AllNamespaces]}]}
  operators: [{watched: [operators]}]

- name: an operator at the head has two OperatorGroups
  packages: {widgets: [{}]}
  objects: [{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {namespace: operators, name: second}}]

- name: nothing provides a dependency
  packages: {widgets: [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: 1.0.0}}]}]}

- name: the release of OpenShift lacks a kind
  packages: {widgets: [{}, {objects: [{apiVersion: console.openshift.io/v1, kind: ConsolePlugin, metadata: {name: plugin}}]}]}
  apis: [console.openshift.io/v1]
  objects: [&runs418 {apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, status: {desired: {version: 4.18.7}}}]

- name: the only ClusterCatalog is unavailable
  packages: {widgets: [{}]}
  operators: [{olm: v1}]
  objects: [{apiVersion: olm.operatorframework.io/v1, kind: ClusterCatalog, metadata: {name: catalog}, spec: {availabilityMode: Unavailable}}]

- name: only the extension fails, beside a classic operator
  packages: {widgets: [{}, {modes: [OwnNamespace]}], gadgets: [{}, {}]}
  operators: [{olm: v1}, {package: gadgets}]
  objects: [&clusterCatalog {apiVersion: olm.operatorframework.io/v1, kind: ClusterCatalog, metadata: {name: catalog}}]

- name: only the classic operator fails, beside an extension
  packages: {widgets: [{}, {selector: {app: other}}], gadgets: [{}, {}]}
  operators: [{}, {olm: v1, package: gadgets}]
  objects: [*clusterCatalog]

- name: a neighbour that is filtered out holds it back
  flags: [--package, widgets]
  packages:
    widgets: [{}, {}, {}]
    gadgets:
      - {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: 1.0.0}}]}
      - {properties: [{type: olm.package.required, value: {packageName: widgets, versionRange: 2.0.0}}]}
  operators: [{}, {package: gadgets}]

- name: a bundle holds the cluster back
  flags: [--to-openshift, '4.19']
  packages: {widgets: [{properties: [{type: olm.maxOpenShiftVersion, value: '4.18'}]}]}
  objects: [*runs418]
