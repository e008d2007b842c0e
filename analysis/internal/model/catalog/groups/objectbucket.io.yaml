group: objectbucket.io
sources:
  - https://github.com/rook/rook/tree/master/Documentation/Storage-Configuration/Object-Storage-RGW
kinds:
  ObjectBucket: {scope: Cluster}
  ObjectBucketClaim:
    holdsData: true
    passive: true
    makes:
      - {kind: Secret, name: "{metadata.name}", keys: "['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY']"}
      - kind: ConfigMap
        name: "{metadata.name}"
        keys: "['BUCKET_HOST', 'BUCKET_NAME', 'BUCKET_PORT', 'BUCKET_REGION', 'BUCKET_SUBREGION']"
    references:
      - {at: spec.storageClassName, to: StorageClass.storage.k8s.io, otherwise: no bucket is made}
---
- finds: Secret `orders`
  change: |2
     apiVersion: objectbucket.io/v1alpha1
     kind: ObjectBucketClaim
    -metadata: {name: orders}
    +metadata: {name: sales}
     spec: {generateBucketName: shop}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop}
     spec:
       containers:
         - name: shop
           image: shop:1.4
           envFrom: [{secretRef: {name: orders}}]
