# Each owner is given to Argo CD and to the controller. One whose name starts with "refused" must fail in both.
# The tests add apiVersion, namespace and, to an Application, its project and destination.
kind: Application
metadata: {name: directory}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: plain}
---
kind: Application
metadata: {name: directory-untidy-path}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: ./plain/sub/,
      targetRevision: main}
---
kind: Application
metadata: {name: directory-recurse}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: plain,
      directory: {recurse: true}}
---
kind: Application
metadata: {name: directory-include}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: plain,
      directory: {recurse: true, include: "{*.json,sub/*}"}}
---
kind: Application
metadata: {name: directory-exclude}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: plain,
      directory: {recurse: true, include: "*.yaml", exclude: "sub/deep/*"}}
---
kind: Application
metadata: {name: directory-of-another-repository}
spec:
  source: {repoURL: "https://git.example.com/other.git", path: manifests}
---
kind: Application
metadata: {name: directory-forced-on-chart}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: both,
      directory: {recurse: true, include: "templates/*"}}
---
kind: Application
metadata: {name: refused-directory-syntax}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: broken/syntax}
---
kind: Application
metadata: {name: refused-directory-second-document}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: broken/second}
---
kind: Application
metadata: {name: refused-directory-json}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: broken/json}
---
kind: Application
metadata: {name: refused-missing-path}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: absent}
---
kind: Application
metadata: {name: refused-file-as-path}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: plain/a.yaml}
---
kind: Application
metadata: {name: refused-absolute-path}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: /plain}
---
kind: Application
metadata: {name: refused-two-tools}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: both,
      helm: {releaseName: a}, kustomize: {namePrefix: a}}
---
kind: Application
metadata: {name: jsonnet}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: jsonnet/app,
      directory: {jsonnet: {libs: [jsonnet/lib],
        tlas: [{name: size, value: large}, {name: count, value: "1 + 1", code: true}],
        extVars: [{name: app, value: $ARGOCD_APP_NAME}, {name: flag, value: "false", code: true}]}}}
---
kind: Application
metadata: {name: jsonnet-single}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: jsonnet/single}
---
kind: Application
metadata: {name: refused-jsonnet-import}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: broken/jsonnet}
---
kind: Application
metadata: {name: chart-and-kustomization}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: both}
---
kind: Application
metadata: {name: chart-and-kustomization-as-chart}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: both,
      helm: {releaseName: both}}
---
kind: Application
metadata: {name: helm}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo}
---
kind: Application
metadata: {name: helm-precedence}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {valueFiles: [one.yaml, two.yaml], values: "{c: inline, d: inline}", parameters: [{name: d, value: parameter}]}}
---
kind: Application
metadata: {name: helm-values-object}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {values: "{a: text, b: text}", valuesObject: {b: object, large: 10000000, gone: null}}}
---
kind: Application
metadata: {name: helm-parameters}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {parameters: [{name: a, value: "1", forceString: true}, {name: a, value: "2"}, {name: b, value: "true"},
        {name: c, value: "x,y"}, {name: d, value: "{x,y}"}, {name: gone, value: "null"}, {name: 'dotted\.key', value: 'x\,y'},
        {name: "items[0].name", value: "10000000"}, {name: empty, value: ""}]}}
---
kind: Application
metadata: {name: helm-file-parameters}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {parameters: [{name: a, value: lost}], fileParameters: [{name: a, path: note.txt}]}}
---
kind: Application
metadata: {name: helm-paths}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {valueFiles: [../../other/values.yaml, /values/root.yaml, absent.yaml], ignoreMissingValueFiles: true}}
---
kind: Application
metadata: {name: helm-glob}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {valueFiles: [two.yaml, "[ot]*.yaml"]}}
---
kind: Application
metadata: {name: helm-values-by-address}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {valueFiles: ["https://charts.example.com/values.yaml"]}}
---
kind: Application
metadata: {name: helm-variables}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {valueFiles: [/values/$ARGOCD_APP_NAME.yaml],
        parameters: [{name: a, value: "${ARGOCD_APP_NAMESPACE} $ARGOCD_APP_SOURCE_PATH $ARGOCD_APP_PROJECT_NAME $$KEPT $UNSET"}]}}
