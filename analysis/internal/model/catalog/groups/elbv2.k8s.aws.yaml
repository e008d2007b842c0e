group: elbv2.k8s.aws
sources:
  - https://github.com/kubernetes-sigs/aws-load-balancer-controller/tree/main/config/crd/bases
  - https://github.com/kubernetes-sigs/aws-load-balancer-controller/tree/main/webhooks/elbv2
kinds:
  IngressClassParams: {scope: Cluster, passive: true}
  TargetGroupBinding:
    passive: true
    references:
      - {at: spec.serviceRef, to: Service, port: port}
    checks:
      - at: spec.targetGroupARN|targetType
        by: webhook
        rule: self == oldSelf || oldSelf == '' || self == ''
        says: cannot change. Another target group needs a binding with a new name
extends:
  IngressClass.networking.k8s.io:
    references:
      - at: spec.parameters
        if: self.apiGroup == 'elbv2.k8s.aws'
        to: IngressClassParams
        otherwise: no Ingress of the class is updated
  Ingress.networking.k8s.io:
    formats:
      metadata.annotations.alb\.ingress\.kubernetes\.io/listen-ports: json
---
- finds: cannot change
  change: |2
     apiVersion: elbv2.k8s.aws/v1beta1
     kind: TargetGroupBinding
     metadata: {name: shop}
     spec:
       serviceRef: {name: shop, port: 80}
    -  targetType: instance
    +  targetType: ip
