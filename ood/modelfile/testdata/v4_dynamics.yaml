# A model for ood_monitor, written by `oodctl fit`. Pass it to the node with --params-file.
/**:
  ros__parameters:
    # Version of this file's format.
    model.format: 4
    # The detector.
    model.method: "dynamics"
    # The signals that are watched, in the order of the arrays below.
    model.features: ["vx", "current"]
    # Readings a second in training.
    model.rate: 10.0
    # Readings that the fit used.
    model.samples: 1474
    # A reading exceeds when its score, a Mahalanobis distance, is above this.
    model.threshold: 2.6651631377539857
    # Covariance of the residuals in typical driving, row by row.
    model.covariance: [0.00012121450550693173, -4.101457252637853e-05, -4.101457252637853e-05, 0.0015228214138893362]
    # False alarms a driving hour that the limits were set for.
    model.budget.per_hour: 0.025
    # The 90% interval on the true rate: its low end,
    model.budget.low: 1.1347995383320817e-10
    # and its high end.
    model.budget.high: 0.0076437858177903825
    # Whether the log was too short to count that rate.
    model.budget.extrapolated: true
    # The mode of each normal, or - for none.
    model.modes: ["-", "loaded"]
    # Steady reading for a unit of command.
    model.vx.gain: 1.0008480947109908
    # Dead time, in seconds.
    model.vx.delay: 0.04552062608306509
    # First-order lag, in seconds.
    model.vx.time_constant: 0.22052323371311724
    # Acceleration limit, in command units a second; 0 for none.
    model.vx.slew: 0.5023539170187707
    # Those four again, for each bootstrap fit.
    model.vx.ensemble: [1.00089700784031, 0.04499842762019242, 0.22058365888893022, 0.4976430608496214, 1.0008718980336933, 0.04424407519207114, 0.22038238239427432, 0.5044361558961113, 1.0020056809550764, 0.04583361487440012, 0.22135659753670409, 0.4908739893340073, 1.0005856072197887, 0.04707856494501341, 0.221707163797808, 0.5025709372541639, 1.0011327418297917, 0.045244788199171854, 0.2210946572698874, 0.5031289849800906, 1.0009055038998453, 0.04545791416875752, 0.22062455077556203, 0.4988859705078146]
    # Relative change of the gain, at even steps across the commands.
    model.vx.bend: [-0.06897952429686041, -0.021120398711600555, -0.0033749009094559395, 0.002879618753653395, -0.0007353872626574459, 0.006954510325208879, 0.008102204451548065, -0.0004657618299321042, 0.0002972840359369357, -0.002080266802777062, -0.0019860868184777168, 0.0003403412189389921, -1.1762644411654015e-05]
    # Its standard deviation.
    model.vx.doubt: [0.09132493226021823, 0.08084237933567799, 0.08396021210640749, 0.0678907554806973, 0.02537472287362497, 0.09811246136589236, 0.08618433873586083, 0.07236847120074534, 0.025423110729229845, 0.09471994792527766, 0.08834855652138691, 0.07354546340724959, 0.025532542528523914]
    # Resting value, if the signal was never commanded.
    model.vx.offset: 0.0
    # Least familiar command.
    model.vx.min_command: 0.0
    # Greatest familiar command.
    model.vx.max_command: 0.8999999999999999
    # Largest familiar step of the command.
    model.vx.max_step: 0.8999999919440571
    # Seconds over which the residual is averaged.
    model.vx.horizon: 0.5660438597961823
    # Spread of that average: at rest, per unit of speed, and of transient.
    model.vx.noise: [0.001941373113451992, 0.02, 0.05]
    # Spread of one reading about it, likewise.
    model.vx.jitter: [0.00805177898914274, 0.02, 0.05]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier.
    model.vx.limits: [12.413747540336736, 15.524113264805646, 12.777418475261463, 16.038788488046176, 16.038788488046176, 11.122300306705174]
    # Takes the place of slew while the speed falls, unless it is 0,
    model.vx.brake: 2.7406307610467073
    # or whenever the reading falls, in reverse too.
    model.vx.brake_is_signed: false
    # The brake of each member of the ensemble.
    model.vx.brakes: [2.7406307610467073, 2.7406307610467073, 2.7406307610467073, 2.7406307610467073, 2.7406307610467073, 2.7406307610467073]
    # Noise and then jitter, per unit of the whole robot's motion and of its change.
    model.vx.motion: [0.0015041681309165768, 0.005, 0.0028192220195216466, 0.007624739392455733]
    # A large reading.
    model.vx.scale: 0.9140935529414903
    # Share of the response by which other days may differ.
    model.vx.tolerance: 0.04313779289940828
    # Standard deviations by which the residual may stray for seconds,
    model.vx.wander: 0.30196455029585795
    # and the share by which the jitter may grow.
    model.vx.gusts: 0.17215613454282427
    # Whether the signal never varied in training,
    model.vx.constant: false
    # and whether it only repeated its command.
    model.vx.echo: false
    # Steady reading for a unit of command.
    model.current.gain: 1.0
    # Dead time, in seconds.
    model.current.delay: 0.0
    # First-order lag, in seconds.
    model.current.time_constant: 1.0
    # Acceleration limit, in command units a second; 0 for none.
    model.current.slew: 0.0
    # Resting value, if the signal was never commanded.
    model.current.offset: 0.9987665306011348
    # Least familiar command.
    model.current.min_command: 0.0
    # Greatest familiar command.
    model.current.max_command: 0.0
    # Largest familiar step of the command.
    model.current.max_step: 0.0
    # Seconds over which the residual is averaged.
    model.current.horizon: 0.2
    # Spread of that average: at rest, per unit of speed, and of transient.
    model.current.noise: [0.021543807918189804, 0.02, 0.05]
    # Spread of one reading about it, likewise.
    model.current.jitter: [0.0477762430638165, 0.02, 0.18732733841641705]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier.
    model.current.limits: [146.9511974422255, 146.9511974422255, 146.9511974422255, 146.9511974422255, 146.9511974422255, 20.64601702725027]
    # Takes the place of slew while the speed falls, unless it is 0,
    model.current.brake: 0.0
    # or whenever the reading falls, in reverse too.
    model.current.brake_is_signed: false
    # Noise and then jitter, per unit of the whole robot's motion and of its change.
    model.current.motion: [5.733655287950904e-05, 0.04602670709709935, 0.004140413255943444, 0.036524403826871756]
    # A large reading.
    model.current.scale: 2.1651368028403084
    # Share of the response by which other days may differ.
    model.current.tolerance: 0.12313779289940828
    # Standard deviations by which the residual may stray for seconds,
    model.current.wander: 1.1447867691972518
    # and the share by which the jitter may grow.
    model.current.gusts: 0.15899530518154278
    # Whether the signal never varied in training,
    model.current.constant: false
    # and whether it only repeated its command.
    model.current.echo: false
    # A large value of each command and reading that is an input, else 0.
    model.correction.scales: [0.8999999999999999, 0.0, 1.0, 0.0, 0.0]
    # Least value of each regressor in training,
    model.correction.low: [-0.36787944117144233, -0.3780815586192907, -0.4138831628207533, -0.05823266001829122, 1.6720478333738244e-08, -2.921659764770781, 1.6720478333738244e-08, 1.6720475537994754e-07, 2.7957439570901006e-16, -0.36787944117144233, -0.3780818357959793, -0.417653685919084, 0.0, 0.0, -2.8346868942621075, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.005628284053874274, -0.7142857006363436, 0.0014130358050117259, -0.7142857124589699]
    # and the greatest.
    model.correction.high: [0.12262648039048085, 0.1260275557753483, 0.14298905461032874, 0.08484890414741675, 0.9999999910489524, 0.5581710189097455, 0.9999999910489524, 0.9090909083511531, 0.999999982097905, 0.36787944117144233, 0.3780818357959793, 0.41765505687507154, 0.0, 0.9999999999999999, 2.8346868942621075, 0.9999999999999999, 0.9090909090909091, 0.9999999999999998, 0.9999999910488588, 0.9999999910488588, 0.9999999910488588, 0.9259259254347835, 0.9090909083511531, 0.9259259258031355, 0.9090909087454446]
    # For each signal, an intercept and the weights.
    model.correction.weights: [-0.00019968186169229816, 0.05136526215248805, 0.07653117113024374, 0.012668413031906306, -0.014823236055643148, -0.0009041150691577857, -0.021429729441802613, -0.000904115069157762, -0.00671833903664633, 0.0012278216514658574, 0.02009288836184575, -0.017047827088407616, 0.0075769162763312204, 0.0, 6.755764721798532e-05, -0.0012712934209612998, 6.755764721799331e-05, -0.0003531474959156731, 0.001288480166733731, 0.00033559026094762373, 0.0003355902609476172, 0.0003355902609476142, 0.008172269123963372, 0.0017715274092223448, -0.004474028525046172, 0.0005689008141384094, -1.0115429406650416, 0.4689870263717388, 2.659856299482168, -0.0741366849514451, 0.6437834175619506, 0.2710176918057999, 0.41659207697513057, 0.27101769180579605, 0.05667950513702559, 0.16389598140441902, 0.5125206550236567, 0.6476684414611488, 0.039806542045839284, 0.0, 0.2131984095246081, 0.09613769450280238, 0.21319840952460836, 0.05005495145488803, 0.2860880552408203, 0.05096595566024355, 0.050965955660243895, 0.05096595566024346, -0.07044445243528058, 0.009727161929982606, 0.3192628475011688, 0.024245105787442097]
    # Where the inputs stood in training.
    model.correction.points: [0.33333333333333337, 0.0, 0.197844781134632, 0.0, 0.33333333333333337, 0.0, 0.22240468895824514, 0.0, 0.6666666666666667, 0.0, 0.5286618873575049, 0.0, 0.6666666666666667, 0.0, 0.5536779097745159, 0.0, 1.0, 0.0, 0.8619491343837209, 0.0, 1.0, 1.0, 0.9813168470007614, 0.8504313807773649, 1.0, 1.0, 0.9847035280750622, 0.8775435717470181, 0.0, 1.0, 0.14863843980693475, 0.9925534169290756, 0.0, 1.0, 0.12169486175946796, 0.9939032534344844, 0.33333333333333337, 1.0, 0.20521038558456084, 0.9996292564595408, 0.33333333333333337, 1.0, 0.22843513583640992, 0.999696460861921, 0.6666666666666667, 1.0, 0.528796793108807, 0.9999932095951927, 0.6666666666666667, 1.0, 0.5537883612618741, 0.9999944404867585, 1.0, 0.0, 0.8619516052687458, 0.05502309568580486, 0.0, 0.0, 0.1815474206835732, 0.0004528261593481993, 0.0, 0.0, 0.22174252035978098, 0.0005530831199949672]
    # Usual distance from those points,
    model.correction.spacing: 0.0
    # and the same as the logarithm of a ratio.
    model.correction.ratio_spacing: 0.0
    # Distance at which the slow test alarms.
    model.slow_test.alarm_limit: 2.9413718942312435
    # How much a loss of vibration counts beside a gain.
    model.slow_test.quieter: 0.40944444444444444
    # The weight of each band of vibration, from the highest.
    model.slow_test.bands: [0.0, 0.6666666666666666, 0.3333333333333333]
    # Spread of each level, then gain, then vibration; 0 leaves one out.
    model.slow_test.sigma: [0.08056618825984137, 0.04330273605680617, 0.08056618825984137, 0.04330273605680617, 0.30759865026144495, 0.37518715985183987]
    # Covariance of their moving averages, row by row.
    model.slow_test.averages: [0.3600400224871372, -0.0009151250142881174, 0.0006944353490755117, 1.0019346517434604e-05, 0.002115741664153033, 0.0019153045515705469, -0.0009151250142881174, 0.36828321014781307, -0.00040432581117123855, 0.06938654206180048, -0.005955938953149062, -0.010695241904299038, 0.0006944353490755117, -0.00040432581117123855, 0.3600129317817329, -3.1307979316943766e-05, 0.0018052119729146095, 0.0007153236177377169, 1.0019346517434604e-05, 0.06938654206180048, -3.1307979316943766e-05, 0.36296883170676275, 0.0050786808380823625, 0.00602821175163252, 0.002115741664153033, -0.005955938953149062, 0.0018052119729146095, 0.0050786808380823625, 0.4344803086630411, 0.07942090382482678, 0.0019153045515705469, -0.010695241904299038, 0.0007153236177377169, 0.00602821175163252, 0.07942090382482678, 0.41730979509730615]
    # Added to each band of vibration before its logarithm is taken.
    model.slow_test.floor: [0.0028707755251718425, 0.013767652114488035, 0.0018281871058829805, 0.006683951445949939, 0.0018281871058829805, 0.005275318279180114]
    # That logarithm's regression: each regressor's least value,
    model.slow_test.usual_low: [0.0, 0.16273235748547435, 0.0750501072975222, 0.0, 0.0, 0.0]
    # its greatest,
    model.slow_test.usual_high: [1.0, 0.9959910220716672, 0.820262404514091, 1.0, 1.0, 0.8650129591565587]
    # and for each band an intercept and the weights.
    model.slow_test.usual_weights: [-3.616804538481992, -0.3846090162699915, 0.3165436141418689, 0.3187998147960593, 0.21159109656984978, -0.11098416721411516, 0.37101576420003324, -2.1892488051120154, -0.5794909541798615, 0.6818064688924214, 1.0290148465198083, -0.0780772296908529, 0.06851538536431294, -0.3540836665731915, -4.056997302463274, -0.07608274814547453, -0.05828751109283488, -0.1349735563353965, 0.11241123102452717, -0.14275376883093135, -0.05231796916152442, -2.9547524645099434, 0.04492219710092553, -0.027469987272002377, 1.3057908730868026, -0.14841736824239093, 0.1641047808385271, 0.04667110987038275, -4.761553343159136, 0.21126933544428053, -0.03601404200609694, 0.15796777135963413, 0.2920722334477553, -0.1776135364621508, 0.0072590104999211945, -3.1920763439088016, -0.157844038147313, 0.08233973373409945, 1.633990014930242, -0.029589816742370212, -0.007697376324884891, -0.07303555142999371]
    # Spread of each sensor's highest band against its lowest.
    model.slow_test.tilt: [0.6579836454730543, 0.7615425093649283]
    # Share of its readings that repeat the last.
    model.slow_test.repeats: [0.0, 0.0]
    # Its smallest usual step.
    model.slow_test.resolution: [0.0008751983627152093, 0.004995490557878076]
    # Covariance of the residuals in typical driving, row by row.
    model.normals.2.covariance: [0.00012121450550693173, -6.0674609058076985e-05, -6.0674609058076985e-05, 0.004881217567904668]
    # Steady reading for a unit of command.
    model.normals.2.vx.gain: 1.0008480947109908
    # Dead time, in seconds.
    model.normals.2.vx.delay: 0.04552062608306509
    # First-order lag, in seconds.
    model.normals.2.vx.time_constant: 0.22052323371311724
    # Acceleration limit, in command units a second; 0 for none.
    model.normals.2.vx.slew: 0.5023539170187707
    # Those four again, for each bootstrap fit.
    model.normals.2.vx.ensemble: [1.00089700784031, 0.04499842762019242, 0.22058365888893022, 0.4976430608496214, 1.0008718980336933, 0.04424407519207114, 0.22038238239427432, 0.5044361558961113, 1.0020056809550764, 0.04583361487440012, 0.22135659753670409, 0.4908739893340073, 1.0005856072197887, 0.04707856494501341, 0.221707163797808, 0.5025709372541639, 1.0011327418297917, 0.045244788199171854, 0.2210946572698874, 0.5031289849800906, 1.0009055038998453, 0.04545791416875752, 0.22062455077556203, 0.4988859705078146]
    # Relative change of the gain, at even steps across the commands.
    model.normals.2.vx.bend: [-0.06897952429686041, -0.021120398711600555, -0.0033749009094559395, 0.002879618753653395, -0.0007353872626574459, 0.006954510325208879, 0.008102204451548065, -0.0004657618299321042, 0.0002972840359369357, -0.002080266802777062, -0.0019860868184777168, 0.0003403412189389921, -1.1762644411654015e-05]
    # Its standard deviation.
    model.normals.2.vx.doubt: [0.09132493226021823, 0.08084237933567799, 0.08396021210640749, 0.0678907554806973, 0.02537472287362497, 0.09811246136589236, 0.08618433873586083, 0.07236847120074534, 0.025423110729229845, 0.09471994792527766, 0.08834855652138691, 0.07354546340724959, 0.025532542528523914]
    # Resting value, if the signal was never commanded.
    model.normals.2.vx.offset: 0.0
    # Least familiar command.
    model.normals.2.vx.min_command: 0.0
    # Greatest familiar command.
    model.normals.2.vx.max_command: 0.8999999999999999
    # Largest familiar step of the command.
    model.normals.2.vx.max_step: 0.8999999919440571
    # Seconds over which the residual is averaged.
    model.normals.2.vx.horizon: 0.5660438597961823
    # Spread of that average: at rest, per unit of speed, and of transient.
    model.normals.2.vx.noise: [0.001941373113451992, 0.02, 0.05]
    # Spread of one reading about it, likewise.
    model.normals.2.vx.jitter: [0.00805177898914274, 0.02, 0.05]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier.
    model.normals.2.vx.limits: [12.413747540336736, 15.524113264805646, 12.777418475261463, 16.038788488046176, 16.038788488046176, 11.122300306705174]
    # Takes the place of slew while the speed falls, unless it is 0,
    model.normals.2.vx.brake: 2.7406307610467073
    # or whenever the reading falls, in reverse too.
    model.normals.2.vx.brake_is_signed: false
    # The brake of each member of the ensemble.
    model.normals.2.vx.brakes: [2.7406307610467073, 2.7406307610467073, 2.7406307610467073, 2.7406307610467073, 2.7406307610467073, 2.7406307610467073]
    # Noise and then jitter, per unit of the whole robot's motion and of its change.
    model.normals.2.vx.motion: [0.0015041681309165768, 0.005, 0.0028192220195216466, 0.007624739392455733]
    # A large reading.
    model.normals.2.vx.scale: 0.9140935529414903
    # Share of the response by which other days may differ.
    model.normals.2.vx.tolerance: 0.04313779289940828
    # Standard deviations by which the residual may stray for seconds,
    model.normals.2.vx.wander: 0.30196455029585795
    # and the share by which the jitter may grow.
    model.normals.2.vx.gusts: 0.17215613454282427
    # Whether the signal never varied in training,
    model.normals.2.vx.constant: false
    # and whether it only repeated its command.
    model.normals.2.vx.echo: false
    # Steady reading for a unit of command.
    model.normals.2.current.gain: 1.0
    # Dead time, in seconds.
    model.normals.2.current.delay: 0.0
    # First-order lag, in seconds.
    model.normals.2.current.time_constant: 1.0
    # Acceleration limit, in command units a second; 0 for none.
    model.normals.2.current.slew: 0.0
    # Resting value, if the signal was never commanded.
    model.normals.2.current.offset: 1.989300881632237
    # Least familiar command.
    model.normals.2.current.min_command: 0.0
    # Greatest familiar command.
    model.normals.2.current.max_command: 0.0
    # Largest familiar step of the command.
    model.normals.2.current.max_step: 0.0
    # Seconds over which the residual is averaged.
    model.normals.2.current.horizon: 0.2
    # Spread of that average: at rest, per unit of speed, and of transient.
    model.normals.2.current.noise: [0.034572146649048126, 0.02, 0.05]
    # Spread of one reading about it, likewise.
    model.normals.2.current.jitter: [0.06746396440655288, 0.02, 0.16136048802632005]
    # Alarm limits: weaker, stronger, slower, higher, lower, noisier.
    model.normals.2.current.limits: [146.9511974422255, 146.9511974422255, 146.9511974422255, 146.9511974422255, 146.9511974422255, 20.64601702725027]
    # Takes the place of slew while the speed falls, unless it is 0,
    model.normals.2.current.brake: 0.0
    # or whenever the reading falls, in reverse too.
    model.normals.2.current.brake_is_signed: false
    # Noise and then jitter, per unit of the whole robot's motion and of its change.
    model.normals.2.current.motion: [9.267580991206128e-08, 0.039154212532512285, 2.929246009885218e-06, 0.029229751013067504]
    # A large reading.
    model.normals.2.current.scale: 4.315136801808865
    # Share of the response by which other days may differ.
    model.normals.2.current.tolerance: 0.12313779289940828
    # Standard deviations by which the residual may stray for seconds,
    model.normals.2.current.wander: 1.0866853069444473
    # and the share by which the jitter may grow.
    model.normals.2.current.gusts: 0.12941337869822483
    # Whether the signal never varied in training,
    model.normals.2.current.constant: false
    # and whether it only repeated its command.
    model.normals.2.current.echo: false
    # A large value of each command and reading that is an input, else 0.
    model.normals.2.correction.scales: [0.8999999999999999, 0.0, 1.0, 0.0, 0.0]
    # Least value of each regressor in training,
    model.normals.2.correction.low: [-0.36787944117144233, -0.3780815586192907, -0.4138831628207533, -0.05823266001829122, 1.6720478333738244e-08, -2.921659764770781, 1.6720478333738244e-08, 1.6720475537994754e-07, 2.7957439570901006e-16, -0.36787944117144233, -0.3780818357959793, -0.417653685919084, 0.0, 0.0, -2.8346868942621075, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.005628284053874274, -0.7142857006363436, 0.0014130358050117259, -0.7142857124589699]
    # and the greatest.
    model.normals.2.correction.high: [0.12262648039048085, 0.1260275557753483, 0.14298905461032874, 0.08484890414741675, 0.9999999910489524, 0.5581710189097455, 0.9999999910489524, 0.9090909083511531, 0.999999982097905, 0.36787944117144233, 0.3780818357959793, 0.41765505687507154, 0.0, 0.9999999999999999, 2.8346868942621075, 0.9999999999999999, 0.9090909090909091, 0.9999999999999998, 0.9999999910488588, 0.9999999910488588, 0.9999999910488588, 0.9259259254347835, 0.9090909083511531, 0.9259259258031355, 0.9090909087454446]
    # For each signal, an intercept and the weights.
    model.normals.2.correction.weights: [-0.00019968186169229816, 0.05136526215248805, 0.07653117113024374, 0.012668413031906306, -0.014823236055643148, -0.0009041150691577857, -0.021429729441802613, -0.000904115069157762, -0.00671833903664633, 0.0012278216514658574, 0.02009288836184575, -0.017047827088407616, 0.0075769162763312204, 0.0, 6.755764721798532e-05, -0.0012712934209612998, 6.755764721799331e-05, -0.0003531474959156731, 0.001288480166733731, 0.00033559026094762373, 0.0003355902609476172, 0.0003355902609476142, 0.008172269123963372, 0.0017715274092223448, -0.004474028525046172, 0.0005689008141384094, -1.9970462103695008, 0.8798136314537897, 5.364705733819699, -0.15506769048806607, 1.098511935298351, 0.5347658819273571, 0.8221154523756378, 0.5347658819273542, 0.1315040371545682, 0.34316757748608223, 1.087338352159388, 1.2577663160618353, 0.07480006192049418, 0.0, 0.42060982111783235, 0.19014917816168406, 0.4206098211178439, 0.11112724912070875, 0.5619396831061042, 0.10111359186228633, 0.10111359186228709, 0.10111359186228623, -0.17862191917045223, 0.014371922704517386, 0.6479878685509574, 0.05693693368570078]
    # Where the inputs stood in training.
    model.normals.2.correction.points: [0.33333333333333337, 0.0, 0.197844781134632, 0.0, 0.33333333333333337, 0.0, 0.22240468895824514, 0.0, 0.6666666666666667, 0.0, 0.5286618873575049, 0.0, 0.6666666666666667, 0.0, 0.5536779097745159, 0.0, 1.0, 0.0, 0.8619491343837209, 0.0, 1.0, 1.0, 0.9813168470007614, 0.8504313807773649, 1.0, 1.0, 0.9847035280750622, 0.8775435717470181, 0.0, 1.0, 0.14863843980693475, 0.9925534169290756, 0.0, 1.0, 0.12169486175946796, 0.9939032534344844, 0.33333333333333337, 1.0, 0.20521038558456084, 0.9996292564595408, 0.33333333333333337, 1.0, 0.22843513583640992, 0.999696460861921, 0.6666666666666667, 1.0, 0.528796793108807, 0.9999932095951927, 0.6666666666666667, 1.0, 0.5537883612618741, 0.9999944404867585, 1.0, 0.0, 0.8619516052687458, 0.05502309568580486, 0.0, 0.0, 0.1815474206835732, 0.0004528261593481993, 0.0, 0.0, 0.22174252035978098, 0.0005530831199949672]
    # Usual distance from those points,
    model.normals.2.correction.spacing: 0.0
    # and the same as the logarithm of a ratio.
    model.normals.2.correction.ratio_spacing: 0.0
    # Distance at which the slow test alarms.
    model.normals.2.slow_test.alarm_limit: 2.9413718942312435
    # How much a loss of vibration counts beside a gain.
    model.normals.2.slow_test.quieter: 0.40944444444444444
    # The weight of each band of vibration, from the highest.
    model.normals.2.slow_test.bands: [0.0, 0.6666666666666666, 0.3333333333333333]
    # Spread of each level, then gain, then vibration; 0 leaves one out.
    model.normals.2.slow_test.sigma: [0.08056618825984137, 0.08630273603617732, 0.08056618825984137, 0.08630273603617732, 0.30759865026144495, 0.376580925773333]
    # Covariance of their moving averages, row by row.
    model.normals.2.slow_test.averages: [0.3600400224871372, -0.0004327848411211814, 0.0006944353490755117, 1.2703939299531972e-05, 0.002115741664153033, 0.001757263521338081, -0.0004327848411211814, 0.36732684810447946, -0.00034513454236913645, 0.04087524199560373, -0.010000817384573051, 0.002611299753424843, 0.0006944353490755117, -0.00034513454236913645, 0.3600129317817329, -6.344042933846855e-05, 0.0018052119729146095, 0.0007547453581893021, 1.2703939299531972e-05, 0.04087524199560373, -6.344042933846855e-05, 0.36210422022934874, 0.0016734950052853387, 0.00860552761677318, 0.002115741664153033, -0.010000817384573051, 0.0018052119729146095, 0.0016734950052853387, 0.4344803086630411, 0.0743917763255095, 0.001757263521338081, 0.002611299753424843, 0.0007547453581893021, 0.00860552761677318, 0.0743917763255095, 0.41647439423611415]
    # Added to each band of vibration before its logarithm is taken.
    model.normals.2.slow_test.floor: [0.0028707755251718425, 0.01421020174830681, 0.0018281871058829805, 0.008630273603617731, 0.0018281871058829805, 0.008630273603617731]
    # That logarithm's regression: each regressor's least value,
    model.normals.2.slow_test.usual_low: [0.0, 0.16273235748547435, 0.0750501072975222, 0.0, 0.0, 0.0]
    # its greatest,
    model.normals.2.slow_test.usual_high: [1.0, 0.9959910220716672, 0.820262404514091, 1.0, 1.0, 0.8650129591565587]
    # and for each band an intercept and the weights.
    model.normals.2.slow_test.usual_weights: [-3.616804538481992, -0.3846090162699915, 0.3165436141418689, 0.3187998147960593, 0.21159109656984978, -0.11098416721411516, 0.37101576420003324, -2.1607516296123266, -0.9752536186098376, 0.987818455629956, 1.3251950364852811, -0.06182132012853845, 0.016937687450754493, -0.18867892413187437, -4.056997302463274, -0.07608274814547453, -0.05828751109283488, -0.1349735563353965, 0.11241123102452717, -0.14275376883093135, -0.05231796916152442, -2.9798375391367364, 0.2772054427489693, -0.36201857151009703, 2.3918852983945795, -0.11053912328268438, 0.07007671041939882, 0.19259706299136733, -4.761553343159136, 0.21126933544428053, -0.03601404200609694, 0.15796777135963413, 0.2920722334477553, -0.1776135364621508, 0.0072590104999211945, -3.2433455067535704, 0.03847686537998268, -0.07990617875474176, 2.75563206813679, 0.07554677855076805, -0.13752664753203234, 0.18798086078372606]
    # Spread of each sensor's highest band against its lowest.
    model.normals.2.slow_test.tilt: [0.6579836454730543, 0.7924360892723874]
    # Share of its readings that repeat the last.
    model.normals.2.slow_test.repeats: [0.0, 0.0]
    # Its smallest usual step.
    model.normals.2.slow_test.resolution: [0.0008751983627152093, 0.005292258561386732]
    # Frame of the velocities. A model from CSV has none to check.
    model.frame: ""
    # The topic that set the pace of the readings.
    model.readings_topic: ""
    # Its type.
    model.readings_type: ""
    # Whether its stamps are ignored, since they made no clock.
    model.by_arrival: false
    # The twist or drive that the base was given.
    model.command_topic: ""
    # Its type.
    model.command_type: ""
    # The unit of each signal, for people.
    model.units: ["", "A"]
    # Whether each is a rate, a position, an effort or none.
    model.kinds: ["rate", "effort"]
    # Whether each is a velocity, which says how the robot moves, or any other.
    model.roles: ["velocity", "measured"]
    # The commands that belong to no one signal.
    model.controls: ["lift"]
    # The commands.
    model.command_names: ["lift"]
    # Seconds in a unit of the CSV time column, or 0 for the format's own.
    model.time_unit: 0.0
    # Readings in the slowest second of training,
    model.cadence.slowest: 9.999999999999938
    # and in the fastest.
    model.cadence.fastest: 10.000000000000059
    # The longest usual seconds between readings.
    model.cadence.longest: 0.1500000000000128
    # Hash of the model that this one was taught from, if any.
    model.parent: ""
    # Where each signal stood still in training. Elsewhere it counts as frozen.
    model.stillness: ["nowhere", "nowhere"]
    # When the model was fitted.
    model.fitted: "0001-01-01T00:00:00Z"
