version: "2"
run:
  build-tags: [fastdds, mujoco, python, ros2]
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    misspell:
      locale: ""
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # A struct tag cannot be broken.
      - {linters: [lll], source: '`.*help:"'}
      # cgo writes 0 == 0 for an argument that is an address.
      - {path: ^rclgo/internal/transport/, linters: [gocritic], text: dupSubExpr}
formatters:
  enable: [gofmt]
