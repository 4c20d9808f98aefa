apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: anvils.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Anvil, plural: anvils}
  versions:
    - {name: v1, served: true, storage: true, deprecated: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bolts.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Bolt, plural: bolts}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: string}}}}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: nuts.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Nut, plural: nuts}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: string}}}}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: cogs.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Cog, plural: cogs}
  versions:
    - {name: v1, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: drills.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Drill, plural: drills}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {bits: {type: array, items: {type: string}}}}}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: files.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: File, plural: files}
  versions:
    - {name: v1, served: true, storage: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lathes.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Lathe, plural: lathes}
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
