group: pkg.crossplane.io
sources:
  - https://github.com/crossplane/crossplane/tree/main/cluster/crds
kinds:
  "*": {scope: Cluster}
  ControllerConfig, ImageConfig: {}
  DeploymentRuntimeConfig: {builtIn: [default]}
  Provider, Configuration, Function:
    references:
      # These are in Crossplane's own namespace.
      - {at: "spec.packagePullSecrets[]", to: Secret, namespace: "*", otherwise: the package cannot be pulled}
  Provider, Function:
    references:
      - {at: spec.runtimeConfigRef, to: DeploymentRuntimeConfig, blocking: true}
  Provider:
    references:
      - {at: spec.controllerConfigRef, to: ControllerConfig, blocking: true}
---
- finds: DeploymentRuntimeConfig `cloud` is gone
  change: |2
     apiVersion: pkg.crossplane.io/v1beta1
     kind: DeploymentRuntimeConfig
    -metadata: {name: cloud}
    +metadata: {name: other}
     ---
     apiVersion: pkg.crossplane.io/v1
     kind: Provider
     metadata: {name: cloud}
     spec: {package: "example.test/cloud:v1.0.0", runtimeConfigRef: {name: cloud}}
