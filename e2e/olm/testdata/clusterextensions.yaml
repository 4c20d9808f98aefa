# These stand in for OLM v1's own CRDs, and take any content.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterextensions.olm.operatorframework.io}
spec:
  group: olm.operatorframework.io
  scope: Cluster
  names: {plural: clusterextensions, kind: ClusterExtension}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clustercatalogs.olm.operatorframework.io}
spec:
  group: olm.operatorframework.io
  scope: Cluster
  names: {plural: clustercatalogs, kind: ClusterCatalog}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
