apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size]
              properties:
                size:
                  description: How many replicas to run.
                  type: integer
                  minimum: 1
                mode:
                  description: How writes are acknowledged.
                  type: string
                  enum: [fast, safe, legacy]
                quotas:
                  type: object
                  additionalProperties:
                    description: Requests per secnod.
                    type: integer
                ports:
                  type: array
                  items:
                    type: object
                    properties:
                      number:
                        type: integer
                      networkId:
                        description: The network that the port joins.
                        type: string
