version: "2"

run:
  relative-path-mode: cfg

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/hanbeon-pay/hanbeon]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    # Errors: an outcome that is dropped or misread is how money goes missing.
    - errorlint
    - errname
    - exhaustive
    - nilerr
    - nilnesserr
    # Leaks of connections, rows and contexts.
    - bodyclose
    - fatcontext
    - noctx
    - rowserrcheck
    - sqlclosecheck
    # Security, and text that is not what it looks like.
    - bidichk
    - gosec
    # Slips that compile.
    - copyloopvar
    - durationcheck
    - gocheckcompilerdirectives
    - gocritic
    - makezero
    - reassign
    - wastedassign
    # Structure: the import directions below, and functions that can be read in one go.
    - depguard
    - gocognit
    - nestif
    - unconvert
    - unparam
    # One way to write each thing.
    - godox
    - intrange
    - misspell
    - modernize
    - nolintlint
    - predeclared
    - revive
    - sloglint
    - testifylint
    - usestdlibvars
    # Left out on purpose:
    #   wrapcheck     an error is wrapped where there is something to add, not at every return
    #   contextcheck  calls to Toss and lock releases are detached from the request by design
    #   paralleltest  tests run in parallel only where they mostly wait

  settings:
    exhaustive:
      default-signifies-exhaustive: true # The default branch is the "unknown" outcome.
    gocognit:
      min-complexity: 25
    gosec:
      excludes:
        - G104 # errcheck reports the same.
        - G115 # Sizes and counts are bounded by validation before they are converted.
        - G404 # math/rand makes jitter and seeded simulations; ids and keys come from crypto/rand.
    nolintlint:
      require-explanation: true
      require-specific: true
    sloglint:
      static-msg: true # Users' text goes in attributes, where it is quoted.
      key-naming-case: camel
    testifylint:
      disable:
        - require-error # assert is right inside goroutines and table loops.
        - float-compare # JSON numbers and metric samples are whole.
    depguard:
      rules:
        production:
          list-mode: lax
          files:
            - "$all"
            - "!$test"
            - "!**/devkit/**"
            - "!**/cmd/hanbeon/**"
            - "!**/internal/testenv/**"
            - "!${config-path}/test/**"
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/devkit
              desc: only cmd/hanbeon links the simulator, the demo shop and embedded storage
            - pkg: github.com/hanbeon-pay/hanbeon/internal/testenv
              desc: it is for tests
            - pkg: modernc.org/sqlite
              desc: devkit/embedded opens SQLite
            - pkg: github.com/riverqueue/river/riverdriver/riversqlite
              desc: devkit/embedded opens SQLite
            - pkg: github.com/alicebob/miniredis
              desc: devkit/embedded runs it
        shared:
          list-mode: lax
          files:
            - "${config-path}/internal/**"
            - "!${config-path}/internal/app/**"
            - "!$test"
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services
              desc: internal/app alone wires the services
        services:
          list-mode: lax
          files:
            - "**/services/**"
            - "!$test"
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/internal/app
              desc: a service takes what it needs as arguments
            - pkg: github.com/hanbeon-pay/hanbeon/internal/config
              desc: a service takes its settings as plain values
        order:
          list-mode: lax
          files:
            - "**/services/order/**"
            - "!$test"
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/payment
              desc: services meet only over gRPC
            - pkg: github.com/hanbeon-pay/hanbeon/services/webhook
              desc: services meet only over gRPC
        payment:
          list-mode: lax
          files:
            - "**/services/payment/**"
            - "!$test"
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order
              desc: services meet only over gRPC
            - pkg: github.com/hanbeon-pay/hanbeon/services/webhook
              desc: services meet only over gRPC
            - pkg: github.com/hanbeon-pay/hanbeon/gen/hanbeon/order
              desc: payment never calls order
        webhook:
          list-mode: lax
          files:
            - "**/services/webhook/**"
            - "!$test"
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order
              desc: services meet only over gRPC
            - pkg: github.com/hanbeon-pay/hanbeon/services/payment
              desc: services meet only over gRPC
            - pkg: github.com/hanbeon-pay/hanbeon/gen/hanbeon/order
              desc: webhook never calls order
        simulator:
          list-mode: lax
          files:
            - "**/devkit/tosssim/**"
            - "!$test"
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services
              desc: sharing no type with the adapter lets it catch the adapter's mistakes
            - pkg: github.com/hanbeon-pay/hanbeon/gen
              desc: it knows Toss's API and not ours
        order-pure:
          list-mode: lax
          files:
            - "**/services/order/internal/pricing/**"
            - "**/services/order/internal/lifecycle/**"
            - "!$test"
          allow:
            - github.com/hanbeon-pay/hanbeon/services/order/internal/pricing
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal
              desc: pricing and lifecycle are the bottom layer
            - pkg: database/sql
              desc: they are pure
            - pkg: net/http
              desc: they are pure
            - pkg: github.com/hanbeon-pay/hanbeon/internal/database
              desc: they are pure
        order-catalog:
          list-mode: lax
          files:
            - "**/services/order/internal/catalog/**"
            - "!$test"
          allow:
            - github.com/hanbeon-pay/hanbeon/services/order/internal/pricing
            - github.com/hanbeon-pay/hanbeon/services/order/internal/catalog
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal
              desc: only checkout spans subjects
        order-coupon:
          list-mode: lax
          files:
            - "**/services/order/internal/coupon/**"
            - "!$test"
          allow:
            - github.com/hanbeon-pay/hanbeon/services/order/internal/pricing
            - github.com/hanbeon-pay/hanbeon/services/order/internal/coupon
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal
              desc: only checkout spans subjects
        order-points:
          list-mode: lax
          files:
            - "**/services/order/internal/points/**"
            - "!$test"
          allow:
            - github.com/hanbeon-pay/hanbeon/services/order/internal/pricing
            - github.com/hanbeon-pay/hanbeon/services/order/internal/points
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal
              desc: only checkout spans subjects
        order-purchase:
          list-mode: lax
          files:
            - "**/services/order/internal/purchase/**"
            - "!$test"
          allow:
            - github.com/hanbeon-pay/hanbeon/services/order/internal/pricing
            - github.com/hanbeon-pay/hanbeon/services/order/internal/purchase
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal
              desc: only checkout spans subjects
        order-cart:
          list-mode: lax
          files:
            - "**/services/order/internal/cart/**"
            - "!$test"
          allow:
            - github.com/hanbeon-pay/hanbeon/services/order/internal/pricing
            - github.com/hanbeon-pay/hanbeon/services/order/internal/cart
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal
              desc: only checkout spans subjects
        order-event:
          list-mode: lax
          files:
            - "**/services/order/internal/event/**"
            - "!$test"
          allow:
            - github.com/hanbeon-pay/hanbeon/services/order/internal/pricing
            - github.com/hanbeon-pay/hanbeon/services/order/internal/event
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal
              desc: only checkout spans subjects
        order-orderdb:
          list-mode: lax
          files:
            - "**/services/order/internal/orderdb/**"
            - "!$test"
          allow:
            - github.com/hanbeon-pay/hanbeon/services/order/internal/pricing
            - github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle
            - github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb
            - github.com/hanbeon-pay/hanbeon/services/order/internal/vault
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal
              desc: orderdb stores what lifecycle decides
        order-support:
          list-mode: lax
          files:
            - "**/services/order/internal/idempotency/**"
            - "**/services/order/internal/vault/**"
            - "**/services/order/internal/staff/**"
            - "**/services/order/internal/delivery/**"
            - "**/services/order/internal/report/**"
            - "**/services/order/internal/migrations/**"
            - "**/services/order/internal/checkout/**"
            - "!$test"
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal/api
              desc: handlers sit on top
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal/web
              desc: pages sit on top
        order-below-checkout:
          list-mode: lax
          files:
            - "**/services/order/internal/idempotency/**"
            - "**/services/order/internal/vault/**"
            - "**/services/order/internal/staff/**"
            - "**/services/order/internal/delivery/**"
            - "**/services/order/internal/report/**"
            - "**/services/order/internal/migrations/**"
            - "!$test"
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal/checkout
              desc: checkout calls them, never the reverse
        order-lock:
          list-mode: lax
          files:
            - "**/services/order/internal/**"
            - "!**/services/order/internal/checkout/**"
            - "!$test"
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/internal/orderlock
              desc: checkout alone locks an order
        order-web:
          list-mode: lax
          files:
            - "**/services/order/internal/web/**"
            - "!$test"
          allow:
            - github.com/hanbeon-pay/hanbeon/services/order/internal/web
            - github.com/hanbeon-pay/hanbeon/services/order/internal/sheet # a gRPC client too
          deny:
            - pkg: github.com/hanbeon-pay/hanbeon/services/order/internal
              desc: pages are gRPC clients of the service
            - pkg: github.com/hanbeon-pay/hanbeon/internal/database
              desc: pages are gRPC clients of the service

  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # Tests run programs, read files and hold keys of their own making.
      - path: (_test\.go$|^test/|^internal/testenv/)
        linters: [gosec]
      # Scenarios read as prose only without a package name before every word.
      - path: ^test/.*_test\.go$
        text: dot.imports
        linters: [revive, staticcheck]
      # A table of subtests is long without being hard to follow.
      - path: _test\.go$
        linters: [gocognit, unparam]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
