# The demo catalog as a pull request would change it: with widgets.v2.0.0 added.
# It names images and has no inline objects, so audit it with --bundles testdata/bundles.
schema: olm.package
name: widgets
defaultChannel: stable
---
schema: olm.channel
package: widgets
name: stable
entries:
  - {name: widgets.v0.9.0}
  - {name: widgets.v1.0.0, replaces: widgets.v0.9.0}
  - {name: widgets.v1.1.0, replaces: widgets.v1.0.0}
  - {name: widgets.v1.2.0, replaces: widgets.v1.1.0, skipRange: ">=1.0.0 <1.2.0"}
  - {name: widgets.v1.3.0, replaces: widgets.v1.2.0}
  - {name: widgets.v1.3.1, replaces: widgets.v1.2.0, skips: [widgets.v1.3.0]}
  - {name: widgets.v2.0.0, replaces: widgets.v1.3.1}
---
schema: olm.channel
package: widgets
name: fast
entries:
  - {name: widgets.v1.3.1}
  - {name: widgets.v1.4.0, replaces: widgets.v1.3.1}
---
schema: olm.bundle
package: widgets
name: widgets.v0.9.0
image: registry.example.com/widgets-bundle:0.9.0
properties: [{type: olm.package, value: {packageName: widgets, version: 0.9.0}}]
---
schema: olm.bundle
package: widgets
name: widgets.v1.0.0
image: registry.example.com/widgets-bundle:1.0.0
properties: [{type: olm.package, value: {packageName: widgets, version: 1.0.0}}]
---
schema: olm.bundle
package: widgets
name: widgets.v1.1.0
image: registry.example.com/widgets-bundle:1.1.0
properties: [{type: olm.package, value: {packageName: widgets, version: 1.1.0}}]
---
schema: olm.bundle
package: widgets
name: widgets.v1.2.0
image: registry.example.com/widgets-bundle:1.2.0
properties: [{type: olm.package, value: {packageName: widgets, version: 1.2.0}}]
---
schema: olm.bundle
package: widgets
name: widgets.v1.3.0
image: registry.example.com/widgets-bundle:1.3.0
properties: [{type: olm.package, value: {packageName: widgets, version: 1.3.0}}]
---
schema: olm.bundle
package: widgets
name: widgets.v1.3.1
image: registry.example.com/widgets-bundle:1.3.1
properties: [{type: olm.package, value: {packageName: widgets, version: 1.3.1}}]
---
schema: olm.bundle
package: widgets
name: widgets.v1.4.0
image: registry.example.com/widgets-bundle:1.4.0
properties: [{type: olm.package, value: {packageName: widgets, version: 1.4.0}}]
---
schema: olm.bundle
package: widgets
name: widgets.v2.0.0
image: registry.example.com/widgets-bundle:2.0.0
properties: [{type: olm.package, value: {packageName: widgets, version: 2.0.0}}]
