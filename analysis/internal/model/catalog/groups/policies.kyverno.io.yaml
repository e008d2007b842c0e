group: policies.kyverno.io
sources:
  - https://github.com/kyverno/kyverno/tree/main/config/crds
kinds:
  ValidatingPolicy, MutatingPolicy, ImageValidatingPolicy, DeletingPolicy: {scope: Cluster, passive: true}
  NamespacedValidatingPolicy, NamespacedMutatingPolicy, NamespacedImageValidatingPolicy: {passive: true}
  NamespacedDeletingPolicy, PolicyException: {passive: true}
  GeneratingPolicy: {scope: Cluster}
  NamespacedGeneratingPolicy: {}
