group: apiextensions.crossplane.io
sources:
  - TODO
kinds:
  Composition, CompositeResourceDefinition, EnvironmentConfig: {scope: Cluster}
