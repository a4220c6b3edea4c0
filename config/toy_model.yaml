# A model for ood_monitor, written by `oodctl fit`. Pass it to the node with --params-file.
/**:
  ros__parameters:
    # Version of this file's format.
    model.format: 2
    # The detector.
    model.method: "dynamics"
    # What is monitored, in the order of the arrays below.
    model.features: ["vx", "vy"]
    # Readings a second in training.
    model.rate: 4.0
    # Readings that the fit used.
    model.samples: 33360
    # A reading exceeds when its score, a Mahalanobis distance, is above this.
    model.threshold: 3.043099607723736
    # Covariance of the residuals in typical driving, row by row.
    model.covariance: [0.00029778703873703847, 4.1232178798823207e-07, 4.1232178798823207e-07, 0.00029152746661580803]
    # False alarms a driving hour that the limits were set for.
    model.budget.per_hour: 0.025
    # The 90% interval on the true rate: its low end,
    model.budget.low: 0.001188294906643867
    # and its high end.
    model.budget.high: 0.012054909973564246
    # Whether the log was too short to show that rate by counting.
    model.budget.extrapolated: true
    # Steady velocity for a unit of command.
    model.vx.gain: 0.7144204198853774
    # Dead time, in seconds.
    model.vx.delay: 0.0013312877400800168
    # First-order lag, in seconds.
    model.vx.time_constant: 0.11842717226631312
    # Acceleration limit, in command units a second; 0 for none.
    model.vx.slew: 0.0
    # Those four again, for each bootstrap fit.
    model.vx.ensemble: [0.7144204198853774, 0.0013312877400800168, 0.11842717226631312, 0.0, 0.7144204198853774, 0.0013312877400800168, 0.11842717226631312, 0.0, 0.7148028090688389, 2.004563079118383e-06, 0.12132120110179904, 0.0, 0.7144204198853774, 0.0013312877400800168, 0.11842717226631312, 0.0, 0.7144204198853774, 0.0013312877400800168, 0.11842717226631312, 0.0, 0.7144204198853774, 0.0013312877400800168, 0.11842717226631312, 0.0, 0.7143652293336705, 0.005336593224111967, 0.11082585505841279, 0.0, 0.7144204198853774, 0.0013312877400800168, 0.11842717226631312, 0.0]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.vx.bend: [0.014728625334264863, -0.017578629501582906, -0.015667366037930945, -0.015745174580541664, -0.007168775719589559, 0.0010223011054719393, -0.0001890317508779176, -0.0026968483685736377, 0.003983923819173413, 0.0003621843112669144, -0.0003640433240153799, -9.360376942337652e-07, 7.154508405659119e-05]
    # Its standard deviation.
    model.vx.doubt: [0.14391322808721438, 0.0448932120781278, 0.024336983659331846, 0.024019224126964143, 0.024743397796543356, 0.02078656823001746, 0.017927890650540988, 0.017640630983163954, 0.016708102755011077, 0.012380835849095464, 0.0062561165720452375, 0.002182327048857187, 0.0014362222048365065]
    # Resting value, if the feature was never commanded.
    model.vx.offset: 0.0
    # Least familiar command.
    model.vx.min_command: 0.0
    # Greatest familiar command.
    model.vx.max_command: 0.9999983375303848
    # Largest familiar step of the command.
    model.vx.max_step: 0.9999983375303848
    # Seconds over which the residual is averaged.
    model.vx.horizon: 0.2
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.vx.noise: [0.008833215714578915, 0.020259967365619577, 0.05]
    # Spread of one reading about it, likewise.
    model.vx.jitter: [0.02145218995867672, 0.024280587326836828, 0.05]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.vx.vibration: [0.0512403408423711, 0.7068929957162036, 0.011370861072056804]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.vx.limits: [12.228067190616825, 14.060648654365135, 12.451210741931034, 14.348330726816915, 14.348330726816915, 12.04574563382287, 12.738892814382815]
    # Steady velocity for a unit of command.
    model.vy.gain: 0.7134441815056417
    # Dead time, in seconds.
    model.vy.delay: 0.005309265496144989
    # First-order lag, in seconds.
    model.vy.time_constant: 0.11105379176857444
    # Acceleration limit, in command units a second; 0 for none.
    model.vy.slew: 0.0
    # Those four again, for each bootstrap fit.
    model.vy.ensemble: [0.7134441815056417, 0.005309265496144989, 0.11105379176857444, 0.0, 0.7134441815056417, 0.005309265496144989, 0.11105379176857444, 0.0, 0.7129068849976701, 0.009261114302353997, 0.10459257088342958, 0.0, 0.713079400905618, 0.0005012706516608493, 0.11881671680149768, 0.0, 0.7126466857256747, 0.006550590496997874, 0.10704523007981441, 0.0, 0.7134441815056417, 0.005309265496144989, 0.11105379176857444, 0.0, 0.7134441815056417, 0.005309265496144989, 0.11105379176857444, 0.0, 0.7134441815056417, 0.005309265496144989, 0.11105379176857444, 0.0]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.vy.bend: [-0.0007217941728241391, 3.167370838361823e-05, 0.0005854407067237322, 0.0009362935772140551, 0.0010076038985998483, 0.0003538380817680454, 0.0012188183495357029, 5.629456193778387e-05, -0.000775893842287761, -0.0009546111745347421, -0.0014724816834376863, -0.0014664556076915353, -0.0012728792813847245]
    # Its standard deviation.
    model.vy.doubt: [0.02271507139471968, 0.014063769548891197, 0.014422320747173017, 0.011966961462005384, 0.004198881019683533, 0.0018664388216474053, 0.005867867022417221, 0.0018969376786481464, 0.004211308844431447, 0.011840074693137786, 0.014223331716439448, 0.01363503039022973, 0.023283909486341837]
    # Resting value, if the feature was never commanded.
    model.vy.offset: 0.0
    # Least familiar command.
    model.vy.min_command: -0.988910625076572
    # Greatest familiar command.
    model.vy.max_command: 0.9867328342113425
    # Largest familiar step of the command.
    model.vy.max_step: 0.9407510879128985
    # Seconds over which the residual is averaged.
    model.vy.horizon: 0.2
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.vy.noise: [0.016245058677531923, 0.02, 0.05]
    # Spread of one reading about it, likewise.
    model.vy.jitter: [0.026781980445086572, 0.02, 0.05]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.vy.vibration: [0.05075088641873781, 0.17543073810580725, 0.004463203042894927]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.vy.limits: [12.228067190616825, 14.060648654365135, 12.451210741931034, 14.348330726816915, 14.348330726816915, 12.04574563382287, 12.738892814382815]
    # Frame of the velocities. Empty for a model from CSV, which has none to check.
    model.frame: ""
    # The topic that gave the readings.
    model.readings_topic: ""
    # Its type.
    model.readings_type: ""
    # The topic that gave the commands.
    model.command_topic: ""
    # Its type.
    model.command_type: ""
    # The unit of each feature, for people.
    model.units: ["m/s", "m/s"]
    # Whether each is a velocity, or another measured signal.
    model.roles: ["velocity", "velocity"]
    # Where the velocities come from, if not from the twist as it stands.
    model.motion: ""
    # The named commands.
    model.command_names: ["cmd_vx", "cmd_vy"]
    # Seconds of silence after which the base stops: .inf for never, 0 for the default.
    model.command_timeout: 0.0
    # Likewise, after which a feature is stale,
    model.feature_timeout: 0.0
    # and after which an inhibit lapses.
    model.inhibit_timeout: 0.0
    # Seconds in a unit of the CSV time column, or 0 for the format's own.
    model.time_unit: 0.0
    # Readings in the slowest second of training,
    model.cadence.slowest: 4.0
    # and in the fastest.
    model.cadence.fastest: 4.0
    # The longest usual interval between readings, in seconds.
    model.cadence.longest: 0.375
    # Hash of the model that this one was taught from, if any.
    model.parent: ""
    # When the model was fitted.
    model.fitted: "2026-12-26T09:01:32Z"
