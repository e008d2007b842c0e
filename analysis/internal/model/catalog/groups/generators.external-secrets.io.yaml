group: generators.external-secrets.io
sources:
  - https://github.com/external-secrets/external-secrets/tree/main/config/crds/bases
kinds:
  "*": {passive: true}
  ClusterGenerator: {scope: Cluster}
  Fake, UUID, SSHKey, MFA, Webhook, Grafana, GeneratorState: {}
  ACRAccessToken, ECRAuthorizationToken, GCRAccessToken, GithubAccessToken, STSSessionToken, VaultDynamicSecret:
    references:
      - at: spec.**.*
        if: has(self.name) && has(self.key) && !has(self.type)
        to: Secret
        keys: key
        namespace: namespace
      - {at: spec.**.serviceAccountRef, to: ServiceAccount, namespace: namespace}
  QuayAccessToken, CloudsmithAccessToken, GitlabDeployToken: {}
  Password:
    fields:
      v1alpha1: |
        spec:
          allowRepeat noUpper: boolean
          digits length symbols: integer
          encoding: base64|base64url|base32|hex|raw
          secretKeys: [string]
          symbolCharacters: string
---
- finds: ServiceAccount `registry` is gone
  change: |2
     apiVersion: v1
     kind: ServiceAccount
    -metadata: {name: registry}
    +metadata: {name: puller}
     ---
     apiVersion: generators.external-secrets.io/v1alpha1
     kind: ECRAuthorizationToken
     metadata: {name: registry}
     spec: {region: eu-west-1, auth: {jwt: {serviceAccountRef: {name: registry}}}}
