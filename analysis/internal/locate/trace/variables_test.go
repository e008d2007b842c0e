package trace

import "testing"

func TestTraceThroughAFluxKustomization(t *testing.T) {
	rendered(t, `-- clusters/prod/shop.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: shop
  targetNamespace: sales
  patches:
    - target: {kind: Service}
      patch: |
        apiVersion: v1
        kind: Service
        metadata: {name: any}
        spec:
          sessionAffinity: ClientIP
  postBuild:
    substitute:
      TYPE: ExternalName
    substituteFrom:
      - {kind: ConfigMap, name: first}
      - {kind: ConfigMap, name: last}
-- clusters/prod/variables.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: first, namespace: flux-system}
data:
  HOST: shop
  DOMAIN: first.test
---
apiVersion: v1
kind: ConfigMap
metadata: {name: last, namespace: flux-system}
data:
  TYPE: NodePort
  DOMAIN: last.test
-- shop/service.yaml --
apiVersion: v1
kind: Service
metadata:
  name: shop
  annotations:
    escaped: $${TYPE}
spec:
  type: ${TYPE}
  externalName: ${HOST}.${DOMAIN}
  sessionAffinity: None
`).run(t, []traceTest{
		{"the Kustomization's own variable wins", "Service spec/type", []string{
			"source clusters/prod/shop.yaml | TYPE: ExternalName",
			"relay shop/service.yaml | type: ${TYPE}",
		}},
		{"the last ConfigMap that has a variable wins", "Service spec/externalName", []string{
			"source clusters/prod/variables.yaml | HOST: shop",
			"source clusters/prod/variables.yaml | DOMAIN: last.test",
			"relay shop/service.yaml | externalName: ${HOST}.${DOMAIN}",
		}},
		{"an escaped variable", "Service metadata/annotations/escaped", []string{
			"relay shop/service.yaml | escaped: $${TYPE}",
		}},
		{"the owner's patch", "Service spec/sessionAffinity", []string{
			"source clusters/prod/shop.yaml | sessionAffinity: ClientIP",
			"near shop/service.yaml | sessionAffinity: None",
		}},
		{"the owner's namespace", "Service metadata/namespace", []string{
			"source clusters/prod/shop.yaml | targetNamespace: sales",
			"near shop/service.yaml | metadata: | lacks namespace",
		}},
	})
}
