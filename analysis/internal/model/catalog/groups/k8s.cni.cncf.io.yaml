group: k8s.cni.cncf.io
sources:
  - https://github.com/k8snetworkplumbingwg/multus-cni/blob/master/docs/how-to-use.md
kinds:
  NetworkAttachmentDefinition:
    passive: true
    formats: {spec.config: json}
extends:
  Pod:
    references:
      # A list, an interface's name or JSON is not taken apart.
      - at: metadata.annotations.k8s\.v1\.cni\.cncf\.io/networks
        if: self.matches('^[-a-z0-9/]+$')
        form: qualified
        to: NetworkAttachmentDefinition
        blocking: true
---
- finds: NetworkAttachmentDefinition `lan` is gone
  change: |2
     apiVersion: k8s.cni.cncf.io/v1
     kind: NetworkAttachmentDefinition
    -metadata: {name: lan}
    +metadata: {name: other}
     spec: {config: ""}
     ---
     apiVersion: v1
     kind: Pod
     metadata: {name: shop, annotations: {k8s.v1.cni.cncf.io/networks: lan}}
     spec: {containers: [{name: shop, image: "shop:1.4"}]}
