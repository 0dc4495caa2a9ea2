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
    - forbidigo
    - intrange
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        top:
          files: ["!**/cmd/**"]
          deny:
            - { pkg: sentinel/cmd, desc: imports run from cmd down }
        temporal:
          files: ["!**/dispatch/fleet/**", "!**/cmd/sentinel-fleet/**"]
          deny:
            - { pkg: go.temporal.io, desc: only sentinel-fleet links Temporal's SDK }
            - { pkg: sentinel/dispatch/fleet, desc: only sentinel-fleet links Temporal's SDK }
        core: # does no I/O
          files: ["**/orchestrator/core/**", "!$test"]
          list-mode: strict
          allow:
            - cmp
            - crypto/sha256
            - errors
            - fmt
            - maps
            - slices
            - strings
            - time
            - sentinel/dispatch/claim$
            - sentinel/dispatch/verdict$
            - sentinel/internal/config$
            - sentinel/internal/scope$
            - sentinel/sources$
        internal:
          files: ["**/internal/**", "!**/cmd/**"]
          deny:
            - { pkg: sentinel/orchestrator, desc: shared plumbing knows none of its users }
            - { pkg: sentinel/sources, desc: shared plumbing knows none of its users }
            - { pkg: sentinel/dispatch, desc: shared plumbing knows none of its users }
            - { pkg: sentinel/ledger, desc: shared plumbing knows none of its users }
            - { pkg: sentinel/hookgate, desc: shared plumbing knows none of its users }
        ledger:
          files: ["**/ledger/**", "!**/cmd/**"]
          deny:
            - { pkg: sentinel/orchestrator, desc: the ledger stores opaque records }
            - { pkg: sentinel/sources, desc: the ledger stores opaque records }
            - { pkg: sentinel/dispatch, desc: the ledger stores opaque records }
            - { pkg: sentinel/hookgate, desc: the ledger stores opaque records }
        sources:
          files: ["**/sources/**"]
          deny:
            - { pkg: sentinel/orchestrator, desc: imports run from the orchestrator down }
            - { pkg: sentinel/dispatch, desc: sources and dispatch meet only in the orchestrator }
            - { pkg: sentinel/ledger, desc: only the orchestrator writes events }
            - { pkg: sentinel/hookgate, desc: sources know nothing of agents }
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
    forbidigo:
      forbid:
        - { pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$', msg: the core reads no clock }
        - { pattern: '^fmt\.(Print|Scan)', msg: the core does no I/O }
  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [forbidigo], path-except: orchestrator/core/ }
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [sentinel]
