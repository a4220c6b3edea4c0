# A model for ood_monitor, written by `oodctl fit`. Pass it to the node with --params-file.
/**:
  ros__parameters:
    # Version of this file's format.
    model.format: 1
    # The detector.
    model.method: "dynamics"
    # What is monitored, in the order of the arrays below.
    model.features: ["vx", "wz", "disagreement"]
    # Readings a second in training.
    model.rate: 20.0
    # Readings that the fit used.
    model.samples: 2400
    # A reading exceeds when its score, a Mahalanobis distance, is above this.
    model.threshold: 3.2
    # Covariance of the residuals in typical driving, row by row.
    model.covariance: [1.0e-05, 0.0, 0.0, 0.0, 0.0004, 0.0, 0.0, 0.0, 0.01]
    # False alarms a driving hour that the limits were set for.
    model.budget.per_hour: 0.025
    # The 90% interval on the true rate: its low end,
    model.budget.low: 0.001
    # and its high end.
    model.budget.high: 0.2
    # Whether the log was too short to show that rate by counting.
    model.budget.extrapolated: true
    # Steady velocity for a unit of command.
    model.vx.gain: 0.9
    # Dead time, in seconds.
    model.vx.delay: 0.11
    # First-order lag, in seconds.
    model.vx.time_constant: 0.08
    # Acceleration limit, in command units a second; 0 for none.
    model.vx.slew: 2.0
    # Those four again, for each bootstrap fit.
    model.vx.ensemble: [0.91, 0.1, 0.09, 2.1, 0.89, 0.12, 0.07, 0.0]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.vx.bend: [0.01, 0.0, -0.02]
    # Its standard deviation.
    model.vx.doubt: [0.15, 0.05, 1.0e-05]
    # Resting value, if the feature was never commanded.
    model.vx.offset: 0.0
    # Least familiar command.
    model.vx.min_command: -0.2
    # Greatest familiar command.
    model.vx.max_command: 0.5
    # Largest familiar step of the command.
    model.vx.max_step: 0.4
    # Seconds over which the residual is averaged.
    model.vx.horizon: 0.25
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.vx.noise: [0.003, 0.02, 0.3]
    # Spread of one reading about it, likewise.
    model.vx.jitter: [0.02, 0.06, 0.2]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.vx.vibration: [0.05, 0.4, 0.5]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.vx.limits: [11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 17.0]
    # Steady velocity for a unit of command.
    model.wz.gain: 0.9
    # Dead time, in seconds.
    model.wz.delay: 0.11
    # First-order lag, in seconds.
    model.wz.time_constant: 0.08
    # Acceleration limit, in command units a second; 0 for none.
    model.wz.slew: 2.0
    # Those four again, for each bootstrap fit.
    model.wz.ensemble: [0.91, 0.1, 0.09, 2.1, 0.89, 0.12, 0.07, 0.0]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.wz.bend: [0.01, 0.0, -0.02]
    # Its standard deviation.
    model.wz.doubt: [0.15, 0.05, 1.0e-05]
    # Resting value, if the feature was never commanded.
    model.wz.offset: 0.0
    # Least familiar command.
    model.wz.min_command: -0.2
    # Greatest familiar command.
    model.wz.max_command: 0.5
    # Largest familiar step of the command.
    model.wz.max_step: 0.4
    # Seconds over which the residual is averaged.
    model.wz.horizon: 0.25
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.wz.noise: [0.003, 0.02, 0.3]
    # Spread of one reading about it, likewise.
    model.wz.jitter: [0.02, 0.06, 0.2]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.wz.vibration: [0.05, 0.4, 0.5]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.wz.limits: [11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 17.0]
    # Steady velocity for a unit of command.
    model.disagreement.gain: 1.0
    # Dead time, in seconds.
    model.disagreement.delay: 0.0
    # First-order lag, in seconds.
    model.disagreement.time_constant: 1.0
    # Acceleration limit, in command units a second; 0 for none.
    model.disagreement.slew: 0.0
    # Resting value, if the feature was never commanded.
    model.disagreement.offset: 0.03
    # Least familiar command.
    model.disagreement.min_command: 0.0
    # Greatest familiar command.
    model.disagreement.max_command: 0.0
    # Largest familiar step of the command.
    model.disagreement.max_step: 0.0
    # Seconds over which the residual is averaged.
    model.disagreement.horizon: 0.4
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.disagreement.noise: [0.003, 0.02, 0.3]
    # Spread of one reading about it, likewise.
    model.disagreement.jitter: [0.02, 0.06, 0.2]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.disagreement.vibration: [0.0, 0.0, 0.0]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.disagreement.limits: [11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 17.0]
    # Frame of the velocities. Empty for a model from CSV, which has none to check.
    model.frame: "base_link"
    # The topic that gave the readings. The node reads `odom` in its place.
    model.readings_topic: "/odom"
    # Its type.
    model.readings_type: "nav_msgs/msg/Odometry"
    # The topic that gave the commands. The node reads `cmd_vel` in its place.
    model.command_topic: "/cmd_vel"
    # Its type.
    model.command_type: "geometry_msgs/msg/Twist"
    # The topic of each feature.
    model.feature_topics: ["/odom", "/imu", "/odom"]
    # Their types.
    model.feature_types: ["nav_msgs/msg/Odometry", "sensor_msgs/msg/Imu", "nav_msgs/msg/Odometry"]
    # The command topics behind the disagreement feature.
    model.policy_topics: ["/a", "/b"]
    # Their types.
    model.policy_types: ["geometry_msgs/msg/Twist", "geometry_msgs/msg/Twist"]
    # The Bool topics that masked the fit.
    model.inhibit_topics: ["/estop"]
    # When the model was fitted.
    model.fitted: "2026-12-25T12:00:00Z"
