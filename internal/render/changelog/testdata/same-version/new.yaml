apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions:
    - name: v1
      served: true
      storage: true
      schema: &schema
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [engine]
              x-kubernetes-validations:
                - {rule: "!self.mirror || self.replicas > 1", message: "a mirror needs two 'replicas'"}
                - {rule: "has(self.broker) || has(self.proxy)"}
              properties:
                broker: &pod
                  type: object
                  properties:
                    cpuLimit: {type: string}
                    secret: {type: object, properties: {name: {type: string, default: "", minLength: 1, maxLength: 63}}}
                admin: *pod
                bridge: *pod
                cleaner: *pod
                exporter: *pod
                proxy: *pod
                engine: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
                extra: {type: object, properties: {verbose: {type: boolean}}}
                hosts: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                mirror: {type: boolean, description: "Copies each message. Deprecated: it will be removed in v2. Use `replicas` instead."}
                paused: {type: boolean, default: false, description: Holds back deliveries.}
                replicas: {type: integer, default: 3, maximum: 5}
                retention: {type: string}
            status:
              type: object
              properties:
                phase: {type: string, enum: [Up, Down]}
    - {name: v1beta1, served: true, storage: false, schema: *schema}
