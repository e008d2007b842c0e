# What Argo CD renders for owners.yaml. Written by `go test -run TestRecording -update`.
directory:
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"hidden"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"listed","namespace":"elsewhere"}}
directory-untidy-path:
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"e"}}
directory-recurse:
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"e"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"f"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"hidden"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"listed","namespace":"elsewhere"}}
directory-include:
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"e"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"f"}}
directory-exclude:
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"e"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"hidden"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"listed","namespace":"elsewhere"}}
directory-of-another-repository:
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"from-other"}}
directory-forced-on-chart:
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"from-chart"}}
jsonnet:
  - {"apiVersion":"v1","data":{"app":"jsonnet","count":"3","size":"large"},"kind":"ConfigMap","metadata":{"name":"first"}}
  - {"apiVersion":"v1","data":{"flag":"true","near":"beside"},"kind":"ConfigMap","metadata":{"name":"second"}}
jsonnet-single:
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"one"}}
chart-and-kustomization:
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"from-kustomization-6ct58987ht"}}
chart-and-kustomization-as-chart:
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"from-chart"}}
helm:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"default\",\"b\":\"default\",\"c\":\"default\",\"d\":\"default\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"helm"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-precedence:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"one\",\"b\":\"two\",\"c\":\"inline\",\"d\":\"parameter\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"helm-precedence"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-values-object:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"default\",\"b\":\"object\",\"c\":\"default\",\"d\":\"default\",\"large\":10000000,\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"helm-values-object"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-parameters:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"1\",\"b\":true,\"c\":\"x,y\",\"d\":[\"x\",\"y\"],\"dotted.key\":\"x,y\",\"empty\":\"\",\"items\":[{\"name\":10000000}],\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"helm-parameters"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-file-parameters:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"some, text\\n\",\"b\":\"default\",\"c\":\"default\",\"d\":\"default\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"helm-file-parameters"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-paths:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"root\",\"b\":\"default\",\"c\":\"other\",\"d\":\"default\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"helm-paths"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-glob:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"one\",\"b\":\"one\",\"c\":\"one\",\"d\":\"one\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"helm-glob"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-values-by-address:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"downloaded\",\"b\":\"default\",\"c\":\"default\",\"d\":\"default\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"helm-values-by-address"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-variables:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"shop charts/echo default $KEPT \",\"b\":\"by-name\",\"c\":\"default\",\"d\":\"default\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"helm-variables"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-release:
  - {"apiVersion":"v1","data":{"namespace":"elsewhere","values":"{\"a\":\"default\",\"b\":\"default\",\"c\":\"default\",\"d\":\"default\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"other"}}
helm-cluster:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"deployments":"true","gadgets":"false","kubernetes":"29","namespace":"shop","values":"{\"a\":\"default\",\"b\":\"default\",\"c\":\"default\",\"d\":\"default\",\"gone\":\"default\",\"list\":[\"one\",\"two\"],\"showCluster\":true}"},"kind":"ConfigMap","metadata":{"name":"helm-cluster"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-api-versions:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"deployments":"false","gadgets":"true","kubernetes":"30","namespace":"shop","values":"{\"a\":\"default\",\"b\":\"default\",\"c\":\"default\",\"d\":\"default\",\"gone\":\"default\",\"list\":[\"one\",\"two\"],\"showCluster\":true}"},"kind":"ConfigMap","metadata":{"name":"helm-api-versions"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-skip-schema:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"default\",\"b\":\"default\",\"c\":\"default\",\"d\":\"default\",\"gone\":\"default\",\"list\":[\"one\",\"two\"],\"strict\":\"text\"}"},"kind":"ConfigMap","metadata":{"name":"helm-skip-schema"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-override-files:
  - {"apiVersion":"v1","data":{"kept":"yes","tag":"own"},"kind":"ConfigMap","metadata":{"name":"from-file"}}
helm-repository:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"one\",\"b\":\"1.2.0\",\"c\":\"one\",\"d\":\"one\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"helm-repository"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
sources-with-refs:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"root\",\"b\":\"default\",\"c\":\"other\",\"d\":\"lent\\n\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"sources-with-refs"}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"from-other"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
sources-spell-one-commit-twice:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"one\",\"b\":\"one\",\"c\":\"one\",\"d\":\"one\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"sources-spell-one-commit-twice"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
sources-lend-at-two-commits:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"one\",\"b\":\"one\",\"c\":\"one\",\"d\":\"one\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"sources-lend-at-two-commits"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
helm-name-that-is-too-long-to-be-the-name-of-a-release:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"default\",\"b\":\"default\",\"c\":\"default\",\"d\":\"default\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"short"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
sources-at-head-and-main:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"root\",\"b\":\"default\",\"c\":\"default\",\"d\":\"default\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"sources-at-head-and-main"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
sources-with-unused-revision:
  - {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"widgets.example.com"}}
  - {"apiVersion":"v1","data":{"namespace":"shop","values":"{\"a\":\"one\",\"b\":\"one\",\"c\":\"one\",\"d\":\"one\",\"gone\":\"default\",\"list\":[\"one\",\"two\"]}"},"kind":"ConfigMap","metadata":{"name":"sources-with-unused-revision"}}
  - {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/hook":"test"},"name":"test"}}
kustomize-overlay:
  - {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"team":"own"},"name":"own-shop"},"spec":{"selector":{"matchLabels":{"app":"shop"}},"template":{"metadata":{"annotations":{"team":"own"},"labels":{"app":"shop"}},"spec":{"containers":[{"image":"shop:1","name":"shop"},{"image":"mirror/proxy:1","name":"proxy"},{"image":"registry:5000/log:1","name":"log"}]}}}}
  - {"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"own"}}
kustomize:
  - {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"team":"own"},"name":"own-shop"},"spec":{"selector":{"matchLabels":{"app":"shop"}},"template":{"metadata":{"annotations":{"team":"own"},"labels":{"app":"shop"}},"spec":{"containers":[{"image":"shop:1","name":"shop"},{"image":"mirror/proxy:1","name":"proxy"},{"image":"registry:5000/log:1","name":"log"}]}}}}
