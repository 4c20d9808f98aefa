apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: widgets.v1.4.0
spec:
  version: 1.4.0
  replaces: widgets.v1.3.1
  installModes:
    - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
      - {name: widgets.example.com, kind: Widget, version: v1}
