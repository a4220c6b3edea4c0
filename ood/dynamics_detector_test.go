package ood_test

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/ood"
)

func TestDynamicsNamesEachKindOfChange(t *testing.T) {
	model := roverModel(t)
	for _, c := range []struct {
		name   string
		change func(*rover)
		causes []string
	}{
		{"less gain", func(r *rover) { r.gain = 0.8 }, []string{"responds less"}},
		{"more gain", func(r *rover) { r.gain = 1.2 }, []string{"responds more than"}},
		{"less grip", func(r *rover) { r.acceleration = 0.25 }, []string{"more slowly", "responds less"}},
		{"more noise", func(r *rover) { r.noise = 4 }, []string{"noisier"}},
		{"no vibration", func(r *rover) { r.noise = 0.1 }, []string{"vibrates less"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var delays []float64
			named := 0
			for seed := range uint64(20) {
				r, monitor := newRover(100+seed), watch(t, model)
				expectQuiet(t, monitor, r.drive(20))
				c.change(r)
				seconds, status := untilEvent(monitor, r.drive(60))
				delays = append(delays, seconds)
				if slices.ContainsFunc(c.causes, func(cause string) bool { return strings.Contains(status.Cause.Text, cause) }) {
					named++
				}
			}
			slices.Sort(delays)
			if delays[10] > 8 || math.IsInf(delays[19], 1) || named < 15 {
				t.Errorf("delays %.1f, with the right cause in %d of 20", delays, named)
			}
		})
	}
}

func TestDynamicsSeesAVeerWhileDrivingStraight(t *testing.T) {
	r, monitor := newRover(2), watch(t, roverModel(t))
	r.target, r.hold = [2]float64{0.4, 0}, math.MaxInt
	expectQuiet(t, monitor, r.drive(5))
	samples := r.drive(10)
	for _, s := range samples {
		s.Values[1] -= 0.15
	}
	want := regexp.MustCompile(`^wz is lower than the commands explain: 0\.1[0-6] below normal$`)
	if _, status := untilAlarm(monitor, samples); !want.MatchString(status.Cause.Text) {
		t.Errorf("cause %q", status.Cause)
	}
}

func TestIgnoredVibrationRaisesNoAlarm(t *testing.T) {
	options := ood.DefaultDynamicsOptions()
	options.IgnoreVibration = true
	model, _, err := ood.FitDynamics(logOf(newRover(1).drive(300)), options)
	if err != nil {
		t.Fatal(err)
	}
	r := newRover(2)
	r.noise = 0.1
	expectQuiet(t, watch(t, model), r.drive(300))
}

func TestSlowerDrivingIsNominal(t *testing.T) {
	model := roverModel(t)
	for _, speed := range []float64{0.3, 0.1, 0.03} {
		r := newRover(3)
		r.topSpeed = speed
		expectQuiet(t, watch(t, model), r.drive(1200))
	}
}

func TestALogAtOneSpeedAllowsOthersAndStops(t *testing.T) {
	cruise := newRover(1)
	cruise.target, cruise.hold = [2]float64{0.5, 0.8}, math.MaxInt
	cruise.drive(5)
	expectQuiet(t, watch(t, fitDynamics(t, logOf(cruise.drive(120)), 0.025)), newRover(2).drive(600))
}

func TestACoarseEncoderIsNominalAtEverySpeed(t *testing.T) {
	coarse := func(seed uint64, seconds float64) []ood.Sample {
		r := newRover(seed)
		r.noise = 0.1
		samples := r.drive(seconds)
		for _, s := range samples {
			for i, value := range s.Values {
				s.Values[i] = math.Round(value/0.05) * 0.05
			}
		}
		return samples
	}
	expectQuiet(t, watch(t, fitDynamics(t, logOf(coarse(1, 120)), 0.025)), coarse(2, 3600))
}

