apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: workerpools.shop.example.com}
spec:
  group: shop.example.com
  scope: Namespaced
  names: {plural: workerpools, kind: WorkerPool}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [queue, mode, maxWorkers]
              x-kubernetes-validations:
                - {rule: self.minWorkers <= self.maxWorkers, message: minWorkers must not exceed maxWorkers}
              properties:
                queue:
                  type: string
                  pattern: ^[a-z-]+$
                  maxLength: 40
                  x-kubernetes-validations: [{rule: self == oldSelf, message: the queue is immutable}]
                mode: {type: string, enum: [Batch, Stream], default: Batch}
                minWorkers: {type: integer, minimum: 0, default: 1}
                maxWorkers: {type: integer, maximum: 100}
                surge: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                since: {type: string, format: date-time}
                paused: {type: boolean, nullable: true}
                labels: {type: object, additionalProperties: {type: string, maxLength: 20}}
                settings: {type: object, x-kubernetes-preserve-unknown-fields: true}
                store:
                  type: object
                  oneOf: [{required: [bucket]}, {required: [claim]}]
                  properties: {bucket: {type: string}, claim: {type: string}}
                ports:
                  type: array
                  maxItems: 3
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, port: {type: integer, minimum: 1, maximum: 65535}}
