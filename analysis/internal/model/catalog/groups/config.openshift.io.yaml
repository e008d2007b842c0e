group: config.openshift.io
sources:
  - https://github.com/openshift/api/tree/master/config/v1
kinds:
  APIServer, Authentication, Build, ClusterImagePolicy, ClusterOperator, ClusterVersion, Console: {scope: Cluster}
  CRIOCredentialProviderConfig, DNS, FeatureGate, Image, ImageContentPolicy, ImageDigestMirrorSet: {scope: Cluster}
  ImageTagMirrorSet, Infrastructure, Ingress, InsightsDataGather, Network, Node, OperatorHub: {scope: Cluster}
  Project, Proxy, Scheduler: {scope: Cluster}
  ImagePolicy: {}
  OAuth:
    scope: Cluster
    # These are all in the namespace openshift-config.
    references:
      - at: spec.identityProviders[].*.clientSecret|fileData|bindPassword|tlsClientCert|tlsClientKey
        to: Secret
        namespace: "*"
        otherwise: &closed nobody can log in through that provider
      - {at: "spec.identityProviders[].*.ca", to: ConfigMap, namespace: "*", otherwise: *closed}
      - {at: spec.templates.*, to: Secret, namespace: "*", minor: true, otherwise: the page is not customized}
---
- finds: Secret `login` is gone
  change: |2
     apiVersion: v1
     kind: Secret
    -metadata: {name: login, namespace: openshift-config}
    +metadata: {name: other, namespace: openshift-config}
     ---
     apiVersion: config.openshift.io/v1
     kind: OAuth
     metadata: {name: cluster}
     spec: {identityProviders: [{name: local, type: HTPasswd, htpasswd: {fileData: {name: login}}}]}
