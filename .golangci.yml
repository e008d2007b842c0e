version: "2"

run:
  tests: true

linters:
  # govet is left to `go vet`, which .ci/run runs beside this.
  default: none
  enable: [depguard, errcheck, ineffassign, lll, misspell, nolintlint, staticcheck, unconvert, unused]
  settings:
    depguard:
      rules:
        bot:
          files: ["${base-path}/bot/**"]
          deny:
            - {pkg: github.com/leadline-bot/leadline/cmd, desc: "imports run one way: cmd, bot, analysis and vcs, config"}
        analysis:
          files: ["${base-path}/analysis/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/leadline-bot/leadline/analysis
            - github.com/leadline-bot/leadline/config
            - github.com/leadline-bot/leadline/vcs/git$
          deny:
            - {pkg: github.com/leadline-bot/leadline, desc: analysis knows no forge and no bot}
            - {pkg: database/sql, desc: analysis knows no database}
        # Inside analysis/internal, a stage may import only those before it. The stages are in this order:
        # model, source, kube, render, discover, diff, rules, judge, locate, redact, review.
        model:
          files: ["${base-path}/analysis/internal/model/**"]
          deny:
            - &report {pkg: github.com/leadline-bot/leadline/analysis/report, desc: take the word from model}
            - &source {pkg: github.com/leadline-bot/leadline/analysis/internal/source, desc: a later stage}
            - &kube {pkg: github.com/leadline-bot/leadline/analysis/internal/kube, desc: a later stage}
            - &render {pkg: github.com/leadline-bot/leadline/analysis/internal/render, desc: a later stage}
            - &discover {pkg: github.com/leadline-bot/leadline/analysis/internal/discover, desc: a later stage}
            - &diff {pkg: github.com/leadline-bot/leadline/analysis/internal/diff, desc: a later stage}
            - &rules {pkg: github.com/leadline-bot/leadline/analysis/internal/rules, desc: a later stage}
            - &judge {pkg: github.com/leadline-bot/leadline/analysis/internal/judge, desc: a later stage}
            - &locate {pkg: github.com/leadline-bot/leadline/analysis/internal/locate, desc: a later stage}
            - &redact {pkg: github.com/leadline-bot/leadline/analysis/internal/redact, desc: a later stage}
            - &review {pkg: github.com/leadline-bot/leadline/analysis/internal/review, desc: a later stage}
        source:
          files: ["${base-path}/analysis/internal/source/**"]
          deny: [*report, *kube, *render, *discover, *diff, *rules, *judge, *locate, *redact, *review]
        kube:
          files: ["${base-path}/analysis/internal/kube/**"]
          deny: [*report, *render, *discover, *diff, *rules, *judge, *locate, *redact, *review]
        render:
          files: ["${base-path}/analysis/internal/render/**"]
          deny: [*report, *discover, *diff, *rules, *judge, *locate, *redact, *review]
        discover:
          files: ["${base-path}/analysis/internal/discover/**"]
          deny: [*report, *diff, *rules, *judge, *locate, *redact, *review]
        diff:
          files: ["${base-path}/analysis/internal/diff/**"]
          deny: [*report, *rules, *judge, *locate, *redact, *review]
        rules:
          files: ["${base-path}/analysis/internal/rules/**"]
          deny: [*report, *judge, *locate, *redact, *review]
        judge:
          files: ["${base-path}/analysis/internal/judge/**"]
          deny: [*locate, *redact, *review]
        locate:
          files: ["${base-path}/analysis/internal/locate/**"]
          deny: [*rules, *redact, *review]
        redact:
          files: ["${base-path}/analysis/internal/redact/**"]
          deny: [*rules, *review]
        tools:
          files: ["${base-path}/analysis/internal/discover/*.go", "${base-path}/analysis/internal/discover/scan/**"]
          deny:
            - {pkg: github.com/leadline-bot/leadline/analysis/internal/render/argocd, desc: a tool plugs in through discover/controllers}
            - {pkg: github.com/leadline-bot/leadline/analysis/internal/render/flux, desc: a tool plugs in through discover/controllers}
        vcs:
          files: ["${base-path}/vcs/**"]
          list-mode: lax
          allow:
            - github.com/leadline-bot/leadline/vcs
            - github.com/leadline-bot/leadline/config
            - github.com/leadline-bot/leadline/deploy/testprogram
          deny:
            - {pkg: github.com/leadline-bot/leadline, desc: vcs may import only config}
        config:
          files: ["${base-path}/config/**"]
          list-mode: lax
          allow:
            - github.com/leadline-bot/leadline/config
          deny:
            - {pkg: github.com/leadline-bot/leadline, desc: config imports nothing of ours}
    lll:
      line-length: 120
      tab-width: 4
    staticcheck:
      # After the defaults come five checks that need every dependency in SSA form, which takes four minutes.
      checks: [all, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022, -S1011, -SA4017, -SA4018, -SA4023, -SA5012]
    misspell:
      ignore-rules: [noteable] # GitLab spells it so
  exclusions:
    presets: [std-error-handling]
    rules:
      # Repositories still use the fields that Kustomize has deprecated.
      - {path: ^analysis/internal/render/kustomize/, text: "^SA1019: \\w+\\.(PatchesStrategicMerge|PatchesJson6902|Vars|CommonLabels) "}
      # The client works under its old import path.
      - {path: ^vcs/internal/gitlab/, text: "^SA1019: gl\\.(New)?Client "}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
