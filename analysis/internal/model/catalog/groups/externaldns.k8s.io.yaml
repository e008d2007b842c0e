group: externaldns.k8s.io
sources:
  - https://github.com/kubernetes-sigs/external-dns/blob/master/apis/v1alpha1/dnsendpoint.go
  - https://github.com/kubernetes-sigs/external-dns/blob/master/endpoint/endpoint.go
kinds:
  DNSEndpoint:
    passive: true
    fields:
      v1alpha1: |
        spec:
          endpoints:
            - dnsName recordType setIdentifier: string
              labels: labels
              providerSpecific: [{name value: string}]
              recordTTL: integer
              targets: [string]
