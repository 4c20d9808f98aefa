# What `catalog-audit cluster` reads. See docs/admins.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: catalog-audit
rules:
  - apiGroups: [operators.coreos.com]
    resources: [subscriptions, clusterserviceversions, operatorgroups, operatorconditions, catalogsources]
    verbs: [get, list]
  - apiGroups: [olm.operatorframework.io]
    resources: [clusterextensions, clustercatalogs]
    verbs: [get, list]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
  - apiGroups: [config.openshift.io]
    resources: [clusterversions]
    verbs: [get, list]
  # What the service accounts of ClusterExtensions may do. Without this, an upgrade that needs more rights stays conditional.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings, roles, rolebindings]
    verbs: [get, list]
  # Put your operators' own API groups in place of example.com. Without them, whatever
  # depends on their objects is unknown. Do not write "*", which takes in Secrets.
  - apiGroups: [example.com]
    resources: ["*"]
    verbs: [get, list]
