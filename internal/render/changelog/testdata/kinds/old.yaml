apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: anvils.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Anvil, plural: anvils}
  versions:
    - {name: v1, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bolts.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Bolt, plural: bolts}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: nuts.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Nut, plural: nuts}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: cogs.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Cog, plural: cogs, shortNames: [cg, cog]}
  versions:
    - {name: v1, served: true, storage: true, subresources: {status: {}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: drills.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Drill, plural: drills}
  versions:
    - {name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {bit: {type: string}}}}}}}
    - {name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {bits: {type: array, items: {type: string}}}}}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: files.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: File, plural: files}
  versions:
    - {name: v1, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: saws.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Saw, plural: saws}
  versions:
    - {name: v1, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: vices.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Vice, plural: vices}
  versions:
    - {name: v1, served: true, storage: true}
