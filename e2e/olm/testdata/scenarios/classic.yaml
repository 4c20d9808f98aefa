- name: a key in another letter case
  packages:
    widgets:
      - {}
      - manifest:
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: widgets.example.com}
          spec:
            group: example.com
            scope: Namespaced
            names: {plural: widgets, kind: Widget}
            versions:
              - name: v1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}
                additionalPrinterColumns: [{name: Age, type: date, JSONPath: .metadata.creationTimestamp}]
  classic: accepted
  v1: rejected

- name: a bound in another letter case
  packages:
    widgets:
      - {fields: {label: {type: string}}}
      - manifest:
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: widgets.example.com}
          spec:
            group: example.com
            scope: Namespaced
            names: {plural: widgets, kind: Widget}
            versions:
              - name: v1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {label: {type: string, maxlength: 3}}}}}}
  classic: conditional

- name: a version that only a pruned bundle stored
  packages:
    widgets:
      - {name: v1alpha1}
      - &listsAlpha {versions: [{name: v1alpha1, unserved: true}, {name: v1, storage: true}]}
      - {name: v1}
  pruned: [widgets.v1.0.0]
  classic: conditional
  v1: conditional

- name: a version that no bundle ever stored
  packages: {widgets: [*listsAlpha, {name: v1}]}
  classic: accepted
  v1: accepted

- name: a bound that the old enum already keeps
  packages:
    widgets:
      - {fields: {size: {type: integer, enum: [1, 2]}}}
      - {fields: {size: {type: integer, enum: [1, 2], maximum: 2}}}
  resources: [{apiVersion: example.com/v1, kind: Widget, metadata: {name: largest}, spec: {size: 2}}]
  classic: accepted

- name: a field that every object lacks
  packages:
    widgets:
      - {}
      - {required: [size], fields: {size: {type: integer, default: 1}}}
  resources: [{apiVersion: example.com/v1, kind: Widget, metadata: {name: plain}, spec: {}}]
  classic: conditional
  likely: true

- name: a value that the old bundle's own example has
  packages:
    widgets:
      - fields: {mode: {type: string}}
        csv: {metadata: {annotations: {alm-examples: '[{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "sample"}, "spec": {"mode": "fast"}}]'}}}
      - fields: {mode: {type: string, enum: [safe]}}
  classic: conditional
  likely: true

- name: a witness in the status subresource
  packages:
    widgets:
      - subresources: {status: {}}
        schema: {openAPIV3Schema: {type: object, properties: {status: {type: object, properties: {phase: {type: string, enum: [Ready, Lost]}}}}}}
      - subresources: {status: {}}
        schema: {openAPIV3Schema: {type: object, properties: {status: {type: object, properties: {phase: {type: string, enum: [Ready]}}}}}}
  classic: conditional

- name: two served versions disagree
  packages:
    widgets:
      - &disagreeing
        versions:
          - {name: v1, storage: true, fields: {mode: {type: string, enum: [fast, safe]}}}
          - {name: v2, fields: {mode: {type: string, enum: [safe]}}}
      - *disagreeing
  resources: [{apiVersion: example.com/v1, kind: Widget, metadata: {name: quick}, spec: {mode: fast}}]
  rule: served-versions-disagree
  classic: conditional
