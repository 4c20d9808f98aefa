- name: the installing account lacks a right
  packages: &growing
    widgets:
      - {}
      - &reader {csv: {spec: {install: {spec: {clusterPermissions: [{rules: [{apiGroups: [example.com], resources: ['*'], verbs: [get]}, &nodes {apiGroups: [''], resources: [nodes], verbs: [list]}]}]}}}}}
      - *reader
  operators: &extension [{olm: v1}]
  objects:
    - &openShift {apiVersion: config.openshift.io/v1, kind: ClusterVersion, metadata: {name: version}, status: {desired: {version: 4.20.1}}}
    - &role
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: installer}
      rules:
        - &manages {apiGroups: [apps, apiextensions.k8s.io, rbac.authorization.k8s.io, example.com], resources: ['*'], verbs: [create, delete, get, list, patch, update, watch]}
    - &binding
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: installer}
      roleRef: {kind: ClusterRole, name: installer}
      subjects: [{kind: ServiceAccount, namespace: operators, name: installer}, {kind: User, name: alice}]
  route: [2.0.0 rejected, 3.0.0 accepted]
  rules: [installer-lacks-rights]
  outcome: fail
  says: [the installing account operators/installer lacks rights for nodes, '"rules":[{"apiGroups":[""],"resources":["nodes"],"verbs":["list"]}]', kubectl apply -f -]
  hides: [Stay at]

- name: the account of a pinned extension lacks a right
  packages: *growing
  operators: [{olm: v1, spec: {source: {catalog: {version: 1.0.0}}}}]
  objects: [*openShift, *role, *binding]
  status: held
  outcome: pass
  says: ['Before widgets goes to 2.0.0, read and apply this:', 'subjects: [{kind: ServiceAccount, namespace: operators, name: installer}]']

- name: a group of the account holds the right
  packages: *growing
  operators: *extension
  objects:
    - *openShift
    - *role
    - *binding
    - &nodeRole {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: nodes}, rules: [*nodes]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: nodes}, roleRef: {kind: ClusterRole, name: nodes}, subjects: [{kind: Group, name: 'system:serviceaccounts:operators'}]}
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: pass

- name: a RoleBinding grants nothing in the whole cluster
  packages: *growing
  operators: *extension
  objects:
    - *openShift
    - *role
    - *binding
    - *nodeRole
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: operators, name: nodes}, roleRef: {kind: ClusterRole, name: nodes}, subjects: [{kind: ServiceAccount, name: installer}]}
  route: [2.0.0 rejected, 3.0.0 accepted]
  rules: [installer-lacks-rights]
  outcome: fail

- name: the account may escalate and bind
  packages: *growing
  operators: *extension
  objects:
    - *openShift
    - *binding
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: installer}, rules: [*manages, {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles], verbs: [bind, escalate]}]}
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: pass

- name: the account's roles were not seen
  packages: *growing
  operators: *extension
  objects: [*openShift]
  route: [2.0.0 conditional, 3.0.0 accepted]
  rules: [installer-lacks-rights]
  outcome: pass
  says: ['Not seen: the roles of its installing account', kubectl apply -f -]

- name: a dump lacks a role that is bound to the account
  packages: *growing
  operators: *extension
  objects: [*openShift, *nodeRole, *binding]
  route: [2.0.0 conditional, 3.0.0 accepted]
  rules: [installer-lacks-rights]
  outcome: pass
  says: [the dump lacks the ClusterRole installer]

- name: the newest OLM v1 needs no account
  packages: *growing
  operators: *extension
  objects: [*role, *binding]
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: pass

- name: an OLM v1 that fails for lack of rights is not the newest
  packages: *growing
  operators: [{olm: v1, retrying: 'failed to create resource: attempting to grant RBAC permissions not currently held'}]
  objects: [*role, *binding]
  status: stuck
  route: [2.0.0 rejected, 3.0.0 accepted]
  rules: [installer-lacks-rights]
  outcome: fail

- name: classic OLM needs no account
  packages: *growing
  objects: [*openShift]
  route: [2.0.0 accepted, 3.0.0 accepted]
  outcome: pass
