# A model for ood_monitor, written by `oodctl fit`. Pass it to the node with --params-file.
/**:
  ros__parameters:
    # Version of this file's format.
    model.format: 1
    # The detector.
    model.method: "gaussian"
    # What is monitored, in the order of the arrays below.
    model.features: ["vx", "wz"]
    # Readings a second in training.
    model.rate: 20.0
    # Readings that the fit used.
    model.samples: 12000
    # A reading exceeds when its score, a Mahalanobis distance, is above this.
    model.threshold: 2.458485433751126
    # Mean of the readings.
    model.mean: [0.04916228693125005, -0.012654432964210875]
    # Covariance of the readings, row by row.
    model.covariance: [3.1932011046213753, 0.14589217721000194, 0.14589217721000194, 1.0294419990756971]
    # The alarm looks at this many readings,
    model.window: 5
    # and fires when this many of them exceed.
    model.count: 3
    # Frame of the velocities. Empty for a model from CSV, which has none to check.
    model.frame: ""
    # The topic that gave the readings. The node reads `odom` in its place.
    model.readings_topic: ""
    # Its type.
    model.readings_type: ""
    # The topic that gave the commands. The node reads `cmd_vel` in its place.
    model.command_topic: ""
    # Its type.
    model.command_type: ""
    # When the model was fitted.
    model.fitted: "2026-12-26T08:42:21Z"
