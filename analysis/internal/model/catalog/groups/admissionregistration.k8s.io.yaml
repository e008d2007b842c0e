group: admissionregistration.k8s.io
sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/extend-resources/
kinds:
  "*": {scope: Cluster}
  ValidatingWebhookConfiguration, MutatingWebhookConfiguration:
    references:
      - {at: "webhooks[].clientConfig.service", to: Service, namespace: namespace, port: port}
  ValidatingAdmissionPolicy: {keptInGit: true}
  ValidatingAdmissionPolicyBinding:
    references:
      - {at: spec.policyName, to: ValidatingAdmissionPolicy, otherwise: nothing is enforced}
