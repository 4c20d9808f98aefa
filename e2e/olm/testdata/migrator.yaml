# A user who can run a migration, but for the widget named first.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: migrator}
rules:
  - {apiGroups: [apiextensions.k8s.io], resources: ['*'], verbs: [get, patch]}
  - {apiGroups: [example.com], resources: [widgets], verbs: [get, list]}
  - {apiGroups: [example.com], resources: [widgets], resourceNames: [second], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: migrator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: migrator}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: migrator}]