---
kind: Application
metadata: {name: helm-release}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {releaseName: other, namespace: elsewhere, skipCrds: true, skipTests: true}}
---
kind: Application
metadata: {name: helm-cluster}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {kubeVersion: 1.29.0, valuesObject: {showCluster: true}}}
---
kind: Application
metadata: {name: helm-api-versions}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {kubeVersion: "1.30", apiVersions: [example.com/v1/Gadget], valuesObject: {showCluster: true}}}
---
kind: Application
metadata: {name: helm-skip-schema}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {skipSchemaValidation: true, valuesObject: {strict: text}}}
---
kind: Application
metadata: {name: helm-override-files}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/updated,
      helm: {valuesObject: {kept: "yes"}, parameters: [{name: replaced, value: x}]}}
---
kind: Application
metadata: {name: helm-repository}
spec:
  source: {repoURL: "https://charts.example.com", chart: echo, targetRevision: 1.2.0,
      helm: {valueFiles: [one.yaml], parameters: [{name: b, value: $ARGOCD_APP_REVISION}]}}
---
kind: Application
metadata: {name: refused-helm-schema}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {valuesObject: {strict: text}}}
---
kind: Application
metadata: {name: refused-helm-values-file}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {valueFiles: [absent.yaml]}}
---
kind: Application
metadata: {name: refused-helm-values-syntax}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
      helm: {values: "a: ["}}
---
kind: Application
metadata: {name: refused-helm-without-chart}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: plain,
      helm: {releaseName: plain}}
---
kind: Application
metadata: {name: sources-with-refs}
spec:
  sources:
    - {repoURL: "https://charts.example.com", chart: echo, targetRevision: 1.2.0,
      helm: {valueFiles: [$here/values/root.yaml, $there/values.yaml], fileParameters: [{name: d, path: $there/note.txt}]}}
    - {repoURL: "https://git.example.com/gitops.git", ref: here}
    - {repoURL: "https://git.example.com/other.git", ref: there, path: manifests}
---
kind: Application
metadata: {name: refused-unknown-ref}
spec:
  sources:
    - {repoURL: "https://charts.example.com", chart: echo, targetRevision: 1.2.0, helm: {valueFiles: [$valeus/values/root.yaml], ignoreMissingValueFiles: true}}
    - {repoURL: "https://git.example.com/gitops.git", ref: values}
---
kind: Application
metadata: {name: refused-chart-at-another-commit}
spec:
  sources:
    - {repoURL: "https://git.example.com/gitops.git", path: charts/echo, targetRevision: earlier,
      helm: {valueFiles: [$a/values/root.yaml]}}
    - {repoURL: "https://git.example.com/gitops.git", ref: a, targetRevision: main}
---
kind: Application
metadata: {name: refused-values-at-another-commit}
spec:
  sources:
    - {repoURL: "https://git.example.com/gitops.git", path: charts/echo, targetRevision: main,
      helm: {valueFiles: [$a/values/root.yaml]}}
    - {repoURL: "https://git.example.com/gitops.git", ref: a, targetRevision: earlier}
---
kind: Application
metadata: {name: sources-spell-one-commit-twice}
spec:
  sources:
    - {repoURL: "https://git.example.com/gitops.git", path: charts/echo, targetRevision: main,
      helm: {valueFiles: [$a/values/root.yaml, $b/charts/echo/one.yaml]}}
    - {repoURL: "https://git.example.com/gitops.git", ref: a, targetRevision: main}
    - {repoURL: "https://git.example.com/gitops.git", ref: b, targetRevision: HEAD}
---
kind: Application
metadata: {name: sources-lend-at-two-commits}
spec:
  sources:
    - {repoURL: "https://charts.example.com", chart: echo, targetRevision: 1.2.0,
      helm: {valueFiles: [$a/values/root.yaml, $b/charts/echo/one.yaml]}}
    - {repoURL: "https://git.example.com/gitops.git", ref: a, targetRevision: main}
    - {repoURL: "https://git.example.com/gitops.git", ref: b, targetRevision: earlier}
