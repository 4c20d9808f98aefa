schema: olm.template.basic
entries:
  - schema: olm.package
    name: widgets
    defaultChannel: stable
  - schema: olm.channel
    package: widgets
    name: stable
    entries:
      - name: widgets.v1.2.0
      - name: widgets.v1.3.1
        replaces: widgets.v1.2.0
  - schema: olm.bundle
    image: registry.example.com/widgets-bundle:1.2.0
  - schema: olm.bundle
    image: registry.example.com/widgets-bundle:1.3.1
