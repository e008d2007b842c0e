group: batch
sources:
  - https://github.com/kubernetes/api/tree/master/batch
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
