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
    model.rate: 19.99919405368839
    # Readings that the fit used.
    model.samples: 2249
    # A reading exceeds when its score, a Mahalanobis distance, is above this.
    model.threshold: 3.2095924456574654
    # Covariance of the residuals in typical driving, row by row.
    model.covariance: [1.2514568517772392e-05, -7.194359839721247e-06, -7.194359839721247e-06, 0.0004005606072724735]
    # False alarms a driving hour that the limits were set for.
    model.budget.per_hour: 0.025
    # The 90% interval on the true rate: its low end,
    model.budget.low: 1.075002652011584e-06
    # and its high end.
    model.budget.high: 0.16267215825938794
    # Whether the log was too short to show that rate by counting.
    model.budget.extrapolated: true
    # Steady velocity for a unit of command.
    model.vx.gain: 0.9084633344409531
    # Dead time, in seconds.
    model.vx.delay: 0.11329481500321699
    # First-order lag, in seconds.
    model.vx.time_constant: 0.07854726434820843
    # Acceleration limit, in command units a second; 0 for none.
    model.vx.slew: 0.0
    # Those four again, for each bootstrap fit.
    model.vx.ensemble: [0.903368759063184, 0.11272429809370624, 0.07949146384214957, 0.0, 0.9050992054617151, 0.10000410089029249, 0.002500100747348799, 0.0, 0.9157483056443684, 0.11177430108594329, 0.08271504580926528, 0.0, 0.903338360323638, 0.11271922914386708, 0.07955849036388978, 0.0, 0.9169115251474969, 0.1499972246575973, 0.002500100747348799, 0.0, 0.9062864394582836, 0.11569908859103947, 0.07956145571243614, 0.0, 0.9061471268759911, 0.11641059103353832, 0.07572554512520152, 0.0, 0.9042074009818225, 1.5727811828597504e-06, 0.002500100747348799, 0.0]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.vx.bend: [-0.011841797325062015, -0.03558915781043678, 0.0038881329600260104, -0.016779951399541335, -0.015117829025197918, 0.06766673627341623, 0.05742972408843901, 0.010840415912274375, 0.0841767981607512, 0.07248801850214365, -0.0026740990290691235, -0.0009012194261833201, 0.011056974032048552]
    # Its standard deviation.
    model.vx.doubt: [0.14821516860725473, 0.13093562204188036, 0.11666658239005716, 0.1201823346770509, 0.12049232346975909, 0.0688204117591104, 0.07479028349749417, 0.12255658790527972, 0.0451866305726388, 0.06852241640413945, 0.011998303209892616, 0.028736453354139387, 0.034301245451037736]
    # Resting value, if the feature was never commanded.
    model.vx.offset: 0.0
    # Least familiar command.
    model.vx.min_command: 0.0
    # Greatest familiar command.
    model.vx.max_command: 0.12999999999999998
    # Largest familiar step of the command.
    model.vx.max_step: 0.12999999999999995
    # Seconds over which the residual is averaged.
    model.vx.horizon: 0.2
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.vx.noise: [0.0025641854551241724, 0.02, 1.6441840349741454]
    # Spread of one reading about it, likewise.
    model.vx.jitter: [0.021565760597174348, 0.07149036939062542, 1.7212211735620255]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.vx.vibration: [0.13641045024758636, 0.10073231362088049, 0.8029650641283834]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.vx.limits: [12.342382363410795, 15.139999231752766, 12.565525914725004, 28.090468242651035, 14.462645899610886, 14.691758210226748, 262.5003982539516]
    # Steady velocity for a unit of command.
    model.wz.gain: 0.8507927114679255
    # Dead time, in seconds.
    model.wz.delay: 0.08891248805761712
    # First-order lag, in seconds.
    model.wz.time_constant: 0.08491812530946061
    # Acceleration limit, in command units a second; 0 for none.
    model.wz.slew: 0.0
    # Those four again, for each bootstrap fit.
    model.wz.ensemble: [0.8438191976651156, 0.05767985270936443, 0.1216755931944276, 0.0, 0.8081633750248003, 0.09886999978707164, 0.05271347401476927, 0.0, 0.8377790626162637, 0.08940773496311147, 0.07898261127095269, 0.0, 0.8636251279934777, 0.10000397067551191, 0.06853598177055367, 0.0, 0.8418254547172522, 0.10000405600776813, 0.07371475990728264, 0.0, 0.8838108763827425, 0.08937076805732667, 0.08373255128689762, 0.0, 0.8482360496353336, 0.034720177280560975, 0.159624622587147, 0.0, 0.8605363541550928, 0.10000402887836239, 0.05942179544456113, 0.0]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.wz.bend: [0.0022214397523211142, 0.031127504562214737, 0.003086453492303658, -0.03636733028001316, -0.04074719238309921, -0.1672805776433124, -0.22247485125778826, 0.07713389901708716, 0.017199469171733688, 0.012713946904855689, 0.01715150487937809, 0.0567960847720405, 0.07078156043374034]
    # Its standard deviation.
    model.wz.doubt: [0.10968020939720594, 0.09785603055074672, 0.100878584893033, 0.059527780836398696, 0.04734340650927939, 0.037827361060501455, 0.05578470406245299, 0.05162364117461595, 0.02988916810109539, 0.042399565477828756, 0.07453965024561521, 0.07569289292872419, 0.05110327734909426]
    # Resting value, if the feature was never commanded.
    model.wz.offset: 0.0
    # Least familiar command.
    model.wz.min_command: -0.7
    # Greatest familiar command.
    model.wz.max_command: 0.6
    # Largest familiar step of the command.
    model.wz.max_step: 0.09010225200744537
    # Seconds over which the residual is averaged.
    model.wz.horizon: 0.2
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.wz.noise: [0.01938454860618731, 0.02944677512504834, 0.05]
    # Spread of one reading about it, likewise.
    model.wz.jitter: [0.042123476872915455, 0.2542448264542563, 0.21158318778710347]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.wz.vibration: [0.3054999963324363, 0.21907673629235747, 1.0]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.wz.limits: [12.342382363410795, 14.174963827159106, 12.565525914725004, 31.07159047163427, 14.884755257029397, 12.16006080661684, 25.14751973415928]
    # Frame of the velocities. Empty for a model from CSV, which has none to check.
    model.frame: "base_footprint"
    # The topic that gave the readings. The node reads `odom` in its place.
    model.readings_topic: "/odom"
    # Its type.
    model.readings_type: "nav_msgs/msg/Odometry"
    # The topic that gave the commands. The node reads `cmd_vel` in its place.
    model.command_topic: "/cmd_vel"
    # Its type.
    model.command_type: "geometry_msgs/msg/Twist"
    # When the model was fitted.
    model.fitted: "2026-12-26T08:42:21Z"
