# Where a CRD has v1beta1 and v1, kubectl prefers v1, which lacks the field valve.
- name: one bad object
  releases:
    - versions:
        - &stores {name: v1beta1, storage: true, fields: &all {size: {type: integer}, valve: {type: string}}}
        - &prefers {name: v1, fields: {size: {type: integer}}}
    - versions: [*stores, {name: v1, fields: {size: {type: integer, maximum: 10}}}]
  mode: AllNamespaces
  resources:
    - &small {apiVersion: example.com/v1beta1, kind: Widget, metadata: {name: small}, spec: {size: 1, valve: left}}
    - {apiVersion: example.com/v1beta1, kind: Widget, metadata: {name: large}, spec: {size: 50, valve: right}}
  mended: [*small, {apiVersion: example.com/v1beta1, kind: Widget, metadata: {name: large}, spec: {size: 10, valve: right}}]
  rule: object-invalid
  stuck: InstallPlanFailed
  editor: sed -i '/ size:/s/50/10/'
  kinds: [Edit, ResumePlan]

- name: a stored version
  releases:
    - versions: [{name: v1alpha1, storage: true, fields: &more {<<: *all, tint: {type: string}}}]
    - versions: [{name: v1alpha1, fields: *more}, *stores, *prefers]
    - versions: [*stores, *prefers]
  mode: AllNamespaces
  resources:
    - {apiVersion: example.com/v1alpha1, kind: Widget, metadata: {name: first}, spec: {size: 1, valve: left}}
    - {apiVersion: example.com/v1alpha1, kind: Widget, metadata: {name: second}, spec: {size: 2, valve: right}}
  mended:
    - {apiVersion: example.com/v1beta1, kind: Widget, metadata: {name: first}, spec: {size: 1, valve: left}}
    - {apiVersion: example.com/v1beta1, kind: Widget, metadata: {name: second}, spec: {size: 2, valve: right}}
  rule: stored-version-removed
  stuck: InstallPlanFailed
  kinds: [Migrate, ResumePlan]

- name: a required field and a CSV that someone has deleted
  releases:
    - versions:
        - name: v1beta1
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: *all}, status: &status {type: object, properties: {serial: {type: string}}}}}}
        - *prefers
    - versions:
        - name: v1beta1
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, required: [site], properties: {<<: *all, site: {type: string}}}, status: *status}}}
        - *prefers
  mode: AllNamespaces
  resources: [{<<: *small, status: {serial: a1}}]
  mended: [{apiVersion: example.com/v1beta1, kind: Widget, metadata: {name: small}, spec: {size: 1, valve: left, site: north}, status: {serial: a1}}]
  rule: object-invalid
  stuck: InstallPlanFailed
  mishap: kubectl delete csv/widgets.v2.0.0 -n "$NS"
  editor: "sed -i 's/^spec:$/&\\n  site: north/'"
  kinds: [SaveAndDelete, PointBack, Restore]

# The plan updates the CRD and the first ConfigMap, and then fails on the second. No webhook answers here, so only one version is served.
- name: immutable data and a conversion webhook
  releases:
    - versions: &oneServed [{name: v1alpha1, unserved: true}, *stores]
      webhook: true
      csvWebhook: true
      objects:
        - &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: a-settings}, data: {colour: red}}
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: b-frozen}, immutable: true, data: {release: first}}
    - versions: *oneServed
      webhook: true
      csvWebhook: true
      objects: [*settings, {apiVersion: v1, kind: ConfigMap, metadata: {name: b-frozen}, immutable: true, data: {release: second}}]
  mode: AllNamespaces
  resources: [*small]
  rule: immutable-field-changed
  stuck: InstallPlanFailed
  kinds: [RecreateInPlan, ResumePlan]

- name: an install mode
  releases: [{versions: &both [*stores, *prefers], modes: [OwnNamespace, AllNamespaces]}, {versions: *both, modes: [AllNamespaces]}]
  mode: OwnNamespace
  resources: [*small]
  rule: install-mode-dropped
  stuck: InstallModeType not supported
  losesChannel: true
  kinds: [ServeNamespaces, ApproveManually]

- name: a selector
  releases: [{versions: *both}, {versions: *both, selector: {app: widgets, tier: control}}]
  mode: AllNamespaces
  resources: [*small]
  rule: deployment-selector-changed
  stuck: field is immutable
  kinds: [RecreateDeployment]
