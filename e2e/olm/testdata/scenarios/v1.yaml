# What OLM v1 refuses of a bundle, in its own words, and near misses. Classic OLM does not take part.
- name: a dependency in the catalog
  packages: {widgets: [{}, {properties: [{type: olm.package.required, value: {packageName: gadgets, versionRange: '>=1.0.0'}}]}], gadgets: [{}]}
  v1: rejected

- name: a dependency only in the bundle's metadata
  packages:
    widgets: [{}, {files: {metadata/dependencies.yaml: 'dependencies: [{type: olm.package, value: {packageName: gadgets, version: ">=1.0.0"}}]'}}]
  v1: accepted

- name: an API service
  packages:
    widgets: [{}, {csv: {spec: {apiservicedefinitions: {owned: [{name: levers, group: levers.example.com, version: v1, kind: Lever, deploymentName: operator}]}}}}]
  v1: rejected

- name: a conversion webhook for a CRD that the CSV does not own
  packages:
    widgets:
      - {}
      - csv: {spec: {webhookdefinitions: [{type: ConversionWebhook, generateName: convert.example.com, deploymentName: operator, containerPort: 443, admissionReviewVersions: [v1], sideEffects: None, conversionCRDs: [gadgets.example.com]}]}}
  v1: rejected

- name: two conversion webhooks for one CRD
  packages:
    widgets:
      - {}
      - csv:
          spec:
            webhookdefinitions:
              - {type: ConversionWebhook, generateName: one.example.com, deploymentName: operator, containerPort: 443, admissionReviewVersions: [v1], sideEffects: None, conversionCRDs: [widgets.example.com]}
              - {type: ConversionWebhook, generateName: two.example.com, deploymentName: operator, containerPort: 443, admissionReviewVersions: [v1], sideEffects: None, conversionCRDs: [widgets.example.com]}
  v1: rejected

- name: a subfolder
  packages: {widgets: [{}, {files: {manifests/more/settings.yaml: '{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}'}}]}
  v1: rejected

- name: a document with no kind
  packages: {widgets: [{}, {files: {manifests/notes.yaml: 'note: none'}}]}
  v1: rejected

- name: no package name
  packages: {widgets: [{}, {files: {metadata/annotations.yaml: 'annotations: {}'}}]}
  v1: rejected

- name: a ConsolePlugin
  packages:
    widgets:
      - {objects: [{apiVersion: console.openshift.io/v1, kind: ConsoleLink, metadata: {name: widgets}}]}
      - {objects: [{apiVersion: console.openshift.io/v1, kind: ConsolePlugin, metadata: {name: widgets}}]}
  v1: accepted

- name: text in braces
  packages: {widgets: [{}, {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: alerts}, data: {text: '{{ $labels.pod }} is down'}}]}]}
  v1: accepted

- name: a release that just fits one Secret
  packages: {widgets: [{}, {ballast: [500000]}]}
  v1: accepted