---
kind: Application
metadata: {name: refused-name-that-is-too-long-to-be-the-name-of-a-release}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo}
---
kind: Application
metadata: {name: helm-name-that-is-too-long-to-be-the-name-of-a-release}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo, helm: {releaseName: short}}
---
kind: Application
metadata: {name: refused-ref-to-a-chart}
spec:
  sources:
    - {repoURL: "https://git.example.com/gitops.git", path: charts/echo, targetRevision: main,
      helm: {valueFiles: [$a/one.yaml]}}
    - {repoURL: "https://charts.example.com", chart: echo, targetRevision: 1.2.0, ref: a}
---
kind: Application
metadata: {name: sources-at-head-and-main}
spec:
  sources:
    - {repoURL: "https://git.example.com/gitops.git", path: charts/echo, targetRevision: HEAD,
      helm: {valueFiles: [$a/values/root.yaml]}}
    - {repoURL: "https://git.example.com/gitops.git", ref: a, targetRevision: main}
---
kind: Application
metadata: {name: sources-with-unused-revision}
spec:
  sources:
    - {repoURL: "https://git.example.com/gitops.git", path: charts/echo, targetRevision: earlier,
      helm: {valueFiles: [one.yaml]}}
    - {repoURL: "https://git.example.com/gitops.git", ref: a, targetRevision: main}
---
kind: Application
metadata: {name: kustomize-overlay}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/overlay}
---
kind: Application
metadata: {name: refused-kustomize-far-resource}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/far-resource}
---
kind: Application
metadata: {name: refused-kustomize-far-patch}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/far-patch}
---
kind: Application
metadata: {name: refused-kustomize-far-data}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/far-data}
---
kind: Application
metadata: {name: refused-kustomize-chart}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/chart}
---
kind: Application
metadata: {name: kustomize}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base}
---
kind: Application
metadata: {name: kustomize-names}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {namePrefix: a-, nameSuffix: -z, namespace: elsewhere, replicas: [{name: shop, count: "3"}]}}
---
kind: Application
metadata: {name: kustomize-images}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {images: ["shop=registry:5000/shop:$ARGOCD_APP_NAME", "proxy:2", "registry:5000/log@sha256:abc"]}}
---
kind: Application
metadata: {name: kustomize-images-kept}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {images: [shop=store, "proxy=*:3", "registry:5000/log:2@sha256:abc"]}}
---
kind: Application
metadata: {name: kustomize-labels}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {commonLabels: {by: $ARGOCD_APP_NAME}, commonAnnotations: {by: $ARGOCD_APP_NAME}}}
---
kind: Application
metadata: {name: kustomize-labels-without-selector}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {commonLabels: {a: b}, labelWithoutSelector: true}}
---
kind: Application
metadata: {name: kustomize-labels-in-templates}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {commonLabels: {a: b}, labelWithoutSelector: true, labelIncludeTemplates: true}}
---
kind: Application
metadata: {name: kustomize-annotations}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {commonAnnotations: {team: $ARGOCD_APP_NAME}, forceCommonAnnotations: true, commonAnnotationsEnvsubst: true}}
---
kind: Application
metadata: {name: kustomize-patches}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {patches: [{target: {kind: Deployment}, patch: "- {op: add, path: /spec/paused, value: true}"}]}}
---
kind: Application
metadata: {name: kustomize-components}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {components: [../extra, ../absent], ignoreMissingComponents: true}}
---
kind: Application
metadata: {name: refused-kustomize-component}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {components: [../absent]}}
---
kind: Application
metadata: {name: refused-kustomize-annotation}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {commonAnnotations: {team: other}}}
---
kind: Application
metadata: {name: refused-kustomize-image}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {images: [shop]}}
---
kind: Application
metadata: {name: refused-kustomize-replicas}
spec:
  source: {repoURL: "https://git.example.com/gitops.git", path: kustomize/base,
      kustomize: {replicas: [{name: absent, count: 2}]}}
---
kind: ApplicationSet
metadata: {name: list}
spec:
  generators:
    - list: {elements: [{name: a, values: {size: s}}, {name: b}]}
  template:
    metadata:
      name: 'app-{{ name }}'
      annotations: {shown: '{{values.size}} {{absent}}'}
