- name: one bad object
  releases: [{fields: {size: {type: integer}}}, {fields: {size: {type: integer, maximum: 10}}}]
  mode: AllNamespaces
  resources:
    - {apiVersion: example.com/v1, kind: Widget, metadata: {name: small}, spec: {size: 1}}
    - {apiVersion: example.com/v1, kind: Widget, metadata: {name: large}, spec: {size: 50}}
  rule: object-invalid
  stuck: InstallPlanFailed
  editor: sed -i '/size:/s/50/10/'

- name: a stored version
  releases: [{versions: [{name: v1alpha1}, {name: v1, storage: true}]}, {name: v1}]
  mode: AllNamespaces
  stored: v1alpha1
  resources: [{apiVersion: example.com/v1, kind: Widget, metadata: {name: plain}}]
  rule: stored-version-removed
  stuck: InstallPlanFailed

- name: an install mode
  releases: [{modes: [OwnNamespace, AllNamespaces]}, {modes: [AllNamespaces]}]
  mode: OwnNamespace
  rule: install-mode-dropped
  stuck: InstallModeType not supported

- name: a selector
  releases: [{}, {selector: {app: widgets, tier: control}}]
  mode: AllNamespaces
  rule: deployment-selector-changed
  stuck: field is immutable