func TestACommandedStandstillIsNominalAndNoDriving(t *testing.T) {
	r, monitor := newRover(4), watch(t, roverModel(t))
	expectQuiet(t, monitor, r.drive(10))
	r.target, r.hold = [2]float64{}, math.MaxInt
	expectQuiet(t, monitor, r.drive(600))
	if status := monitor.Status(); status.Driving || status.State != ood.StateNormal {
		t.Errorf("parked, the status is %+v", status)
	}
}

func TestMotionWithoutACommandAlarms(t *testing.T) {
	r, monitor := newRover(4), watch(t, roverModel(t))
	r.target, r.hold = [2]float64{0.5, 0}, math.MaxInt
	samples := r.drive(10)
	for _, s := range samples {
		clear(s.Command)
	}
	if seconds, status := untilAlarm(monitor, samples); seconds > 5 ||
		!strings.HasPrefix(status.Cause.Text, "vx is higher than the commands explain") {
		t.Errorf("after %g s: %q", seconds, status.Cause)
	}
}

func TestAnEStopAlarmsUnlessInhibited(t *testing.T) {
	model := roverModel(t)
	r := newRover(5)
	var samples []ood.Sample
	for k := range 100 {
		r.stopped = k%2 == 1
		samples = append(samples, r.drive(0.2+8*r.random.Float64())...)
	}
	expectQuiet(t, watch(t, model), samples)
	for k := range samples {
		samples[k].Inhibited = false
	}
	if _, status := untilAlarm(watch(t, model), samples); !status.Alarm {
		t.Error("a robot that ignores its commands raised no alarm")
	}
}

func TestUnfamiliarCommandsAreIgnoranceAndNoAlarm(t *testing.T) {
	r, monitor := newRover(6), watch(t, roverModel(t))
	r.topSpeed = 2 // far past where the wheels saturate
	var familiar, unfamiliar []float64
	for _, s := range r.drive(600) {
		switch status := monitor.Step(s); {
		case status.Alarm:
			t.Fatalf("at %.1f s: %s", s.Time, status.Cause)
		case status.Unfamiliar:
			unfamiliar = append(unfamiliar, status.Ignorance[0])
		default:
			familiar = append(familiar, status.Ignorance[0])
		}
	}
	if len(unfamiliar) < 5000 || stat.Mean(unfamiliar, nil) < 3*stat.Mean(familiar, nil) {
		t.Errorf("%d unfamiliar readings with ignorance %g, against %g", len(unfamiliar), stat.Mean(unfamiliar, nil), stat.Mean(familiar, nil))
	}
}

func TestAStallUnderAnUnfamiliarCommandAlarmsAndACrawlIsFlagged(t *testing.T) {
	for gain, want := range map[float64]ood.State{0: ood.StateAlarm, 0.1: ood.StateCaution} {
		r, monitor := newRover(6), watch(t, roverModel(t))
		r.target, r.hold, r.gain = [2]float64{1.5, 0}, math.MaxInt, gain
		if seconds, status := untilAlarm(monitor, r.drive(20)); status.State != want || !status.Unfamiliar {
			t.Errorf("a gain of %g, after %g s: %+v", gain, seconds, status)
		}
	}
}

func TestMoreDataShrinksIgnoranceAndNotNoise(t *testing.T) {
	uncertainty := func(seconds float64) (noise, ignorance float64) {
		monitor := watch(t, fitDynamics(t, logOf(newRover(1).drive(seconds)), 0.025))
		for _, s := range newRover(2).drive(120) {
			status := monitor.Step(s)
			noise, ignorance = noise+status.Noise[0], ignorance+status.Ignorance[0]
		}
		return noise, ignorance
	}
	shortNoise, shortIgnorance := uncertainty(60)
	longNoise, longIgnorance := uncertainty(1200)
	if longIgnorance > shortIgnorance/2 || longNoise < 0.7*shortNoise {
		t.Errorf("noise went from %g to %g, and ignorance from %g to %g", shortNoise, longNoise, shortIgnorance, longIgnorance)
	}
}

