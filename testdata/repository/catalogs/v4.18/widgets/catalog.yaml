schema: olm.package
name: widgets
defaultChannel: stable
---
schema: olm.channel
package: widgets
name: stable
entries:
  - name: widgets.v1.2.0
  - name: widgets.v1.3.1
    replaces: widgets.v1.2.0
---
schema: olm.bundle
package: widgets
name: widgets.v1.2.0
image: registry.example.com/widgets-bundle:1.2.0
properties:
  - {type: olm.gvk, value: {group: example.com, kind: Widget, version: v1}}
  - {type: olm.package, value: {packageName: widgets, version: 1.2.0}}
---
schema: olm.bundle
package: widgets
name: widgets.v1.3.1
image: registry.example.com/widgets-bundle:1.3.1
properties:
  - {type: olm.gvk, value: {group: example.com, kind: Widget, version: v1}}
  - {type: olm.package, value: {packageName: widgets, version: 1.3.1}}
