- name: the CSV was edited by hand
  packages: &tuned
    widgets:
      - &shipped
        csv: {spec: {install: {spec: {deployments: [{name: operator, spec: {template: {spec: {containers: [{name: manager, args: [--quiet],
          env: [{name: LEVEL, value: info}, {name: MODE, value: fast}], ports: [{containerPort: 8080}], resources: {limits: {cpu: 1000m, memory: 128Mi}}}]}}}}]}}}}
      - *shipped
  operators:
    - edited:
        - &more {op: replace, path: /spec/install/spec/deployments/0/spec/template/spec/containers/0/resources/limits/memory, value: 1Gi}
        - &debug {op: replace, path: /spec/install/spec/deployments/0/spec/template/spec/containers/0/env/0/value, value: hunter2}
        - {op: remove, path: /spec/install/spec/deployments/0/spec/template/spec/containers/0/args}
        - {op: add, path: /spec/install/spec/clusterPermissions/0/rules/-, value: {apiGroups: [''], resources: [nodes], verbs: [get]}}
  route: [2.0.0 accepted]
  rules: [csv-edited-by-hand]
  outcome: pass
  says:
    - 'undoes that edit: args of container operator/manager, env LEVEL of container operator/manager, permissions, resources of container operator/manager ('
    - into spec.config.resources of the Subscription widgets
    - into spec.config.env of
    - A Subscription has no field for that
    - by a role and a binding of your own
  hides: [hunter2, MODE]

- name: what OLM and the API server write into a CSV is no edit
  packages: *tuned
  operators:
    - edited:
        - {op: add, path: /spec/install/spec/deployments/0/spec/template/spec/containers/0/ports/0/protocol, value: TCP}
        - {op: replace, path: /spec/install/spec/deployments/0/spec/template/spec/containers/0/resources/limits/cpu, value: 1}
        - {op: add, path: /spec/install/spec/deployments/0/spec/template/metadata/creationTimestamp, value: null}
        - {op: add, path: /spec/replaces, value: widgets.v0.9.0}
        - {op: add, path: /spec/cleanup, value: {enabled: false}}
        - {op: add, path: /metadata/annotations/olm.operatorGroup, value: group}
  route: [2.0.0 accepted]
  outcome: pass

- name: the Subscription keeps what was edited
  packages: *tuned
  operators: [{edited: [*more, *debug], spec: {config: {resources: {limits: {memory: 1Gi}}, env: [{name: LEVEL, value: debug}]}}}]
  route: [2.0.0 accepted]
  outcome: pass

- name: the next bundle has what was edited
  packages:
    widgets:
      - {}
      - csv: {spec: {install: {spec: {clusterPermissions: [{rules: [{apiGroups: ['*'], resources: ['*'], verbs: [get]}]}], deployments: [{name: operator, spec: {replicas: 2}}]}}}}
  operators:
    - edited:
        - {op: add, path: /spec/install/spec/deployments/0/spec/replicas, value: 2}
        - {op: add, path: /spec/install/spec/clusterPermissions/0/rules/-, value: {apiGroups: [''], resources: [nodes], verbs: [get]}}
  route: [2.0.0 accepted]
  outcome: pass

- name: a dump of an earlier release has no variable's value
  packages: *tuned
  operators: [{edited: [{op: remove, path: /spec/install/spec/deployments/0/spec/template/spec/containers/0/env/0/value}]}]
  route: [2.0.0 accepted]
  outcome: pass
