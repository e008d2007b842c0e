version: "2"

run:
  tests: true

linters:
  # govet is left to `go vet`, which .ci/run runs beside this.
  default: none
  enable: [depguard, errcheck, ineffassign, misspell, nolintlint, staticcheck, unconvert, unused]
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
        vcs:
          files: ["${base-path}/vcs/**"]
          list-mode: lax
          allow:
            - github.com/leadline-bot/leadline/vcs
            - github.com/leadline-bot/leadline/config
          deny:
            - {pkg: github.com/leadline-bot/leadline, desc: vcs may import only config}
        config:
          files: ["${base-path}/config/**"]
          list-mode: lax
          allow:
            - github.com/leadline-bot/leadline/config
          deny:
            - {pkg: github.com/leadline-bot/leadline, desc: config imports nothing of ours}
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