kustomize-names:
  - {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"team":"own"},"name":"a-shop-z","namespace":"elsewhere"},"spec":{"replicas":3,"selector":{"matchLabels":{"app":"shop"}},"template":{"metadata":{"annotations":{"team":"own"},"labels":{"app":"shop"}},"spec":{"containers":[{"image":"shop:1","name":"shop"},{"image":"mirror/proxy:1","name":"proxy"},{"image":"registry:5000/log:1","name":"log"}]}}}}
kustomize-images:
  - {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"team":"own"},"name":"own-shop"},"spec":{"selector":{"matchLabels":{"app":"shop"}},"template":{"metadata":{"annotations":{"team":"own"},"labels":{"app":"shop"}},"spec":{"containers":[{"image":"registry:5000/shop:kustomize-images","name":"shop"},{"image":"proxy:2","name":"proxy"},{"image":"registry:5000/log@sha256:abc","name":"log"}]}}}}
kustomize-images-kept:
  - {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"team":"own"},"name":"own-shop"},"spec":{"selector":{"matchLabels":{"app":"shop"}},"template":{"metadata":{"annotations":{"team":"own"},"labels":{"app":"shop"}},"spec":{"containers":[{"image":"store:1","name":"shop"},{"image":"mirror/proxy:3","name":"proxy"},{"image":"registry:5000/log:2@sha256:abc","name":"log"}]}}}}
kustomize-labels:
  - {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"by":"$ARGOCD_APP_NAME","team":"own"},"labels":{"by":"kustomize-labels"},"name":"own-shop"},"spec":{"selector":{"matchLabels":{"app":"shop","by":"kustomize-labels"}},"template":{"metadata":{"annotations":{"by":"$ARGOCD_APP_NAME","team":"own"},"labels":{"app":"shop","by":"kustomize-labels"}},"spec":{"containers":[{"image":"shop:1","name":"shop"},{"image":"mirror/proxy:1","name":"proxy"},{"image":"registry:5000/log:1","name":"log"}]}}}}
kustomize-labels-without-selector:
  - {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"team":"own"},"labels":{"a":"b"},"name":"own-shop"},"spec":{"selector":{"matchLabels":{"app":"shop"}},"template":{"metadata":{"annotations":{"team":"own"},"labels":{"app":"shop"}},"spec":{"containers":[{"image":"shop:1","name":"shop"},{"image":"mirror/proxy:1","name":"proxy"},{"image":"registry:5000/log:1","name":"log"}]}}}}
kustomize-labels-in-templates:
  - {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"team":"own"},"labels":{"a":"b"},"name":"own-shop"},"spec":{"selector":{"matchLabels":{"app":"shop"}},"template":{"metadata":{"annotations":{"team":"own"},"labels":{"a":"b","app":"shop"}},"spec":{"containers":[{"image":"shop:1","name":"shop"},{"image":"mirror/proxy:1","name":"proxy"},{"image":"registry:5000/log:1","name":"log"}]}}}}
