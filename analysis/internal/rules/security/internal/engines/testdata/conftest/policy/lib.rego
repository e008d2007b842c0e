package lib

pod := input.spec if input.kind == "Pod"

pod := input.spec.template.spec if input.kind == "Deployment"

pod := input.spec.jobTemplate.spec.template.spec if input.kind == "CronJob"

containers contains c if some c in pod.containers
