# A model for ood_monitor, written by `oodctl fit`. Pass it to the node with --params-file.
/**:
  ros__parameters:
    # Version of this file's format.
    model.format: 2
    # The detector.
    model.method: "dynamics"
    # What is monitored, in the order of the arrays below.
    model.features: ["vx", "current"]
    # Readings a second in training.
    model.rate: 10.0
    # Readings that the fit used.
    model.samples: 1456
    # A reading exceeds when its score, a Mahalanobis distance, is above this.
    model.threshold: 2.4092223716656194
    # Covariance of the residuals in typical driving, row by row.
    model.covariance: [0.00013722006688732371, -9.08422502715877e-06, -9.08422502715877e-06, 0.002063657567235011]
    # False alarms a driving hour that the limits were set for.
    model.budget.per_hour: 0.025
    # The 90% interval on the true rate: its low end,
    model.budget.low: 2.7123533662919077e-09
    # and its high end.
    model.budget.high: 0.009626960807904301
    # Whether the log was too short to show that rate by counting.
    model.budget.extrapolated: true
    # The mode of each normal, or - for none.
    model.modes: ["-", "loaded"]
    # Steady velocity for a unit of command.
    model.vx.gain: 0.995736787185383
    # Dead time, in seconds.
    model.vx.delay: 0.0483760982317091
    # First-order lag, in seconds.
    model.vx.time_constant: 0.24119154224605494
    # Acceleration limit, in command units a second; 0 for none.
    model.vx.slew: 0.0
    # Those four again, for each bootstrap fit.
    model.vx.ensemble: [0.995736787185383, 0.0483760982317091, 0.24119154224605494, 0.0, 0.9957028315623903, 0.04629014885312644, 0.235303548888428, 0.0, 0.995736787185383, 0.0483760982317091, 0.24119154224605494, 0.0, 0.9973490182380789, 0.05068952799935375, 0.2560664807370713, 0.0, 0.9956905645084013, 0.04772656074175541, 0.2328485750705223, 0.0, 0.995736787185383, 0.0483760982317091, 0.24119154224605494, 0.0]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.vx.bend: [-0.09553304384110102, -0.15392239719312953, -0.14574174402538298, -0.0554221566836747, 0.0015854883398553374, -0.00845491249573064, -0.035748982444953496, -0.022535312041519914, 0.004341665822539698, -0.005885443203947427, -0.02789083331446559, -0.013681062480268985, 0.004399144288670437]
    # Its standard deviation.
    model.vx.doubt: [0.11978510208329464, 0.08831889824923386, 0.08850530344638403, 0.06451252565029585, 0.02522716307830923, 0.10720040085306301, 0.0945428416068485, 0.06817764393381075, 0.02526151093634984, 0.10830219771686174, 0.09243363695240894, 0.07037587851962523, 0.025354274022865882]
    # Resting value, if the feature was never commanded.
    model.vx.offset: 0.0
    # Least familiar command.
    model.vx.min_command: 0.0
    # Greatest familiar command.
    model.vx.max_command: 0.8999999999999999
    # Largest familiar step of the command.
    model.vx.max_step: 0.8999999811791812
    # Seconds over which the residual is averaged.
    model.vx.horizon: 0.28956764047776407
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.vx.noise: [0.0032326637781946426, 0.02, 0.05]
    # Spread of one reading about it, likewise.
    model.vx.jitter: [0.008255151197617355, 0.02, 0.05]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.vx.vibration: [0.0, 0.0, 0.0]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.vx.limits: [12.433666791290733, 15.545943931752113, 12.797561213259296, 16.060935438844695, 16.060935438844695, 11.785309217590587, 13.272734006830547]
    # Takes the place of slew while the speed falls, unless it is 0,
    model.vx.brake: 0.0
    # or whenever the velocity falls, in reverse too.
    model.vx.brake_is_signed: false
    # The brake of each member of the ensemble.
    model.vx.brakes: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    # Noise and then jitter, per unit of the whole robot's motion and of its change.
    model.vx.motion: [0.002176637528093843, 0.005, 0.003477100753254911, 0.01376107950287362]
    # A large reading.
    model.vx.scale: 0.9140935529414903
    # Share of the response by which other days may differ.
    model.vx.tolerance: 0.04452800000000001
    # Standard deviations by which the residual may stray for seconds on end,
    model.vx.wander: 0.3116960000000001
    # and the share by which the jitter may grow.
    model.vx.gusts: 0.16089386226521554
    # Whether the feature never varied in training,
    model.vx.constant: false
    # and whether it only repeated its command.
    model.vx.echo: false
    # Steady velocity for a unit of command.
    model.current.gain: 1.0
    # Dead time, in seconds.
    model.current.delay: 0.0
    # First-order lag, in seconds.
    model.current.time_constant: 1.0
    # Acceleration limit, in command units a second; 0 for none.
    model.current.slew: 0.0
    # Resting value, if the feature was never commanded.
    model.current.offset: 0.9987665306011348
    # Least familiar command.
    model.current.min_command: 0.0
    # Greatest familiar command.
    model.current.max_command: 0.0
    # Largest familiar step of the command.
    model.current.max_step: 0.0
    # Seconds over which the residual is averaged.
    model.current.horizon: 0.2
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.current.noise: [0.02666587578248386, 0.02, 0.11169435466623623]
    # Spread of one reading about it, likewise.
    model.current.jitter: [0.04893592711699187, 0.02, 0.2707882473719719]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.current.vibration: [0.0, 0.0, 0.0]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.current.limits: [146.9511974422255, 146.9511974422255, 146.9511974422255, 146.9511974422255, 146.9511974422255, 20.646017027250274, 22.56364781161193]
    # Takes the place of slew while the speed falls, unless it is 0,
    model.current.brake: 0.0
    # or whenever the velocity falls, in reverse too.
    model.current.brake_is_signed: false
    # Noise and then jitter, per unit of the whole robot's motion and of its change.
    model.current.motion: [7.181289117853962e-05, 0.0494330771138879, 0.0032172955841678103, 0.07560451471620999]
    # A large reading.
    model.current.scale: 2.1651368028403084
    # Share of the response by which other days may differ.
    model.current.tolerance: 0.12452800000000001
    # Standard deviations by which the residual may stray for seconds on end,
    model.current.wander: 1.0507310756664763
    # and the share by which the jitter may grow.
    model.current.gusts: 0.16298592363213352
    # Whether the feature never varied in training,
    model.current.constant: false
    # and whether it only repeated its command.
    model.current.echo: false
    # A large value of each command, control and reading that explains the features, else 0.
    model.correction.scales: [0.8999999999999999, 0.0, 1.0, 0.0, 0.0]
    # Least value of each regressor in training,
    model.correction.low: [-0.36787944117144233, -0.3780815586192907, -0.4138831628207533, -0.036086663859804094, 7.832882465628018e-08, -2.799338343891584, 7.832882465628018e-08, 7.832876330228051e-07, 6.135404772034286e-15, -0.36787944117144233, -0.3780818357959793, -0.417653685919084, 0.0, 0.0, -2.8346868942621075, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.23024829266936242, -0.7142856503438023, 0.06957707525757971, -0.7142857089572222]
    # and the greatest.
    model.correction.high: [0.12262648039048085, 0.1260275557753483, 0.1429890545212702, 0.10825703492093908, 0.9999999738903896, 0.9331128593502913, 0.9999999738903896, 0.90909090693309, 0.9999999477807799, 0.36787944117144233, 0.3780818357959793, 0.41765505687507154, 0.0, 0.9999999999999999, 2.8346868942621075, 0.9999999999999999, 0.9090909090909091, 0.9999999999999998, 0.999999973890296, 0.999999973890296, 0.999999973890296, 0.9259259244932985, 0.90909090693309, 0.9259259255677642, 0.9090909074725448]
    # For each feature an intercept, and a weight for each regressor.
    model.correction.weights: [-0.0015198950808834842, 0.10954533346224794, 0.0177469692066522, 0.028359029482263605, 0.08090517157415425, -0.0006193152916509333, -0.017546817509176985, -0.0006193152916510186, -0.016296508995227523, 0.00208683151874231, 0.0012441573511972664, -0.0043633142418220165, 0.003878901188318448, 0.0, 0.0002049037656850922, -0.000471559281259624, 0.00020490376568511006, 0.001320172455974157, 0.0010161731275760688, 0.00047190971724091945, 0.0004719097172409206, 0.0004719097172409201, 0.012472114493337723, 0.004176329189688278, -0.0034779533115953526, -0.0006952623908414208, -0.990079824735541, 0.590046080793462, 3.715436574935088, -0.008771699851567706, 0.22736110014610522, 0.26525096270564585, 0.20231325233901598, 0.26525096270564796, 0.04104071223206269, 0.1873354805891375, 0.47652309749658167, 0.7000228911794093, 0.012487124059188698, 0.0, 0.21100395249229045, 0.10100582961063746, 0.21100395249229845, 0.052386869058806074, 0.28771035150702007, 0.05136954346721792, 0.05136954346721834, 0.0513695434672182, -0.10159780258372052, 0.006450481458902853, 0.3277439828101718, 0.02384197838719733]
    # Where the inputs stood in training.
    model.correction.points: [0.33333333333333337, 0.0, 0.19784495909064806, 0.0, 0.33333333333333337, 0.0, 0.2224048346563082, 0.0, 0.6666666666666667, 0.0, 0.528661890616883, 0.0, 0.6666666666666667, 0.0, 0.553677912443069, 0.0, 1.0, 0.0, 0.8619491344434186, 0.0, 1.0, 1.0, 0.9813168470088406, 0.8504313807773649, 1.0, 1.0, 0.9847035280816768, 0.8775435717470181, 0.0, 1.0, 0.1486384398073369, 0.9925534169290756, 0.0, 1.0, 0.12169486175979721, 0.9939032534344844, 0.33333333333333337, 1.0, 0.20521038558458082, 0.9996292564595408, 0.33333333333333337, 1.0, 0.22843513583642627, 0.999696460861921, 0.6666666666666667, 1.0, 0.5287967931088075, 0.9999932095951927, 0.6666666666666667, 1.0, 0.5537883612618745, 0.9999944404867585, 1.0, 0.0, 0.8619516052687458, 0.05502309568580486, 0.0, 0.0, 0.40404121519353203, 0.0010077831511214697, 0.0, 0.0, 0.4040412151935371, 2.498044679462785e-06]
    # Usual distance from those points,
    model.correction.spacing: 0.0
    # and the same as the logarithm of a ratio.
    model.correction.ratio_spacing: 0.0
    # Distance at which the slow test alarms.
    model.slow_test.alarm_limit: 2.9456464310461783
    # How much a loss of vibration counts, from 0 to 1.
    model.slow_test.quieter: 0.40444444444444444
    # Spread over half a second of each feature's level, then gain, then vibration; 0 leaves one out.
    model.slow_test.sigma: [0.07269603207833085, 0.04330273605680617, 0.07269603207833085, 0.04330273605680617, 0.3019341653908169, 0.3762370552468655]
    # Covariance of their moving averages, row by row.
    model.slow_test.averages: [0.36007970097573544, 0.003605768406648097, 0.0011626133690798533, 0.0006943413910029818, 0.001664252202104421, 0.0015465541567838575, 0.003605768406648097, 0.36871265853730706, 0.0010302375619733902, 0.07374382096579081, -0.00013376424503886371, 0.028776212340751988, 0.0011626133690798533, 0.0010302375619733902, 0.36004151240610704, 0.0002544561481464548, 0.002647043336905853, 0.0008777413493035145, 0.0006943413910029818, 0.07374382096579081, 0.0002544561481464548, 0.3642382138064655, 0.00698514704734564, 0.0029688884867073435, 0.001664252202104421, -0.00013376424503886371, 0.002647043336905853, 0.00698514704734564, 0.42443096716781814, 0.10669270126904846, 0.0015465541567838575, 0.028776212340751988, 0.0008777413493035145, 0.0029688884867073435, 0.10669270126904846, 0.4169307557002104]
    # Added to each band of vibration before its logarithm is taken.
    model.slow_test.floor: [0.002923592391132041, 0.013686121915053327, 0.0018281871058829805, 0.007505480542662902, 0.0018281871058829805, 0.0057249591001539415]
    # The regression of that logarithm on the driving: the least value of each regressor,
    model.slow_test.usual_low: [0.0, 0.1630532497345408, 0.07485607444716492, 0.0, 0.0, 0.0]
    # the greatest,
    model.slow_test.usual_high: [1.0, 0.996035116514513, 0.8202625486522651, 1.0, 1.0, 0.8650129591565587]
    # and for each band an intercept and the weights.
    model.slow_test.usual_weights: [-3.557953522888611, -0.37070848150047486, 0.23361136476449643, 0.38012229535735853, 0.13602811104708112, -0.05367678748712814, 0.3121299049294812, -2.1205819497652465, -0.7947126349679532, 0.8859972166765667, 0.801199342440445, -0.03336130374932553, 0.007131619251024011, -0.3477128207601633, -4.185348633518516, 0.03499364477162952, -0.16163302528676243, 0.41109834272939705, 0.016850188753281186, -0.02720680939654458, 0.028680815705538747, -2.9886779070820273, 0.621117401610057, -0.6995983933170885, 2.3095871747470147, -0.12131134582537731, 0.0567113346394874, 0.12258044361273178, -4.79089999716183, -0.013045575593224014, 0.15034232148956733, 0.8576430496033598, 0.17850802019878373, -0.11149327597775271, 0.014448723433611272, -3.2590173362382693, 0.3325490868110197, -0.45134808017853184, 2.688176666776399, -0.033335398658806345, -0.05132576235802651, -0.07165350056995869]
    # Spread of each sensor's highest band against its lowest.
    model.slow_test.tilt: [0.6331505327312009, 0.7311176243725853]
    # Share of its readings that repeat the last.
    model.slow_test.repeats: [0.0, 0.0]
    # Its smallest usual step.
    model.slow_test.resolution: [0.0008827264669776069, 0.005199464587795605]
    # Covariance of the residuals in typical driving, row by row.
    model.normals.2.covariance: [0.00013722006688732371, -3.765727221990593e-07, -3.765727221990593e-07, 0.0070379401461702394]
    # Steady velocity for a unit of command.
    model.normals.2.vx.gain: 0.995736787185383
    # Dead time, in seconds.
    model.normals.2.vx.delay: 0.0483760982317091
    # First-order lag, in seconds.
    model.normals.2.vx.time_constant: 0.24119154224605494
    # Acceleration limit, in command units a second; 0 for none.
    model.normals.2.vx.slew: 0.0
    # Those four again, for each bootstrap fit.
    model.normals.2.vx.ensemble: [0.995736787185383, 0.0483760982317091, 0.24119154224605494, 0.0, 0.9957028315623903, 0.04629014885312644, 0.235303548888428, 0.0, 0.995736787185383, 0.0483760982317091, 0.24119154224605494, 0.0, 0.9973490182380789, 0.05068952799935375, 0.2560664807370713, 0.0, 0.9956905645084013, 0.04772656074175541, 0.2328485750705223, 0.0, 0.995736787185383, 0.0483760982317091, 0.24119154224605494, 0.0]
    # Relative change of the gain, at even steps from the least to the greatest command.
    model.normals.2.vx.bend: [-0.09553304384110102, -0.15392239719312953, -0.14574174402538298, -0.0554221566836747, 0.0015854883398553374, -0.00845491249573064, -0.035748982444953496, -0.022535312041519914, 0.004341665822539698, -0.005885443203947427, -0.02789083331446559, -0.013681062480268985, 0.004399144288670437]
    # Its standard deviation.
    model.normals.2.vx.doubt: [0.11978510208329464, 0.08831889824923386, 0.08850530344638403, 0.06451252565029585, 0.02522716307830923, 0.10720040085306301, 0.0945428416068485, 0.06817764393381075, 0.02526151093634984, 0.10830219771686174, 0.09243363695240894, 0.07037587851962523, 0.025354274022865882]
    # Resting value, if the feature was never commanded.
    model.normals.2.vx.offset: 0.0
    # Least familiar command.
    model.normals.2.vx.min_command: 0.0
    # Greatest familiar command.
    model.normals.2.vx.max_command: 0.8999999999999999
    # Largest familiar step of the command.
    model.normals.2.vx.max_step: 0.8999999811791812
    # Seconds over which the residual is averaged.
    model.normals.2.vx.horizon: 0.28956764047776407
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.normals.2.vx.noise: [0.0032326637781946426, 0.02, 0.05]
    # Spread of one reading about it, likewise.
    model.normals.2.vx.jitter: [0.008255151197617355, 0.02, 0.05]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.normals.2.vx.vibration: [0.0, 0.0, 0.0]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.normals.2.vx.limits: [12.433666791290733, 15.545943931752113, 12.797561213259296, 16.060935438844695, 16.060935438844695, 11.785309217590587, 13.272734006830547]
    # Takes the place of slew while the speed falls, unless it is 0,
    model.normals.2.vx.brake: 0.0
    # or whenever the velocity falls, in reverse too.
    model.normals.2.vx.brake_is_signed: false
    # The brake of each member of the ensemble.
    model.normals.2.vx.brakes: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    # Noise and then jitter, per unit of the whole robot's motion and of its change.
    model.normals.2.vx.motion: [0.002176637528093843, 0.005, 0.003477100753254911, 0.01376107950287362]
    # A large reading.
    model.normals.2.vx.scale: 0.9140935529414903
    # Share of the response by which other days may differ.
    model.normals.2.vx.tolerance: 0.04452800000000001
    # Standard deviations by which the residual may stray for seconds on end,
    model.normals.2.vx.wander: 0.3116960000000001
    # and the share by which the jitter may grow.
    model.normals.2.vx.gusts: 0.16089386226521554
    # Whether the feature never varied in training,
    model.normals.2.vx.constant: false
    # and whether it only repeated its command.
    model.normals.2.vx.echo: false
    # Steady velocity for a unit of command.
    model.normals.2.current.gain: 1.0
    # Dead time, in seconds.
    model.normals.2.current.delay: 0.0
    # First-order lag, in seconds.
    model.normals.2.current.time_constant: 1.0
    # Acceleration limit, in command units a second; 0 for none.
    model.normals.2.current.slew: 0.0
    # Resting value, if the feature was never commanded.
    model.normals.2.current.offset: 1.989300881632237
    # Least familiar command.
    model.normals.2.current.min_command: 0.0
    # Greatest familiar command.
    model.normals.2.current.max_command: 0.0
    # Largest familiar step of the command.
    model.normals.2.current.max_step: 0.0
    # Seconds over which the residual is averaged.
    model.normals.2.current.horizon: 0.2
    # Spread of that average: at rest, per unit of speed, per unit of transient.
    model.normals.2.current.noise: [0.046504098242021376, 0.02, 0.11416665761797477]
    # Spread of one reading about it, likewise.
    model.normals.2.current.jitter: [0.07908403981307896, 0.02, 0.25231949589860636]
    # Usual second difference (0 for not watched), the speed it holds at, and its slope in speed.
    model.normals.2.current.vibration: [0.0, 0.0, 0.0]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier, smoother.
    model.normals.2.current.limits: [146.9511974422255, 146.9511974422255, 146.9511974422255, 146.9511974422255, 146.9511974422255, 20.925587697185634, 22.56364781161193]
    # Takes the place of slew while the speed falls, unless it is 0,
    model.normals.2.current.brake: 0.0
    # or whenever the velocity falls, in reverse too.
    model.normals.2.current.brake_is_signed: false
    # Noise and then jitter, per unit of the whole robot's motion and of its change.
    model.normals.2.current.motion: [3.8618087797288514e-07, 0.04209458625439041, 8.687600516353747e-07, 0.059273677736151234]
    # A large reading.
    model.normals.2.current.scale: 4.315136801808865
    # Share of the response by which other days may differ.
    model.normals.2.current.tolerance: 0.12452800000000001
    # Standard deviations by which the residual may stray for seconds on end,
    model.normals.2.current.wander: 1.046526694428625
    # and the share by which the jitter may grow.
    model.normals.2.current.gusts: 0.13358400000000004
    # Whether the feature never varied in training,
    model.normals.2.current.constant: false
    # and whether it only repeated its command.
    model.normals.2.current.echo: false
    # A large value of each command, control and reading that explains the features, else 0.
    model.normals.2.correction.scales: [0.8999999999999999, 0.0, 1.0, 0.0, 0.0]
    # Least value of each regressor in training,
    model.normals.2.correction.low: [-0.36787944117144233, -0.3780815586192907, -0.4138831628207533, -0.036086663859804094, 7.832882465628018e-08, -2.799338343891584, 7.832882465628018e-08, 7.832876330228051e-07, 6.135404772034286e-15, -0.36787944117144233, -0.3780818357959793, -0.417653685919084, 0.0, 0.0, -2.8346868942621075, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.23024829266936242, -0.7142856503438023, 0.06957707525757971, -0.7142857089572222]
    # and the greatest.
    model.normals.2.correction.high: [0.12262648039048085, 0.1260275557753483, 0.1429890545212702, 0.10825703492093908, 0.9999999738903896, 0.9331128593502913, 0.9999999738903896, 0.90909090693309, 0.9999999477807799, 0.36787944117144233, 0.3780818357959793, 0.41765505687507154, 0.0, 0.9999999999999999, 2.8346868942621075, 0.9999999999999999, 0.9090909090909091, 0.9999999999999998, 0.999999973890296, 0.999999973890296, 0.999999973890296, 0.9259259244932985, 0.90909090693309, 0.9259259255677642, 0.9090909074725448]
    # For each feature an intercept, and a weight for each regressor.
    model.normals.2.correction.weights: [-0.0015198950808834842, 0.10954533346224794, 0.0177469692066522, 0.028359029482263605, 0.08090517157415425, -0.0006193152916509333, -0.017546817509176985, -0.0006193152916510186, -0.016296508995227523, 0.00208683151874231, 0.0012441573511972664, -0.0043633142418220165, 0.003878901188318448, 0.0, 0.0002049037656850922, -0.000471559281259624, 0.00020490376568511006, 0.001320172455974157, 0.0010161731275760688, 0.00047190971724091945, 0.0004719097172409206, 0.0004719097172409201, 0.012472114493337723, 0.004176329189688278, -0.0034779533115953526, -0.0006952623908414208, -1.979230287108516, 1.3053550979215804, 7.476443289233374, -0.06903293390534998, 0.8529614636446325, 0.5177323203097112, 0.39506495799418373, 0.5177323203097134, 0.11076543501735357, 0.39283088952774803, 1.026942280222112, 1.3546772122335495, 0.022621344218035758, 0.0, 0.4153937628281385, 0.1993942300944314, 0.4153937628281418, 0.11563834883046985, 0.5635278580182472, 0.10294244900014708, 0.1029424490001479, 0.10294244900014762, -0.1985154505698853, 0.00296446758501795, 0.6535752288021477, 0.057683057013778606]
    # Where the inputs stood in training.
    model.normals.2.correction.points: [0.33333333333333337, 0.0, 0.19784495909064806, 0.0, 0.33333333333333337, 0.0, 0.2224048346563082, 0.0, 0.6666666666666667, 0.0, 0.528661890616883, 0.0, 0.6666666666666667, 0.0, 0.553677912443069, 0.0, 1.0, 0.0, 0.8619491344434186, 0.0, 1.0, 1.0, 0.9813168470088406, 0.8504313807773649, 1.0, 1.0, 0.9847035280816768, 0.8775435717470181, 0.0, 1.0, 0.1486384398073369, 0.9925534169290756, 0.0, 1.0, 0.12169486175979721, 0.9939032534344844, 0.33333333333333337, 1.0, 0.20521038558458082, 0.9996292564595408, 0.33333333333333337, 1.0, 0.22843513583642627, 0.999696460861921, 0.6666666666666667, 1.0, 0.5287967931088075, 0.9999932095951927, 0.6666666666666667, 1.0, 0.5537883612618745, 0.9999944404867585, 1.0, 0.0, 0.8619516052687458, 0.05502309568580486, 0.0, 0.0, 0.40404121519353203, 0.0010077831511214697, 0.0, 0.0, 0.4040412151935371, 2.498044679462785e-06]
    # Usual distance from those points,
    model.normals.2.correction.spacing: 0.0
    # and the same as the logarithm of a ratio.
    model.normals.2.correction.ratio_spacing: 0.0
    # Distance at which the slow test alarms.
    model.normals.2.slow_test.alarm_limit: 2.9456464310461783
    # How much a loss of vibration counts, from 0 to 1.
    model.normals.2.slow_test.quieter: 0.40444444444444444
    # Spread over half a second of each feature's level, then gain, then vibration; 0 leaves one out.
    model.normals.2.slow_test.sigma: [0.07269603207833085, 0.08630273603617732, 0.07269603207833085, 0.08630273603617732, 0.3019341653908169, 0.4098366521835741]
    # Covariance of their moving averages, row by row.
    model.normals.2.slow_test.averages: [0.36007970097573544, 0.0038190606605076867, 0.0011626133690798533, 0.0005330160289856008, 0.001664252202104421, 0.0008424533651813901, 0.0038190606605076867, 0.36761713233850074, 0.0009708201833075875, 0.04773553501684439, 0.0010656656157287403, 0.0389778659928325, 0.0011626133690798533, 0.0009708201833075875, 0.36004151240610704, 0.00011518656299738919, 0.002647043336905853, 0.0006186945267578569, 0.0005330160289856008, 0.04773553501684439, 0.00011518656299738919, 0.36291644485405244, 0.007018252936927182, 0.005620827568555553, 0.001664252202104421, 0.0010656656157287403, 0.002647043336905853, 0.007018252936927182, 0.42443096716781814, 0.11169327922285506, 0.0008424533651813901, 0.0389778659928325, 0.0006186945267578569, 0.005620827568555553, 0.11169327922285506, 0.4148393354541199]
    # Added to each band of vibration before its logarithm is taken.
    model.normals.2.slow_test.floor: [0.002923592391132041, 0.013849705562750812, 0.0018281871058829805, 0.008630273603617731, 0.0018281871058829805, 0.008630273603617731]
    # The regression of that logarithm on the driving: the least value of each regressor,
    model.normals.2.slow_test.usual_low: [0.0, 0.1630532497345408, 0.07485607444716492, 0.0, 0.0, 0.0]
    # the greatest,
    model.normals.2.slow_test.usual_high: [1.0, 0.996035116514513, 0.8202625486522651, 1.0, 1.0, 0.8650129591565587]
    # and for each band an intercept and the weights.
    model.normals.2.slow_test.usual_weights: [-3.557953522888611, -0.37070848150047486, 0.23361136476449643, 0.38012229535735853, 0.13602811104708112, -0.05367678748712814, 0.3121299049294812, -2.096620557621355, -1.0543965945341063, 1.026684005166865, 1.187031819302579, 0.05461853487027721, -0.11219408658158736, -0.1665257232102916, -4.185348633518516, 0.03499364477162952, -0.16163302528676243, 0.41109834272939705, 0.016850188753281186, -0.02720680939654458, 0.028680815705538747, -3.051226243943697, 0.9505051150140507, -1.136791020857657, 3.553143612268797, -0.024920799250847208, -0.08158037400744947, 0.3199921439164647, -4.79089999716183, -0.013045575593224014, 0.15034232148956733, 0.8576430496033598, 0.17850802019878373, -0.11149327597775271, 0.014448723433611272, -3.325953171670724, 0.6328573516577727, -0.7433310895758057, 3.9659360706985347, 0.11923894554712851, -0.19968380312163442, 0.20843796689358224]
    # Spread of each sensor's highest band against its lowest.
    model.normals.2.slow_test.tilt: [0.6331505327312009, 0.7922046883505705]
    # Share of its readings that repeat the last.
    model.normals.2.slow_test.repeats: [0.0, 0.0]
    # Its smallest usual step.
    model.normals.2.slow_test.resolution: [0.0008827264669776069, 0.005361626751548588]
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
    model.units: ["m/s", "A"]
    # Whether each is a velocity, or another measured signal.
    model.roles: ["velocity", "measured"]
    # The commands that belong to no one feature.
    model.controls: ["lift"]
    # Their units.
    model.control_units: [""]
    # Where the velocities come from, if not from the twist as it stands.
    model.motion: ""
    # The named commands.
    model.command_names: ["lift"]
    # Seconds in a unit of the CSV time column, or 0 for the format's own.
    model.time_unit: 0.0
    # Readings in the slowest second of training,
    model.cadence.slowest: 9.999999999999938
    # and in the fastest.
    model.cadence.fastest: 10.000000000000059
    # The longest usual interval between readings, in seconds.
    model.cadence.longest: 0.1500000000000128
    # Hash of the model that this one was taught from, if any.
    model.parent: ""
    # When the model was fitted.
    model.fitted: "2026-12-26T12:00:00Z"
