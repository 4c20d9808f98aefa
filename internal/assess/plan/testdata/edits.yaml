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
    - 1. Switch operators to manual approval
    - 'undoes that edit: args of container operator/manager, env LEVEL of container operator/manager, permissions, resources of container operator/manager ('
    - into spec.config.resources of the Subscription widgets
    - into spec.config.env of
    - No setting of a Subscription does that
    - by a role and a binding of your own
  hides: [nothing rejects it any more, hunter2, MODE]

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

- name: the Subscription adds what was added to a list, and the next bundle adds more
  packages:
    widgets:
      - {}
      - pod: {tolerations: [{key: control-plane, operator: Exists}], volumes: [{name: tmp, emptyDir: {medium: Memory}}]}
  operators:
    - edited:
        - {op: add, path: /spec/install/spec/deployments/0/spec/template/spec/tolerations, value: &infra [{key: infra, operator: Exists}]}
        - {op: add, path: /spec/install/spec/deployments/0/spec/template/spec/volumes, value: &ca [{name: ca, configMap: {name: ca}}]}
        - {op: add, path: /spec/install/spec/deployments/0/spec/template/spec/containers/0/envFrom, value: &proxy [{secretRef: {name: proxy}}]}
      spec: {config: {tolerations: *infra, volumes: *ca, envFrom: *proxy}}
  route: [2.0.0 accepted]
  outcome: pass

- name: a Subscription reaches no init container, and takes no variable out
  packages:
    widgets:
      - &prepared
        pod: {initContainers: [{name: prepare, image: prepare, resources: {limits: {memory: 128Mi}}}]}
        csv: {spec: {install: {spec: {deployments: [{name: operator, spec: {template: {spec: {containers: [{name: manager, env: [{name: LEVEL, value: info}]}]}}}}]}}}}
      - *prepared
  operators:
    - edited:
        - {op: replace, path: /spec/install/spec/deployments/0/spec/template/spec/initContainers/0/resources/limits/memory, value: 1Gi}
        - {op: remove, path: /spec/install/spec/deployments/0/spec/template/spec/containers/0/env}
      spec: {config: {resources: {limits: {memory: 1Gi}}}}
  route: [2.0.0 accepted]
  rules: [csv-edited-by-hand]
  outcome: pass
  says: ['resources of container operator/prepare, note the values now']
  hides: [into spec.config]
