format: 1
launched: 8b0a1d626dd4
models:
    - hash: 8b0a1d626dd4
      path: ""
    - hash: 94f3d224e561
      path: /robot/model_5.yaml
    - hash: e923995c22b2
      path: /robot/model_6.yaml
