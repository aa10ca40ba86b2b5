version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    # Conversions such as float64(a*b) stop the compiler from fusing a product
    # into a sum. unconvert keeps them as long as its fast-math option is off.
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    gocritic:
      disabled-checks:
        - captLocal # variables are named as in the mathematics
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
