version: "2"
run:
  tests: true
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - intrange
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        ledger:
          files: ["**/ledger/**", "!**/cmd/**"]
          deny:
            - { pkg: sentinel/orchestrator, desc: the ledger stores opaque records }
            - { pkg: sentinel/sources, desc: the ledger stores opaque records }
            - { pkg: sentinel/dispatch, desc: the ledger stores opaque records }
        sources:
          files: ["**/sources/**"]
          deny:
            - { pkg: sentinel/orchestrator, desc: imports run from the orchestrator down }
            - { pkg: sentinel/dispatch, desc: sources and dispatch meet only in the orchestrator }
            - { pkg: sentinel/ledger, desc: only the orchestrator writes events }
        dispatch:
          files: ["**/dispatch/**"]
          deny:
            - { pkg: sentinel/orchestrator, desc: imports run from the orchestrator down }
            - { pkg: sentinel/sources, desc: sources and dispatch meet only in the orchestrator }
            - { pkg: sentinel/ledger, desc: only the orchestrator writes events }
        hookgate:
          files: ["**/hookgate/**", "!$test"]
          deny:
            - { pkg: sentinel/orchestrator, desc: the gate holds no daemon code }
            - { pkg: sentinel/sources, desc: the gate holds no daemon code }
            - { pkg: sentinel/dispatch, desc: the gate holds no daemon code }
            - { pkg: sentinel/ledger, desc: the gate holds no daemon code }
            - { pkg: go.etcd.io/bbolt, desc: the gate must start in a millisecond }
            - { pkg: net/http, desc: the gate must start in a millisecond }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [sentinel]
