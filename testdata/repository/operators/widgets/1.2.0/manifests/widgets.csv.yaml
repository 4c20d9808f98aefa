apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: widgets.v1.2.0
  annotations:
    olm.skipRange: ">=1.0.0 <1.2.0"
spec:
  version: 1.2.0
  replaces: widgets.v1.1.0
  installModes:
    - {type: AllNamespaces, supported: true}
  install:
    strategy: deployment
    spec:
      deployments:
        - name: widgets
          spec:
            selector: {matchLabels: {app: widgets}}
            template:
              metadata: {labels: {app: widgets}}
              spec: {containers: [{name: manager, image: registry.example.com/widgets}]}
  customresourcedefinitions:
    owned:
      - {name: widgets.example.com, kind: Widget, version: v1}
