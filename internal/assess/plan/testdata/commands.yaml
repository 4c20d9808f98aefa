- name: a migration goes through the storage version, and not the preferred one
  packages:
    widgets:
      - versions:
          - {name: v1alpha1, fields: &all {size: {type: integer}, valve: {type: string}}}
          - &stores {name: v1beta1, storage: true, fields: *all}
          - &prefers {name: v1, fields: {size: {type: integer}}}
      - versions: [*stores, *prefers]
  operators: [{stored: [v1alpha1, v1beta1]}]
  objects:
    - {apiVersion: example.com/v1alpha1, kind: Widget, metadata: {namespace: shop, name: large}, spec: {size: 50, valve: left}}
    - &large {apiVersion: example.com/v1beta1, kind: Widget, metadata: {namespace: shop, name: large}, spec: {size: 50, valve: left}}
  route: [2.0.0 rejected]
  rules: [stored-version-removed]
  outcome: fail
  says: [kubectl get widgets.v1beta1.example.com -A, "kubectl patch -f - --type=merge -p '{}'"]
  hides: [kubectl replace, mktemp]

- name: a migration first saves what the storage version cannot hold
  packages: {widgets: [{versions: [{name: v1alpha1, fields: {tint: {type: string}}}, *stores]}, {versions: [*stores]}]}
  operators: [{stored: [v1alpha1, v1beta1]}]
  objects: [*large]
  route: [2.0.0 rejected]
  rules: [stored-version-removed]
  outcome: fail
  says: [kubectl get widgets.v1alpha1.example.com -A -o yaml > "$f" && objects=]

- name: an object is edited through the storage version
  packages: {widgets: [{versions: [*stores, *prefers]}, {versions: [*stores, {name: v1, fields: {size: {type: integer, maximum: 10}}}]}]}
  objects: [*large]
  route: [2.0.0 rejected]
  rules: [object-invalid]
  outcome: fail
  says: [kubectl edit widgets.v1beta1.example.com/large -n shop]

- name: an object is saved through the storage version, and restored
  packages: {widgets: [{versions: [*stores, *prefers]}, {versions: [*stores, {name: v1, required: [site], fields: {size: {type: integer}, site: {type: string}}}]}]}
  objects: [*large]
  route: [2.0.0 rejected]
  rules: [object-invalid]
  outcome: fail
  says: [kubectl delete widgets.v1beta1.example.com/large -n shop --timeout=2m --cascade=orphan, kubectl patch --local -f ./shop_large.widgets.example.com.yaml]

- name: a failed InstallPlan goes on, and nothing is deleted
  packages: {widgets: [&converts {webhook: true, csvWebhook: true}, *converts]}
  operators: [{failed: true}]
  status: stuck
  route: [2.0.0 accepted]
  outcome: fail
  says: [kubectl patch installplan/install-failed, Do not delete the CSV widgets.v2.0.0]
  hides: [kubectl delete]

- name: a failed InstallPlan that nothing clears
  packages: {widgets: [{}, {objects: [{apiVersion: batch/v1, kind: CronJob, metadata: {name: sweep}}]}]}
  operators: [{failed: true}]
  status: stuck
  route: [2.0.0 rejected]
  rules: [unsupported-kind]
  outcome: fail
  says: [or takes its failed InstallPlan back, Do not delete the CSV widgets.v2.0.0]
  hides: [kubectl patch, kubectl delete]

- name: a Deployment is deleted under OLM v1
  packages: {widgets: [{}, {selector: {app: other}}]}
  operators: [{olm: v1}]
  route: [2.0.0 rejected]
  rules: [deployment-selector-changed]
  outcome: fail
  says: [kubectl delete deployment/operator -n operators --timeout=2m; fi) && kubectl annotate clusterextension/widgets]

- name: lifting a pin stops short of a later step
  packages:
    widgets:
      - {fields: {size: {type: integer}}}
      - &bounded {fields: {size: {type: integer, maximum: 10}}}
      - *bounded
      - {<<: *bounded, modes: [OwnNamespace]}
  operators: [{olm: v1}]
  objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: shop, name: small}, spec: {size: 1}}]
  route: [2.0.0 rejected, 3.0.0 accepted, 4.0.0 rejected]
  rules: [bound-tightened, olmv1-cannot-install]
  outcome: fail
  says:
    - '"version":"2.0.0 || 3.0.0"}},"install":{"preflight":{"crdUpgradeSafety":{"enforcement":"Strict"'
    - Stay at 3.0.0
    - '"version":"1.0.0 || 2.0.0 || 3.0.0"'

- name: an upgrade has failed before anything was applied
  packages: &unsupported {widgets: [{}, {fields: {size: {type: integer}}, modes: [OwnNamespace]}]}
  operators: [{olm: v1, retrying: unsupported bundle}]
  status: stuck
  route: [2.0.0 rejected]
  rules: [olmv1-cannot-install]
  outcome: fail
  says: [Stay at 1.0.0]

- name: Helm has applied a part of an upgrade
  packages: *unsupported
  operators: [{olm: v1, retrying: 'cannot patch "reader" with kind RoleBinding'}]
  status: stuck
  route: [2.0.0 rejected]
  rules: [olmv1-cannot-install]
  outcome: fail
  says: [OLM has applied a part of an upgrade]
  hides: [Stay at, kubectl patch]

- name: the CRD shows that a part of an upgrade was applied
  packages: *unsupported
  operators: [{olm: v1, retrying: another error, crdOfNext: true}]
  status: stuck
  route: [2.0.0 rejected]
  rules: [olmv1-cannot-install]
  outcome: fail
  says: [OLM has applied a part of an upgrade]
  hides: [Stay at, kubectl patch]

- name: a pin is no longer than a ClusterExtension takes
  packages: {widgets: [{}, {}, {}, {}, {}, {}, {}, {}, {modes: [OwnNamespace]}]}
  operators: [{olm: v1}]
  route: [2.0.0 accepted, 3.0.0 accepted, 4.0.0 accepted, 5.0.0 accepted, 6.0.0 accepted, 7.0.0 accepted, 8.0.0 accepted, 9.0.0 rejected]
  rules: [olmv1-cannot-install]
  outcome: fail
  commands: ['|| 6.0.0 || 7.0.0"}', '"version":"7.0.0 || 8.0.0"']
  says: [Go no further than 8.0.0]
