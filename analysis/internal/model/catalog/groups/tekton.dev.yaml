group: tekton.dev
sources:
  - https://github.com/tektoncd/pipeline/tree/main/pkg/apis/pipeline/v1
kinds:
  ClusterTask: {scope: Cluster}
  Task, Pipeline, StepAction, TaskRun, PipelineRun: {scope: Namespaced}
  Pipeline:
    references:
      - at: spec.tasks|finally[].taskRef
        to: Task
        or: [ClusterTask]
        if: "!has(self.resolver) && !has(self.bundle) && !has(self.apiVersion)"
        except: ["*$(*"]
        minor: true
        otherwise: every run of it fails
    checks:
      - at: spec.tasks[].runAfter[]
        by: webhook
        rule: object.spec.tasks.exists(task, task.name == self)
        says: is `{{ self }}`, and the pipeline has no such task
      - at: spec.tasks|finally[].workspaces[]
        by: webhook
        rule: >-
          object.spec.?workspaces.orValue([])
            .exists(w, w.name == (self.?workspace.orValue('') == '' ? self.name : self.workspace))
        says: needs a workspace that the pipeline does not declare
      - at: spec.tasks|finally[].params[].value
        by: webhook
        rule: >-
          self.findAll('[$][(]params[.][\\w-]+[)]')
            .all(use, object.spec.?params.orValue([]).exists(p, use == '$(params.' + p.name + ')'))
        says: uses a parameter that the pipeline does not declare
      - at: spec.tasks|finally[].params[].value
        by: webhook
        rule: >-
          self.findAll('[$][(]tasks[.][\\w-]+[.]results[.][\\w-]+[)]')
            .all(use, object.spec.tasks.exists(task, task.name == use.split('.')[1]))
        says: uses the result of a task that the pipeline lacks
---
- finds: [has no such task, needs a workspace, uses a parameter, uses the result]
  change: |2
     apiVersion: tekton.dev/v1
     kind: Pipeline
     metadata: {name: release}
     spec:
       params: [{name: url}]
       tasks:
         - {name: clone, taskRef: {name: clone}, params: [{name: url, value: $(params.url)}]}
    +    - name: build
    +      taskRef: {name: build}
    +      runAfter: [fetch]
    +      workspaces: [{name: source}]
    +      params:
    +        - {name: image, value: $(params.image)}
    +        - {name: commit, value: $(tasks.fetch.results.commit)}
