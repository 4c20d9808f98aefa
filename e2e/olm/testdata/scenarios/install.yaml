# Further causes of the install rules, and near misses. The fixtures have the usual cause of each.
- name: a PodMonitor
  packages:
    widgets:
      - {objects: [{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: metrics}}]}
      - {objects: [{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: metrics}}]}
  rule: unsupported-kind
  classic: rejected
  v1: rejected

- name: a List
  packages:
    widgets:
      - {}
      - {objects: [{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}]}]}
  rule: unsupported-kind
  classic: rejected
  v1: accepted

- name: an unsupported kind among the metadata
  packages: {widgets: [{}, {files: {metadata/job.json: '{"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "sweep"}}'}}]}
  rule: unsupported-kind
  classic: rejected
  v1: accepted

- name: an unsupported kind in a second document
  packages:
    widgets:
      - {}
      - files:
          manifests/two.yaml: |
            apiVersion: v1
            kind: ConfigMap
            metadata: {name: settings}
            ---
            apiVersion: batch/v1
            kind: CronJob
            metadata: {name: sweep}
  classic: accepted

- name: an API service with no Deployment
  packages:
    widgets:
      - {}
      - {csv: {spec: {apiservicedefinitions: {owned: [{name: levers, group: levers.example.com, version: v1, kind: Lever, deploymentName: absent}]}}}}
  rule: csv-invalid
  classic: rejected

- name: a conversion webhook that lists no CRD
  packages:
    widgets:
      - {}
      - csv: {spec: {webhookdefinitions: [{type: ConversionWebhook, generateName: convert.example.com, deploymentName: operator, containerPort: 443, admissionReviewVersions: [v1], sideEffects: None}]}}
  rule: webhook-definition-invalid
  classic: rejected
  v1: accepted

- name: an unserved version that a later entry hides
  packages:
    widgets:
      - {}
      - csv: {spec: {customresourcedefinitions: {owned: [{name: widgets.example.com, kind: Widget, version: v2}, {name: widgets.example.com, kind: Widget, version: v1}]}}}
  classic: accepted

- name: a native API that only some clusters have
  packages: {widgets: [{}, {csv: {spec: {nativeAPIs: [{group: route.openshift.io, version: v1, kind: Route}]}}}]}
  rule: optional-api-needed
  classic: conditional
  v1: accepted

- name: a PriorityClass comes back with another value
  packages:
    widgets:
      - {objects: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: widgets}, value: 1000}]}
      - {}
      - {objects: [{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: widgets}, value: 2000}]}
  rule: immutable-field-history
  classic: conditional
  v1: accepted

- name: a selector comes back after a rename
  packages: {widgets: [{}, {deployment: manager}, {selector: {app: widgets, tier: control}}]}
  classic: accepted
  v1: accepted