---
kind: ApplicationSet
metadata: {name: list-go}
spec:
  goTemplate: true
  generators:
    - list: {elements: [{name: Feature/A_b, deep: {number: 1}}], elementsYaml: "[{name: second}]"}
  template:
    metadata:
      name: '{{ normalize .name }}'
      annotations: {shown: '{{ toJson . }} {{ .absent }} {{ slugify 8 .name }} {{ dig "deep" "number" 0 . }} {{ toYaml .deep }}'}
---
kind: ApplicationSet
metadata: {name: list-selector}
spec:
  syncPolicy: {preserveResourcesOnDeletion: true}
  generators:
    - list: {elements: [{name: a, env: dev}, {name: b, env: prod}, {name: c}]}
      selector: {matchExpressions: [{key: env, operator: NotIn, values: [dev]}]}
  template:
    metadata:
      name: '{{name}}'
---
kind: ApplicationSet
metadata: {name: list-own-template}
spec:
  generators:
    - list: {elements: [{name: a}], template: {metadata: {labels: {own: "{{name}}"}}, spec: {project: "", destination: {namespace: own}}}}
    - list: {elements: [{name: b}]}
  template:
    metadata:
      name: '{{name}}'
---
kind: ApplicationSet
metadata: {name: directories}
spec:
  generators:
    - git: {repoURL: "https://git.example.com/gitops.git", revision: HEAD, directories: [{path: "teams/*"}, {path: teams/old, exclude: true}], values: {twice: "{{path}}{{path}}"}}
  template:
    metadata:
      name: '{{path.basenameNormalized}}'
      annotations: {shown: '{{path}} {{path[0]}} {{path.basename}} {{values.twice}}'}
---
kind: ApplicationSet
metadata: {name: directories-go}
spec:
  goTemplate: true
  generators:
    - git: {repoURL: "https://git.example.com/gitops.git", revision: HEAD, directories: [{path: "teams/*"}, {path: teams/old, exclude: true}], pathParamPrefix: team}
  template:
    metadata:
      name: '{{ .team.path.basenameNormalized }}'
      annotations: {shown: '{{ toJson . }}'}
---
kind: ApplicationSet
metadata: {name: directories-deep}
spec:
  goTemplate: true
  generators:
    - git: {repoURL: "https://git.example.com/gitops.git", revision: HEAD, directories: [{path: "teams/*/*"}, {path: "absent/*"}]}
  template:
    metadata:
      name: '{{ .path.basename }}'
      annotations: {shown: '{{ toJson . }}'}
---
kind: ApplicationSet
metadata: {name: files}
spec:
  generators:
    - git: {repoURL: "https://git.example.com/gitops.git", revision: HEAD, files: [{path: "fleet/**/config.json"}]}
  template:
    metadata:
      name: '{{cluster.name}}'
      annotations: {shown: '{{cluster.size}} {{cluster.zones.0}} {{path}} {{path.filename}} {{path[1]}}'}
---
kind: ApplicationSet
metadata: {name: files-go}
spec:
  goTemplate: true
  generators:
    - git: {repoURL: "https://git.example.com/gitops.git", revision: HEAD, files: [{path: "fleet/**/config.json"}]}
  template:
    metadata:
      name: '{{ .cluster.name }}'
      annotations: {shown: '{{ toJson . }}'}
---
kind: ApplicationSet
metadata: {name: files-star-crosses-folders}
spec:
  goTemplate: true
  generators:
    - git: {repoURL: "https://git.example.com/gitops.git", revision: HEAD, files: [{path: "fleet/*.json"}, {path: "fleet/eu/*", exclude: true}]}
  template:
    metadata:
      name: '{{ .cluster.name }}'
---
kind: ApplicationSet
metadata: {name: clusters}
spec:
  generators:
    - clusters: {values: {where: "{{name}}"}}
  template:
    metadata:
      name: '{{nameNormalized}}'
      annotations: {shown: '{{server}} {{metadata.labels.env}} {{metadata.annotations.region}} {{values.where}}'}
---
kind: ApplicationSet
metadata: {name: clusters-go}
spec:
  goTemplate: true
  generators:
    - clusters: {selector: {matchLabels: {env: prod}}}
  template:
    metadata:
      name: '{{ .nameNormalized }}'
      annotations: {shown: '{{ toJson . }}'}
