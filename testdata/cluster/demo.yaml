# A cluster that runs widgets of the demo catalog, cut down to the fields that are read.
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {namespace: operators, name: widgets}
spec: {name: widgets, channel: stable, source: demo, sourceNamespace: olm, installPlanApproval: Manual}
status: {installedCSV: widgets.v1.2.0, currentCSV: widgets.v1.3.0}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {namespace: operators, name: widgets.v1.2.0}
spec:
  version: 1.2.0
  installModes: [{type: AllNamespaces, supported: true}]
  install:
    strategy: deployment
    spec: {deployments: [{name: widgets, spec: {selector: {matchLabels: {app: widgets}}}}]}
  customresourcedefinitions: {owned: [{name: widgets.example.com, kind: Widget, version: v1}]}
status: {phase: Succeeded}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {namespace: operators, name: global}
status: {namespaces: [""]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {namespace: olm, name: demo}
spec: {image: registry.invalid/demo:v4.18}
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
status: {desired: {version: 4.18.7}}
---
apiVersion: example.com/v1
kind: Widget
metadata: {namespace: shop, name: checkout}
spec: {size: 3, mode: legacy}
---
apiVersion: example.com/v1
kind: Widget
metadata: {namespace: shop, name: search}
spec: {size: 2, mode: fast}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size]
              properties:
                size:
                  description: How many replicas to run.
                  type: integer
                  minimum: 1
                mode:
                  description: How writes are acknowledged.
                  type: string
                  enum: [fast, safe, legacy]
                quotas:
                  type: object
                  additionalProperties:
                    description: Requests per secnod.
                    type: integer
                ports:
                  type: array
                  items:
                    type: object
                    properties:
                      number:
                        type: integer
                      networkId:
                        description: The network that the port joins.
                        type: string
status: {storedVersions: [v1]}