func TestOneWildReadingNeverTrips(t *testing.T) {
	// A generous budget, so that the limits are at their lowest.
	model := fitDynamics(t, logOf(newRover(1).drive(300)), 100)
	clean := newRover(7).drive(5)
	for at := range clean {
		for _, size := range []float64{0.03, -0.1, 0.3, -1, 125, -1e30} {
			samples := slices.Clone(clean)
			samples[at].Values = []float64{clean[at].Values[0] + size, clean[at].Values[1] - size}
			if _, status := untilAlarm(watch(t, model), samples); status.Alarm {
				t.Fatalf("a glitch of %g at reading %d: %s", size, at, status.Cause)
			}
		}
	}
}

func TestAWildReadingShowsInItsOwnScoreOnly(t *testing.T) {
	monitor, samples := watch(t, roverModel(t)), newRover(7).drive(5)
	samples[50].Values[1] = 125
	for k, s := range samples {
		if status := monitor.Step(s); (status.Score > 100) != (k == 50) || (k == 50 && status.Shares[1] < 0.9) {
			t.Errorf("reading %d scores %g, with shares %.2f", k, status.Score, status.Shares)
		}
	}
}

func TestLostRepeatedAndInterruptedReadingsRaiseNoAlarm(t *testing.T) {
	r := newRover(8)
	var samples []ood.Sample
	for k, s := range r.drive(1200) {
		switch chance := r.random.Float64(); {
		case chance < 0.05 || k%1000 > 950:
		case chance < 0.07:
			samples = append(samples, s, s)
		default:
			samples = append(samples, s)
		}
	}
	expectQuiet(t, watch(t, roverModel(t)), samples)
}

func TestDynamicsFaultsOnMissingAndOverflowingCommands(t *testing.T) {
	model := roverModel(t)
	for want, command := range map[ood.Fault][]float64{ood.FaultMalformed: nil, ood.FaultNotFinite: {1e308, 0}} {
		r, monitor := newRover(9), watch(t, model)
		expectQuiet(t, monitor, r.drive(3))
		s := r.next()
		s.Command = command
		if status := monitor.Step(s); status.Fault != want || status.Scored {
			t.Errorf("command %v gave %+v", command, status)
		}
		if _, status := untilAlarm(monitor, r.drive(10)); status.State != ood.StateNormal {
			t.Errorf("after command %v the state stays %s: %s", command, status.State, status.Cause)
		}
	}
}

func TestAResetDoesNotLowerTheFlagOnARobotThatIsStillStuck(t *testing.T) {
	r, monitor := newRover(10), watch(t, roverModel(t))
	r.target, r.hold, r.gain = [2]float64{0.5, 0}, math.MaxInt, 0.5
	untilAlarm(monitor, r.drive(10))
	if err := monitor.Reset(); err != nil {
		t.Fatal(err)
	}
	for _, s := range r.drive(10) {
		if !monitor.Step(s).Fallback {
			t.Fatalf("the flag fell at %.2f s", s.Time)
		}
	}
}

func TestSevereNamesASignalBeforeAnyTestTrips(t *testing.T) {
	model := changed(roverModel(t), func(m *numbers) {
		for k := range m.Normals[0].Limits {
			m.Normals[0].Limits[k].Caution, m.Normals[0].Limits[k].Alarm = 1e9, 2e9
		}
	})
	for cause, gain := range map[string]float64{"vx responds less": 0, "vx responds more": 2} {
		r, monitor := newRover(10), watch(t, model, func(o *ood.Options) { o.SevereScore = 10 })
		r.target, r.hold, r.gain = [2]float64{0.4, 0}, math.MaxInt, gain
		if _, status := untilAlarm(monitor, r.drive(10)); !status.Stop || !strings.HasPrefix(status.Cause.Text, cause) {
			t.Errorf("gain %g gave %+v", gain, status)
		}
	}
}
