package bestpractice

// bareDeployment sets only what the API server requires, and so is the example of most rules here.
const bareDeployment = `
-- shop/deployment.yaml --
+apiVersion: apps/v1
+kind: Deployment
+metadata: {name: shop}
+spec:
+  selector: {matchLabels: {app: shop}}
+  template:
+    metadata: {labels: {app: shop}}
+    spec:
+      containers:
+        - name: shop
+          image: shop:1.4.0
`
