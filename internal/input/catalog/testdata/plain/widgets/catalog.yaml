schema: olm.package
name: widgets
defaultChannel: stable
---
schema: olm.channel
package: widgets
name: stable
entries:
- name: widgets.v1
- name: widgets.v2
  replaces: widgets.v1
  skips:
  - widgets.v0
  skipRange: <2.0.0
---
schema: olm.bundle
package: widgets
name: widgets.v1
image: example.com/widgets:1
properties:
- type: olm.package
  value:
    packageName: widgets
    version: 1.0.0
- type: olm.deprecated
  value: {}
- type: olm.bundle.object
  value:
    data: eyJraW5kIjoiQSJ9
---
schema: olm.bundle
package: widgets
name: widgets.v2
image: example.com/widgets:2
properties:
- type: olm.package
  value:
    packageName: widgets
    version: 2.0.0
    release: "3"
- type: olm.gvk.required
  value:
    group: example.com
    kind: Gadget
    version: v1
- type: olm.bundle.object
  value:
    data: eyJraW5kIjoiQiJ9
- type: olm.bundle.object
  value:
    data: eyJraW5kIjoiPz8/In0=
---
schema: olm.deprecations
package: widgets
entries:
- reference:
    schema: olm.package
  message: Use gadgets.
- reference:
    schema: olm.channel
    name: stable
  message: Frozen.
- reference:
    schema: olm.bundle
    name: widgets.v1
  message: Too old.