kustomize-annotations:
  - {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"team":"kustomize-annotations"},"name":"own-shop"},"spec":{"selector":{"matchLabels":{"app":"shop"}},"template":{"metadata":{"annotations":{"team":"kustomize-annotations"},"labels":{"app":"shop"}},"spec":{"containers":[{"image":"shop:1","name":"shop"},{"image":"mirror/proxy:1","name":"proxy"},{"image":"registry:5000/log:1","name":"log"}]}}}}
kustomize-patches:
  - {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"team":"own"},"name":"own-shop"},"spec":{"paused":true,"selector":{"matchLabels":{"app":"shop"}},"template":{"metadata":{"annotations":{"team":"own"},"labels":{"app":"shop"}},"spec":{"containers":[{"image":"shop:1","name":"shop"},{"image":"mirror/proxy:1","name":"proxy"},{"image":"registry:5000/log:1","name":"log"}]}}}}
kustomize-components:
  - {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{"team":"own"},"name":"own-shop"},"spec":{"selector":{"matchLabels":{"app":"shop"}},"template":{"metadata":{"annotations":{"team":"own"},"labels":{"app":"shop"}},"spec":{"containers":[{"image":"shop:1","name":"shop"},{"image":"mirror/proxy:1","name":"proxy"},{"image":"registry:5000/log:1","name":"log"}]}}}}
  - {"apiVersion":"v1","data":{"a":"b"},"kind":"ConfigMap","metadata":{"annotations":{"team":"own"},"name":"own-extra-4h2mbtbbt6"}}
