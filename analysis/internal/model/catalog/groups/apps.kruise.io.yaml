group: apps.kruise.io
sources:
  - TODO
kinds:
  StatefulSet, DaemonSet, CloneSet:
    pods: {template: spec.template}
