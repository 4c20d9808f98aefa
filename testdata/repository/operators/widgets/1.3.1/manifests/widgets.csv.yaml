apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: widgets.v1.3.1
spec:
  version: 1.3.1
  replaces: widgets.v1.2.0
  skips: [widgets.v1.3.0]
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
