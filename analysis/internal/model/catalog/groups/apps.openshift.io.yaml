group: apps.openshift.io
sources:
  - TODO
kinds:
  DeploymentConfig:
    passive: true
    pods: {template: spec.template, labels: [deployment, deploymentconfig]}
