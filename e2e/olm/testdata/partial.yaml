# The second release adds a field, and changes a roleRef.
- fields: {size: {type: integer}}
  objects: [{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: readers}, roleRef: {kind: ClusterRole, name: view}}]
- fields: {size: {type: integer}, tint: {type: string}}
  objects: [{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: readers}, roleRef: {kind: ClusterRole, name: edit}}]
