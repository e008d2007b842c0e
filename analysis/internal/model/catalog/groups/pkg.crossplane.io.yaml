group: pkg.crossplane.io
sources:
  - TODO
kinds:
  Provider, Configuration, Function, DeploymentRuntimeConfig, ControllerConfig: {scope: Cluster}
