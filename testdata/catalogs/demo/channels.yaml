# A catalog with every kind of verdict. bundles.yaml holds the folders of
# testdata/bundles as inline objects, so it needs no network.
schema: olm.package
name: widgets
defaultChannel: stable
---
schema: olm.channel
package: widgets
name: stable
entries:
  # Has no inline objects, so offline its upgrade is unknown.
  - name: widgets.v0.9.0
  # Stores v1alpha1.
  - name: widgets.v1.0.0
    replaces: widgets.v0.9.0
  # Adds v1, and stores that.
  - name: widgets.v1.1.0
    replaces: widgets.v1.0.0
  # Drops v1alpha1.
  - name: widgets.v1.2.0
    replaces: widgets.v1.1.0
    skipRange: ">=1.0.0 <1.2.0"
  # Drops an enum value.
  - name: widgets.v1.3.0
    replaces: widgets.v1.2.0
  # Restores it.
  - name: widgets.v1.3.1
    replaces: widgets.v1.2.0
    skips: [widgets.v1.3.0]
---
schema: olm.channel
package: widgets
name: fast
entries:
  - name: widgets.v1.3.1
  # Mends a typo in a description, inside a map value.
  - name: widgets.v1.4.0
    replaces: widgets.v1.3.1
---
schema: olm.bundle
package: widgets
name: widgets.v0.9.0
image: registry.example.com/widgets-bundle:0.9.0
properties:
  - type: olm.package
    value: {packageName: widgets, version: 0.9.0}
