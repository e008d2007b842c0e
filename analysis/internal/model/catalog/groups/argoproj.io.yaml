group: argoproj.io
sources:
  - TODO
kinds:
  Application, ApplicationSet, AppProject, Rollout: {passive: true}
  ClusterWorkflowTemplate, ClusterAnalysisTemplate: {scope: Cluster}
  Rollout:
    pods: {template: spec.template, labels: [rollouts-pod-template-hash]}
