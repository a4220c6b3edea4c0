# A model for ood_monitor, written by `oodctl fit`. Pass it to the node with --params-file.
/**:
  ros__parameters:
    # Version of this file's format.
    model.format: 1
    # The detector.
    model.method: "dynamics"
    # What is monitored, in the order of the arrays below.
    model.features: ["vx", "wz"]
    # Readings a second in training.
    model.rate: 50.00000000000018
    # Readings that the fit used.
    model.samples: 28197
    # A reading exceeds when its score, a Mahalanobis distance, is above this.
    model.threshold: 2.434369098740945
    # Covariance of the residuals in typical driving, row by row.
    model.covariance: [0.00012509535335503589, -1.0740602756497941e-05, -1.0740602756497941e-05, 0.0001214447463456327]
    # False alarms a driving hour that the limits were set for.
    model.budget.per_hour: 0.025
    # The 90% interval on the true rate: its low end,
    model.budget.low: 8.105257517657685e-09
    # and its high end.
    model.budget.high: 0.019956160120697952
    # Whether the log was too short to show that rate by counting.
    model.budget.extrapolated: true
    # Steady velocity for a unit of command.
    model.vx.gain: 1.001879615180981
    # Dead time, in seconds.
    model.vx.delay: 0.04000000416499244
    # First-order lag, in seconds.
    model.vx.time_constant: 0.001605116393253914
    # Acceleration limit, in command units a second; 0 for none.
    model.vx.slew: 0.8054197098365616
    # Those four again, for each bootstrap fit.
    model.vx.ensemble: [1.001879615180981, 0.04000000416499244, 0.001605116393253914, 0.8054197098365616, 1.001879615180981, 0.04000000416499244, 0.001605116393253914, 0.8054197098365616, 1.001879615180981, 0.04000000416499244, 0.001605116393253914, 0.8054197098365616, 1.001879615180981, 0.04000000416499244, 0.001605116393253914, 0.8054197098365616, 1.001879615180981, 0.04000000416499244, 0.001605116393253914, 0.8054197098365616, 1.001879615180981, 0.04000000416499244, 0.001605116393253914, 0.8054197098365616, 1.001879615180981, 0.04000000416499244, 0.001605116393253914, 0.8054197098365616, 1.001879615180981, 0.04000000416499244, 0.001605116393253914, 0.8054197098365616]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.vx.bend: [-0.18841573711501516, -0.07940260632647986, -0.012937213905671817, -0.017765009096686126, -0.011646656265587231, -0.002842976027649317, -0.0021503306214117096, -0.0026402292410314275, 0.0018639717669718967, 0.002145088080874214, 0.004033931469571422, 0.0035849361849574464, -0.001067660191992397]
    # Its standard deviation.
    model.vx.doubt: [0.04675626418103577, 0.03157862272182772, 0.03234569757217278, 0.021295264017054328, 0.019600557308319538, 0.017791439514686643, 0.00926377212557311, 0.028018184807713294, 0.026842669252223186, 0.01596720060508386, 0.01729412961959913, 0.019106571085400148, 0.01190483965516007]
    # Resting value, if the feature was never commanded.
    model.vx.offset: 0.0
    # Least familiar command.
    model.vx.min_command: 0.0
    # Greatest familiar command.
    model.vx.max_command: 1.0
    # Largest familiar step of the command.
    model.vx.max_step: 0.9907
    # Seconds over which the residual is averaged.
    model.vx.horizon: 0.3520022923020702
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.vx.noise: [0.002018800848814416, 0.02, 0.06572418649481075]
    # Spread of one reading about it, likewise.
    model.vx.jitter: [0.0028276828210343757, 0.02, 0.14253003542611764]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.vx.vibration: [0.0, 0.0, 0.0]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.vx.limits: [17.962222462399104, 28.1275961859237, 12.0051264665387, 30.08953967676809, 30.08953967676809, 11.599661358430534, 20.43218476553312]
    # Steady velocity for a unit of command.
    model.wz.gain: 1.0073749232708789
    # Dead time, in seconds.
    model.wz.delay: 0.060000006692452215
    # First-order lag, in seconds.
    model.wz.time_constant: 0.0009999999999999966
    # Acceleration limit, in command units a second; 0 for none.
    model.wz.slew: 2.0816040079145472
    # Those four again, for each bootstrap fit.
    model.wz.ensemble: [1.0073749232708789, 0.060000006692452215, 0.0009999999999999966, 2.0816040079145472, 1.0073749232708789, 0.060000006692452215, 0.0009999999999999966, 2.0816040079145472, 1.0073749232708789, 0.060000006692452215, 0.0009999999999999966, 2.0816040079145472, 1.0073749232708789, 0.060000006692452215, 0.0009999999999999966, 2.0816040079145472, 1.0073749232708789, 0.060000006692452215, 0.0009999999999999966, 2.0816040079145472, 1.0073749232708789, 0.060000006692452215, 0.0009999999999999966, 2.0816040079145472, 1.0073749232708789, 0.060000006692452215, 0.0009999999999999966, 2.0816040079145472, 1.0073749232708789, 0.060000006692452215, 0.0009999999999999966, 2.0816040079145472]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.wz.bend: [0.00619003398940533, 0.015875201169933243, -0.003512013396334558, -0.039302788711261624, -0.07332650467624059, -0.08443483996641685, -0.08170399277960755, -0.08485024094589048, -0.07093642927043385, -0.046367438438753725, -0.0088169963989225, 0.01348806093853928, 0.0055776952903306325]
    # Its standard deviation.
    model.wz.doubt: [0.019989930334892474, 0.05055547830720313, 0.04779305763788245, 0.04139681403031874, 0.03401826689774482, 0.02486019019638154, 0.01413211428748948, 0.018999221782783415, 0.026253461152329523, 0.032904537311035535, 0.03805387607840422, 0.03958613113922303, 0.015316189597747994]
    # Resting value, if the feature was never commanded.
    model.wz.offset: 0.0
    # Least familiar command.
    model.wz.min_command: -1.0
    # Greatest familiar command.
    model.wz.max_command: 1.0
    # Largest familiar step of the command.
    model.wz.max_step: 1.0
    # Seconds over which the residual is averaged.
    model.wz.horizon: 0.2
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.wz.noise: [0.00764999999999999, 0.02, 0.05]
    # Spread of one reading about it, likewise.
    model.wz.jitter: [0.009257036471940538, 0.02, 0.05]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.wz.vibration: [0.0, 0.0, 0.0]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.wz.limits: [17.962222462399104, 16.284749429568553, 12.569882911554412, 17.103057455259624, 20.38896428727073, 12.164417803446248, 20.43218476553312]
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
    model.fitted: "2026-12-26T08:42:23Z"
