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
    model.rate: 20.0
    # Readings that the fit used.
    model.samples: 11879
    # A reading exceeds when its score, a Mahalanobis distance, is above this.
    model.threshold: 3.298981351167729
    # Covariance of the residuals in typical driving, row by row.
    model.covariance: [0.23786727770870877, -0.007351823697473933, -0.007351823697473933, 0.034226582023241574]
    # False alarms a driving hour that the limits were set for.
    model.budget.per_hour: 6.0
    # The 90% interval on the true rate: its low end,
    model.budget.low: 0.7644175201631019
    # and its high end.
    model.budget.high: 8.738782354748645
    # Whether the log was too short to show that rate by counting.
    model.budget.extrapolated: true
    # Steady velocity for a unit of command.
    model.vx.gain: 0.80527634940533
    # Dead time, in seconds.
    model.vx.delay: 0.6201928706446169
    # First-order lag, in seconds.
    model.vx.time_constant: 0.694719901437008
    # Acceleration limit, in command units a second; 0 for none.
    model.vx.slew: 0.0
    # Those four again, for each bootstrap fit.
    model.vx.ensemble: [0.8254924730238224, 0.621687613822903, 0.6554018893436545, 0.0, 0.8253662825395146, 0.5715561359379009, 0.6772406411222149, 0.0, 0.8062193073370045, 0.6255756753972137, 0.7036992050954155, 0.0, 0.7976862949080199, 0.6249979625811766, 0.7046382856361801, 0.0, 0.8326607704484578, 0.6103208752838333, 0.6649379686160254, 0.0, 0.7881769021115742, 0.6205700902495045, 0.6946066967156643, 0.0, 0.8135363827432132, 0.7783119946436734, 0.7197022195032368, 0.0, 0.7677184468490015, 0.7321836978960821, 0.6548552197636309, 0.0]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.vx.bend: [-0.037765559499558676, 0.04901337839788762, 0.022332498289935977, -0.025650418554219248, -0.279443983072314, -0.13227268370919734, -0.02741471394305677, -0.06627314054301908, -0.1233018754624984, 0.008107783451655668, -0.021950858240651273, -0.01782406848503908, 0.014852290080188247]
    # Its standard deviation.
    model.vx.doubt: [0.08457182681054402, 0.06290280030638257, 0.04715079420143776, 0.058277909944120874, 0.06718935203198761, 0.08487335226255514, 0.13800159178612909, 0.13391140792365028, 0.0868828011805172, 0.05530875311913351, 0.05148138226446597, 0.05172846124039268, 0.06688776789910256]
    # Resting value, if the feature was never commanded.
    model.vx.offset: 0.0
    # Least familiar command.
    model.vx.min_command: -4.56678
    # Greatest familiar command.
    model.vx.max_command: 4.00243
    # Largest familiar step of the command.
    model.vx.max_step: 7.626929438020257
    # Seconds over which the residual is averaged.
    model.vx.horizon: 1.314912772081625
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.vx.noise: [0.24943538217000966, 0.24301978131606128, 0.2947449083592589]
    # Spread of one reading about it, likewise.
    model.vx.jitter: [0.33314739053097525, 0.2902741940136016, 0.41984598172745996]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.vx.vibration: [0.005996629331017944, 2.057201984470663, 0.19680962000282337]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.vx.limits: [7.725018398536681, 7.725018398536681, 7.725018398536681, 14.755735475890885, 7.725018398536681, 7.725018398536681, 47.5406210439509]
    # Steady velocity for a unit of command.
    model.wz.gain: 0.5049773157477162
    # Dead time, in seconds.
    model.wz.delay: 6.030227886477668e-09
    # First-order lag, in seconds.
    model.wz.time_constant: 1.3947907662209482
    # Acceleration limit, in command units a second; 0 for none.
    model.wz.slew: 0.0
    # Those four again, for each bootstrap fit.
    model.wz.ensemble: [0.5111025795739745, 3.478226276238571e-08, 1.235675282072184, 0.0, 0.4979299391543127, 3.954310201440578e-09, 1.477673756897066, 0.0, 0.5149743210236557, 6.407464000774732e-08, 1.473576763776852, 0.0, 0.4987844722858536, 8.403741733488823e-10, 1.3392889424917973, 0.0, 0.5034445441079617, 2.94445913099346e-08, 1.6006438937962204, 0.0, 0.49630380272469893, 1.7732040076972216e-08, 1.2196464909897937, 0.0, 0.4995011289259231, 6.910509527586341e-08, 1.5118499012269104, 0.0, 0.5063511961880318, 8.972945145596428e-08, 1.4214225980171988, 0.0]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.wz.bend: [0.05607025567574865, 0.07492419804170158, 0.09328389672137133, -0.021398706988851896, -0.08845320753177321, -0.17602723742379167, -0.09612830961768565, -0.21337342771502893, -0.1724024892470208, -0.1350645850141936, -0.047665437009652104, 0.045989673049760996, 0.016078032936089486]
    # Its standard deviation.
    model.wz.doubt: [0.042108059564511684, 0.03167964674801924, 0.039647722844196556, 0.05347279830730141, 0.06183950729007584, 0.09457793419483958, 0.13329172756145446, 0.10378975139811678, 0.06350224913485383, 0.03990116322393956, 0.03116123355184441, 0.041409975279725945, 0.07307664332722259]
    # Resting value, if the feature was never commanded.
    model.wz.offset: 0.0
    # Least familiar command.
    model.wz.min_command: -3.986
    # Greatest familiar command.
    model.wz.max_command: 3.85088
    # Largest familiar step of the command.
    model.wz.max_step: 6.593503002917421
    # Seconds over which the residual is averaged.
    model.wz.horizon: 1.394790772251176
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.wz.noise: [0.09482603284678189, 0.13701827754003912, 0.28415961362799164]
    # Spread of one reading about it, likewise.
    model.wz.jitter: [0.0792304568273139, 0.07368133330178717, 0.36167763558754523]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.wz.vibration: [0.043003618368209005, 1.2926866277889577, 0.42296224767038537]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.wz.limits: [9.13000377523647, 7.725018398536681, 7.725018398536681, 8.798899339998906, 15.797588360122885, 8.2014082691242, 9.748612499340426]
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
