# A model for ood_monitor, written by `oodctl fit`. Pass it to the node with --params-file.
/**:
  ros__parameters:
    # Version of this file's format.
    model.format: 3
    # The detector.
    model.method: "gaussian"
    # What is monitored, in the order of the arrays below.
    model.features: ["vx", "current"]
    # Readings a second in training.
    model.rate: 20.0
    # Readings that the fit used.
    model.samples: 1200
    # A reading exceeds when its score, a Mahalanobis distance, is above this.
    model.threshold: 3.141592653589793
    # Mean of the readings.
    model.mean: [0.3333333333333333, 0.0]
    # Covariance of the readings, row by row.
    model.covariance: [0.04, 0.001, 0.001, 1.0]
    # The alarm looks at this many readings,
    model.window: 5
    # and fires when this many of them exceed.
    model.count: 3
    # Frame of the velocities. Empty for a model from CSV, which has none to check.
    model.frame: ""
    # The topic that gave the readings.
    model.readings_topic: "/odom"
    # Its type.
    model.readings_type: "nav_msgs/msg/Odometry"
    # The topic that gave the commands.
    model.command_topic: "/cmd_vel"
    # Its type.
    model.command_type: "geometry_msgs/msg/Twist"
    # The topic of each feature.
    model.feature_topics: ["/odom", "/joint_states"]
    # Their types.
    model.feature_types: ["nav_msgs/msg/Odometry", "sensor_msgs/msg/JointState"]
    # The unit of each feature, for people.
    model.units: ["m/s", "A"]
    # Whether each is a velocity, or another measured signal.
    model.roles: ["velocity", "measured"]
    # The commands that belong to no one feature.
    model.controls: ["throttle"]
    # Their units.
    model.control_units: [""]
    # Where the velocities come from, if not from the twist as it stands.
    model.motion: "pose"
    # The field of each feature. Empty for a velocity in its usual place.
    model.feature_paths: ["", "effort[left]"]
    # The usual seconds between the values of each slow feature.
    model.feature_periods: [0.0, 1.0]
    # The named commands.
    model.command_names: ["throttle"]
    # Their topics. Empty for command_topic.
    model.command_topics: ["/throttle"]
    # Their types.
    model.command_types: ["std_msgs/msg/Float32"]
    # Their fields.
    model.command_paths: ["data"]
    # Seconds of silence after which the base stops, or .inf for never.
    model.command_timeout: .inf
    # Seconds of silence after which an inhibit lapses.
    model.inhibit_timeout: 1.1
    # The message types in which fields are read.
    model.definition_types: ["sensor_msgs/msg/JointState", "std_msgs/msg/Float32"]
    # Their definitions.
    model.definitions: ["string[] name\nfloat64[] effort\n", "float32 data\n"]
    # What was read from a CSV column of another name,
    model.column_names: ["current", "time"]
    # and those columns.
    model.columns: ["Motor \"I\" (A)", "t"]
    # Seconds in a unit of the CSV time column, or 0 for the format's own.
    model.time_unit: 0.001
    # Readings in the slowest second of training,
    model.cadence.slowest: 5.0
    # and in the fastest.
    model.cadence.fastest: 21.0
    # The longest usual interval between readings, in seconds.
    model.cadence.longest: 0.25
    # Hash of the model that this one was taught from, if any.
    model.parent: "4fad15cdd17a"
    # Where each feature stood still in training: anywhere, at_zero or nowhere. Elsewhere it counts as frozen.
    model.stillness: ["at_zero", "nowhere"]
    # When the model was fitted.
    model.fitted: "2026-12-25T12:00:00Z"
