group: mongodbcommunity.mongodb.com
sources:
  - https://github.com/mongodb/mongodb-kubernetes-operator/blob/master/api/v1/mongodbcommunity_types.go
kinds:
  MongoDBCommunity:
    holdsData: true
    makes:
      - {kind: Service, name: ["{metadata.name}-svc", "{spec.statefulSet.spec.serviceName}"]}
      - {kind: Secret, name: "{spec.users[].connectionStringSecretName}", namespace: "*"}
      # The names of the database and the user follow, in a form that Kubernetes takes.
      - kind: Secret
        name: "{metadata.name}-*-*"
        if: object.spec.users.exists(user, !has(user.connectionStringSecretName))
      - {kind: StatefulSet.apps, name: "{metadata.name}"}
    references:
      # A password's Secret can be deleted once the user exists, so that is no reference.
      - {at: "spec.statefulSet.spec.volumeClaimTemplates[].spec.storageClassName", to: StorageClass.storage.k8s.io}
      - {at: spec.security.tls.certificateKeySecretRef, to: Secret, if: parent.enabled}
---
- finds: Secret `orders-admin-shop`
  change: |2
     apiVersion: mongodbcommunity.mongodb.com/v1
     kind: MongoDBCommunity
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {users: [{name: shop, db: admin}]}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - name: shop
           image: shop:1.4
           envFrom: [{secretRef: {name: orders-admin-shop}}]
