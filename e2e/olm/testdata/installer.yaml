- name: nothing is added
  new: {}
  verdict: accepted

- name: a permission is added
  new: {csv: {spec: {install: {spec: {permissions: [{serviceAccountName: widgets, rules: [&nodes {apiGroups: [''], resources: [nodes], verbs: [list]}]}]}}}}}
  verdict: conditional
  refusal: attempting to grant RBAC permissions not currently held

- name: a permission is added, and the account lists roles by name
  new: {csv: {spec: {install: {spec: {clusterPermissions: [{rules: [*nodes, {nonResourceURLs: [/metrics], verbs: [get]}]}]}}}}}
  byName: true
  verdict: conditional
  refusal: cannot get resource

# Only cluster can tell: the generated names change with the name of the bundle.
- name: nothing is added, and the account lists roles by name
  new: {}
  byName: true
  verdict: accepted
  refusal: cannot get resource

- name: a CRD and other objects are added
  new:
    alsoOwns: [gadgets]
    deployment: manager
    objects:
      - {apiVersion: v1, kind: Service, metadata: {name: metrics}, spec: {ports: [{port: 8080}]}}
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}, rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader}, roleRef: {kind: Role, name: reader}, subjects: [{kind: ServiceAccount, name: widgets}]}
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: auth}, roleRef: {kind: ClusterRole, name: 'system:auth-delegator'}, subjects: [{kind: ServiceAccount, name: widgets}]}
    csv:
      spec:
        webhookdefinitions:
          - type: ValidatingAdmissionWebhook
            generateName: check.example.com
            deploymentName: manager
            admissionReviewVersions: [v1]
            sideEffects: None
            failurePolicy: Ignore
            containerPort: 443
            rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [gadgets], operations: [CREATE]}]
  verdict: conditional
  refusal: cannot get resource