list:
  - {"metadata":{"annotations":{"shown":"s {{absent}}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"app-a","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"{{values.size}} {{absent}}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"app-b","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
list-go:
  - {"metadata":{"annotations":{"shown":"{\"deep\":{\"number\":1},\"name\":\"Feature/A_b\"} \u003cno value\u003e feature 1 number: 1"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"feature-a-b","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"{\"name\":\"second\"} \u003cno value\u003e second 0 null"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"second","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
list-selector:
  - {"metadata":{"name":"b","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"name":"c","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
list-own-template:
  - {"metadata":{"finalizers":["resources-finalizer.argocd.argoproj.io"],"labels":{"own":"a"},"name":"a","namespace":"argocd"},"spec":{"destination":{"namespace":"own","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"b","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
directories:
  - {"metadata":{"annotations":{"shown":"teams/Blue_Team teams Blue_Team teams/Blue_Teamteams/Blue_Team"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"blue-team","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"teams/green teams green teams/greenteams/green"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"green","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
directories-go:
  - {"metadata":{"annotations":{"shown":"{\"team\":{\"path\":{\"basename\":\"Blue_Team\",\"basenameNormalized\":\"blue-team\",\"path\":\"teams/Blue_Team\",\"segments\":[\"teams\",\"Blue_Team\"]}}}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"blue-team","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"{\"team\":{\"path\":{\"basename\":\"green\",\"basenameNormalized\":\"green\",\"path\":\"teams/green\",\"segments\":[\"teams\",\"green\"]}}}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"green","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
directories-deep:
  - {"metadata":{"annotations":{"shown":"{\"path\":{\"basename\":\"nested\",\"basenameNormalized\":\"nested\",\"path\":\"teams/green/nested\",\"segments\":[\"teams\",\"green\",\"nested\"]}}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"nested","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
files:
  - {"metadata":{"annotations":{"shown":"1.5 c fleet/us/east config.json us"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"us","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"3 a fleet/eu config.json eu"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"eu","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
files-go:
  - {"metadata":{"annotations":{"shown":"{\"cluster\":{\"name\":\"eu\",\"size\":3,\"zones\":[\"a\",\"b\"]},\"path\":{\"basename\":\"eu\",\"basenameNormalized\":\"eu\",\"filename\":\"config.json\",\"filenameNormalized\":\"config.json\",\"path\":\"fleet/eu\",\"segments\":[\"fleet\",\"eu\"]},\"tier\":\"gold\"}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"eu","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"{\"cluster\":{\"name\":\"us\",\"size\":1.5,\"zones\":[\"c\"]},\"path\":{\"basename\":\"east\",\"basenameNormalized\":\"east\",\"filename\":\"config.json\",\"filenameNormalized\":\"config.json\",\"path\":\"fleet/us/east\",\"segments\":[\"fleet\",\"us\",\"east\"]},\"tier\":\"silver\"}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"us","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
files-star-crosses-folders:
  - {"metadata":{"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"us","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
clusters:
  - {"metadata":{"annotations":{"shown":"https://kubernetes.default.svc {{metadata.labels.env}} {{metadata.annotations.region}} in-cluster"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"in-cluster","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"https://prod.example.com prod eu Prod_1"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"prod-1","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"https://staging.example.com staging {{metadata.annotations.region}} staging"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"staging","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
clusters-go:
  - {"metadata":{"annotations":{"shown":"{\"metadata\":{\"annotations\":{\"region\":\"eu\"},\"labels\":{\"argocd.argoproj.io/secret-type\":\"cluster\",\"env\":\"prod\"}},\"name\":\"Prod_1\",\"nameNormalized\":\"prod-1\",\"project\":\"\",\"server\":\"https://prod.example.com\"}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"prod-1","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
clusters-flat:
  - {"metadata":{"annotations":{"shown":"2"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"all","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
matrix:
  - {"metadata":{"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"blue-team-prod-1","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"green-prod-1","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
matrix-second-reads-first:
  - {"metadata":{"annotations":{"shown":"{\"name\":\"first\",\"part\":\"x\",\"parts\":[{\"part\":\"x\"},{\"part\":\"z\"}],\"path\":{\"basename\":\"fleet\",\"basenameNormalized\":\"fleet\",\"filename\":\"many.yaml\",\"filenameNormalized\":\"many.yaml\",\"path\":\"fleet\",\"segments\":[\"fleet\"]}}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"first-x","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"{\"name\":\"first\",\"part\":\"z\",\"parts\":[{\"part\":\"x\"},{\"part\":\"z\"}],\"path\":{\"basename\":\"fleet\",\"basenameNormalized\":\"fleet\",\"filename\":\"many.yaml\",\"filenameNormalized\":\"many.yaml\",\"path\":\"fleet\",\"segments\":[\"fleet\"]}}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"first-z","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"{\"name\":\"second\",\"part\":\"w\",\"parts\":[{\"part\":\"w\"}],\"path\":{\"basename\":\"fleet\",\"basenameNormalized\":\"fleet\",\"filename\":\"many.yaml\",\"filenameNormalized\":\"many.yaml\",\"path\":\"fleet\",\"segments\":[\"fleet\"]}}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"second-w","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
matrix-git-reads-first:
  - {"metadata":{"annotations":{"shown":"{\"cluster\":{\"name\":\"eu\",\"size\":3,\"zones\":[\"a\",\"b\"]},\"path\":{\"basename\":\"eu\",\"basenameNormalized\":\"eu\",\"filename\":\"config.json\",\"filenameNormalized\":\"config.json\",\"path\":\"fleet/eu\",\"segments\":[\"fleet\",\"eu\"]},\"region\":\"eu\",\"tier\":\"first\"}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"eu","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
merge:
  - {"metadata":{"annotations":{"shown":"{\"deep\":{\"x\":1,\"z\":2},\"name\":\"a\",\"size\":\"l\"}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"a","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"{\"name\":\"b\",\"size\":\"s\"}"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"b","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
merge-in-matrix:
  - {"metadata":{"annotations":{"shown":"l"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"shop-prod-1","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"s"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"shop-in-cluster","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
  - {"metadata":{"annotations":{"shown":"s"},"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"shop-staging","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
template-patch:
  - {"metadata":{"finalizers":["own","resources-finalizer.argocd.argoproj.io"],"labels":{"patched":"yes"},"name":"a","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"},"syncPolicy":{"automated":{"prune":true}}}}
  - {"metadata":{"finalizers":["own","resources-finalizer.argocd.argoproj.io"],"labels":{"patched":"yes"},"name":"b","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"path":"plain","repoURL":"https://git.example.com/gitops.git"}}}
nulls-in-values:
  - {"metadata":{"finalizers":["resources-finalizer.argocd.argoproj.io"],"name":"a","namespace":"argocd"},"spec":{"destination":{"namespace":"shop","server":"https://kubernetes.default.svc"},"project":"default","source":{"helm":{"valuesObject":{"a":{"c":"a"}}},"path":"charts/echo","repoURL":"https://git.example.com/gitops.git"}}}
