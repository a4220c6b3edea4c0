# A model that the monitor has had in force.
/**:
  ros__parameters:
    # Part of the fitted model.
    model.cadence.fastest: 0.0
    # Part of the fitted model.
    model.cadence.longest: 0.0
    # Part of the fitted model.
    model.cadence.slowest: 0.0
    # Part of the fitted model.
    model.command_topic: "/base/cmd"
    # Part of the fitted model.
    model.command_type: "geometry_msgs/msg/Twist"
    # Part of the fitted model.
    model.count: 3
    # Part of the fitted model.
    model.covariance: [0.01, 0.0, 0.0, 0.01]
    # Part of the fitted model.
    model.feature_topics: ["/wheel/odometry", "/wheel/odometry"]
    # Part of the fitted model.
    model.feature_types: ["nav_msgs/msg/Odometry", "nav_msgs/msg/Odometry"]
    # Part of the fitted model.
    model.features: ["vx", "wz"]
    # Part of the fitted model.
    model.fitted: "2029-12-22T00:00:00Z"
    # Part of the fitted model.
    model.format: 2
    # Part of the fitted model.
    model.frame: "base_link"
    # Part of the fitted model.
    model.mean: [0.5, 0.0]
    # Part of the fitted model.
    model.method: "gaussian"
    # Part of the fitted model.
    model.motion: ""
    # Part of the fitted model.
    model.parent: ""
    # Part of the fitted model.
    model.rate: 20.0
    # Part of the fitted model.
    model.readings_topic: "/wheel/odometry"
    # Part of the fitted model.
    model.readings_type: "nav_msgs/msg/Odometry"
    # Part of the fitted model.
    model.roles: ["velocity", "velocity"]
    # Part of the fitted model.
    model.samples: 1000
    # Part of the fitted model.
    model.threshold: 5.0
    # Part of the fitted model.
    model.time_unit: 0.0
    # Part of the fitted model.
    model.units: ["", ""]
    # Part of the fitted model.
    model.window: 5
