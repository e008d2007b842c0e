group: admissionregistration.k8s.io
sources:
  - https://github.com/kubernetes/api/tree/master/admissionregistration
kinds:
  "*": {scope: Cluster}
  ValidatingWebhookConfiguration, MutatingWebhookConfiguration:
    references:
      - {at: "webhooks[].clientConfig.service", to: Service, namespace: namespace, port: port}
  ValidatingAdmissionPolicy: {keptInGit: true}
  ValidatingAdmissionPolicyBinding:
    references:
      - {at: spec.policyName, to: ValidatingAdmissionPolicy, otherwise: nothing is enforced}
