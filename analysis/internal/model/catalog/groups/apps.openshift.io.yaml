group: apps.openshift.io
sources:
  - https://github.com/openshift/api/blob/master/apps/v1/types.go
kinds:
  DeploymentConfig:
    passive: true
    pods: {template: spec.template, labels: [deployment, deploymentconfig]}
