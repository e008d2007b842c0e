group: batch
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/workload-resources/
kinds:
  Job:
    pods:
      template: spec.template
      labels: &labels
        - job-name
        - controller-uid
        - batch.kubernetes.io/job-name
        - batch.kubernetes.io/controller-uid
        - batch.kubernetes.io/job-completion-index
  CronJob:
    pods: {template: spec.jobTemplate.spec.template, labels: *labels}
