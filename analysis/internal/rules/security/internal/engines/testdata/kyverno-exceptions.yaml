apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: legacy, namespace: lab-1}
spec:
  exceptions: [{policyName: excepted, ruleNames: [autogen-only]}]
  match: {any: [{resources: {kinds: [Deployment, Pod], namespaces: [lab-1]}}]}