---
kind: ApplicationSet
metadata: {name: clusters-flat}
spec:
  goTemplate: true
  generators:
    - clusters: {flatList: true, selector: {matchExpressions: [{key: env, operator: Exists}]}}
  template:
    metadata:
      name: 'all'
      annotations: {shown: '{{ len .clusters }}'}
---
kind: ApplicationSet
metadata: {name: matrix}
spec:
  generators:
    - matrix:
        generators:
          - git: {repoURL: "https://git.example.com/gitops.git", revision: HEAD, directories: [{path: "teams/*"}, {path: teams/old, exclude: true}]}
          - clusters: {selector: {matchLabels: {env: prod}}}
  template:
    metadata:
      name: '{{path.basenameNormalized}}-{{nameNormalized}}'
---
kind: ApplicationSet
metadata: {name: matrix-second-reads-first}
spec:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - git: {repoURL: "https://git.example.com/gitops.git", revision: HEAD, files: [{path: fleet/many.yaml}]}
          - list: {elements: [], elementsYaml: "{{ toJson .parts }}"}
  template:
    metadata:
      name: '{{ .name }}-{{ .part }}'
      annotations: {shown: '{{ toJson . }}'}
---
kind: ApplicationSet
metadata: {name: matrix-git-reads-first}
spec:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - list: {elements: [{region: eu, tier: first}]}
          - git: {repoURL: "https://git.example.com/gitops.git", revision: HEAD, files: [{path: "fleet/{{ .region }}/config.json"}]}
  template:
    metadata:
      name: '{{ .region }}'
      annotations: {shown: '{{ toJson . }}'}
---
kind: ApplicationSet
metadata: {name: merge}
spec:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [name]
        generators:
          - list: {elements: [{name: a, size: s, deep: {x: 1}}, {name: b, size: s}]}
          - list: {elements: [{name: a, size: l, deep: {z: 2}}, {name: c}]}
  template:
    metadata:
      name: '{{ .name }}'
      annotations: {shown: '{{ toJson . }}'}
---
kind: ApplicationSet
metadata: {name: merge-in-matrix}
spec:
  generators:
    - matrix:
        generators:
          - list: {elements: [{app: shop}]}
          - merge:
              mergeKeys: [server]
              generators:
                - clusters: {values: {size: s}}
                - list: {elements: [{server: "https://prod.example.com", values.size: l}]}
  template:
    metadata:
      name: '{{app}}-{{nameNormalized}}'
      annotations: {shown: '{{values.size}}'}
---
kind: ApplicationSet
metadata: {name: template-patch}
spec:
  goTemplate: true
  templatePatch: |
    metadata: {labels: {patched: "yes"}, finalizers: [own]}
    spec:
      project: other
      {{- if .prune }}
      syncPolicy: {automated: {prune: true}}
      {{- end }}
  generators:
    - list: {elements: [{name: a, prune: true}, {name: b, prune: false}]}
  template:
    metadata:
      name: '{{ .name }}'
---
kind: ApplicationSet
metadata: {name: refused-missing-key}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - list: {elements: [{name: a}]}
  template:
    metadata:
      name: '{{ .nmae }}'
---
kind: ApplicationSet
metadata: {name: refused-list-number}
spec:
  generators:
    - list: {elements: [{name: a, size: 1}]}
  template:
    metadata:
      name: '{{name}}'
---
kind: ApplicationSet
metadata: {name: refused-matrix-conflict}
spec:
  generators:
    - matrix: {generators: [{list: {elements: [{name: a}]}}, {list: {elements: [{name: b}]}}]}
  template:
    metadata:
      name: '{{name}}'
---
kind: ApplicationSet
metadata: {name: refused-merge-twice}
spec:
  generators:
    - merge: {mergeKeys: [name], generators: [{list: {elements: [{name: a}, {name: a}]}}, {list: {elements: [{name: a}]}}]}
  template:
    metadata:
      name: '{{name}}'
---
kind: ApplicationSet
metadata: {name: nulls-in-values}
spec:
  generators: [{list: {elements: [{name: a}]}}]
  template:
    metadata: {name: "{{name}}"}
    spec:
      source: {repoURL: "https://git.example.com/gitops.git", path: charts/echo,
        helm: {valuesObject: {a: {b: null, c: "{{name}}"}, gone: null}}}
