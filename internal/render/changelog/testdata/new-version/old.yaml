apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: machines.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Machine, plural: machines}
  versions:
    - name: v1alpha4
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                floatingIP: {type: string, description: An address to attach at boot.}
                flavor: {type: string, enum: [small, large, huge]}
                backupsDisabled: {type: boolean}
                sshKey: {type: string, description: "The key to install. Deprecated: use `users` instead."}
                users: {type: array, items: {type: string}}
                disks:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      gigabytes: {type: integer, minimum: 10, description: How much space the disk offers.}
                      bootable: {type: boolean}
                      encrypted: {type: boolean}
                ports:
                  type: array
                  items:
                    type: object
                    properties:
                      networkId: {type: string, description: The network that the port joins.}
            status:
              type: object
              properties:
                instanceId: {type: string}
