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
              description: A queue.
              properties:
                broker: &pod
                  type: object
                  properties:
                    cpu_limit: {type: string}
                    hostname: {type: string}
                    secret: {type: object, properties: {name: {type: string}}}
                admin: *pod
                bridge: *pod
                cleaner: *pod
                exporter: *pod
                proxy: *pod
                engine: {type: string}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                hosts: {type: array, items: {type: string}}
                mirror: {type: boolean, description: Copies each message.}
                replicas: {type: integer, default: 1, maximum: 9}
                retention: {type: string, pattern: "^[0-9]+d$"}
            status:
              type: object
              properties:
                phase: {type: string}
    - {name: v1beta1, served: true, storage: false, schema: *schema}
