package ood_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestFitRecoversTheToysResponse(t *testing.T) {
	// v' = 0.125 v + 0.625 a is a gain of 5/7 and a time constant of 0.25 / ln 8.
	got := fitted.Open(toyModel(t, 1)).Normals[0].Signals[0].Response
	if math.Abs(got.Gain-5.0/7) > 0.002 || got.Delay > 0.01 || math.Abs(got.TimeConstant-0.25/math.Log(8)) > 0.01 || got.Slew != 0 {
		t.Errorf("got %+v", got)
	}
}

func expectRover(t *testing.T, model ood.Model) {
	t.Helper()
	for i, slew := range []float64{1.2 / 0.95, 4 / 0.95} {
		signal := fitted.Open(model).Normals[0].Signals[i]
		got := signal.Response
		if math.Abs(got.Gain-0.95) > 0.01 || math.Abs(got.Delay-0.15) > 0.03 || math.Abs(got.Slew/slew-1) > 0.1 ||
			signal.Noise.Base > 0.02 {
			t.Errorf("%s: %+v with noise %+v", model.Info().Signals[i].Name, got, signal.Noise)
		}
	}
}

func TestFitWithstandsGlitches(t *testing.T) {
	samples := newRover(1).drive(300)
	for k := 0; k < len(samples); k += 101 {
		samples[k].Values[k%2] = 125
	}
	model := fitDynamics(t, logOf(samples), 0.025)
	expectRover(t, model)
	r := newRover(2)
	r.gain = 0.8
	if seconds, _ := untilAlarm(watch(t, model), r.drive(30)); seconds > 10 {
		t.Errorf("the model took %g s to see a loss of 20%%", seconds)
	}
}

func TestFitCountsNeitherParkedNorInhibitedTime(t *testing.T) {
	r := newRover(1)
	samples := r.drive(150)
	r.stopped = true
	samples = append(samples, r.drive(200)...)
	r.stopped, r.target, r.hold = false, [2]float64{}, 600*roverRate
	samples = append(samples, r.drive(750)...)
	model := fitDynamics(t, logOf(samples), 0.025)
	expectRover(t, model)
	if seconds := float64(model.Info().Samples) / model.Info().Rate; seconds < 220 || seconds > 302 {
		t.Errorf("counted %g s of driving, of at most 300", seconds)
	}
}

func TestFitIsRepeatableAndLeavesTheLogAlone(t *testing.T) {
	log := logOf(newRover(1).drive(60))
	if diff := cmp.Diff(fitDynamics(t, log, 1), fitDynamics(t, log, 1), opened); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(newRover(1).drive(60), firstRun(t, log), cmpopts.IgnoreUnexported(ood.Sample{})); diff != "" {
		t.Error(diff)
	}
}

// edited is a minute of the rover with each sample changed.
func edited(edit func(k int, s *ood.Sample)) ood.Log {
	samples := newRover(1).drive(60)
	for k := range samples {
		edit(k, &samples[k])
	}
	return logOf(samples)
}

func TestFitDynamicsNotices(t *testing.T) {
	for want, edit := range map[string]func(int, *ood.Sample){
		"dropped wz":           func(_ int, s *ood.Sample) { s.Values[1] = 0 },
		"vx only echoes":       func(_ int, s *ood.Sample) { s.Values[0] = s.Command[0] },
		"wz moves against its": func(_ int, s *ood.Sample) { s.Values[1] *= -1 },
	} {
		_, notices, err := ood.FitDynamics(edited(edit), ood.DefaultDynamicsOptions())
		if err != nil || len(notices) != 1 || !strings.Contains(notices[0], want) {
			t.Errorf("want a notice with %q, got %q, %v", want, notices, err)
		}
	}
}

func TestASignalThatIsNeverCommandedIsWatchedForItsLevel(t *testing.T) {
	noise := newRover(3).random
	sway := func(level float64) ood.Log {
		return edited(func(_ int, s *ood.Sample) { s.Command[1], s.Values[1] = 0, level+0.02*noise.NormFloat64() })
	}
	model := fitDynamics(t, sway(0.3), 0.025)
	expectQuiet(t, watch(t, model), firstRun(t, sway(0.3)))
	if _, status := untilAlarm(watch(t, model), firstRun(t, sway(0.4))); !strings.HasPrefix(status.Cause.Text,
		"wz is higher") {
		t.Errorf("cause %q", status.Cause)
	}
}

func TestFitDynamicsRefuses(t *testing.T) {
	var limited [2]float64
	for _, c := range []struct {
		name, want string
		log        ood.Log
	}{
		{"commands that end", "needs commands: the log has none", edited(func(k int, s *ood.Sample) {
			if k > 500 {
				s.Command = nil
			}
		})},
		{"zero commands", "too few readings have one", edited(func(_ int, s *ood.Sample) { clear(s.Command) })},
		{"a short log", "too few readings", logOf(newRover(1).drive(1))},
		{"a NaN command", "reading 8: the command for wz is not finite", edited(func(k int, s *ood.Sample) {
			if k == 7 {
				s.Command[1] = math.NaN()
			}
		})},
		{"an echo", "open_loop", edited(func(_ int, s *ood.Sample) { s.Values = slices.Clone(s.Command) })},
		{"an echo behind a limiter", "open_loop", edited(func(_ int, s *ood.Sample) {
			for i := range limited {
				limited[i] += max(-0.05, min(s.Command[i]-limited[i], 0.05))
				s.Values[i] = float64(float32(limited[i]))
			}
		})},
		{"a stuck clock", "time never advances", edited(func(_ int, s *ood.Sample) { s.Time = 5 })},
		{"time in nanoseconds", "is its time in seconds?", edited(func(_ int, s *ood.Sample) { s.Time *= 1e9 })},
		{"nothing but breaks", "without a break", edited(func(k int, s *ood.Sample) { s.Inhibited = k%2 == 0 })},
	} {
		if _, _, err := ood.FitDynamics(c.log, ood.DefaultDynamicsOptions()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: want an error with %q, got %v", c.name, c.want, err)
		}
	}
	for _, perHour := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		if _, _, err := ood.FitDynamics(logOf(newRover(1).drive(60)), ood.DynamicsOptions{FalseAlarmsPerHour: perHour}); err == nil {
			t.Errorf("took a budget of %g", perHour)
		}
	}
}

func TestAnyLogGivesAnErrorOrAModelThatScoresIt(t *testing.T) {
	t.Parallel()
	fitted := 0
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		anyOf := func(values ...float64) float64 { return values[random.IntN(len(values))] }
		period, scale := anyOf(1e-3, 0.05, 0.25, 1.5, 1e6), anyOf(1e-6, 1, 1, 1e6, 1e150)
		gain, noise, change, breaks := anyOf(0, -1, 1), anyOf(0, 1e-3, 10), anyOf(0, 0.05, 1), anyOf(0, 0.02, 0.4)
		samples, u, now := make([]ood.Sample, 30+random.IntN(150)), scale, 0.0
		for k := range samples {
			if now += period; random.Float64() < breaks {
				now += period * anyOf(-5, -1, 10)
			}
			if random.Float64() < change {
				u = scale * anyOf(0, 0.5, -1)
			}
			samples[k] = ood.Sample{
				Time: now, Inhibited: random.Float64() < breaks, Command: []float64{u, u * float64(seed%2)},
				Values: []float64{gain*u*0.9 + noise*random.NormFloat64(), noise * random.NormFloat64()},
			}
		}
		model, _, err := ood.FitDynamics(logOf(samples), ood.DynamicsOptions{FalseAlarmsPerHour: anyOf(1e-9, 1, 1e9)})
		if err != nil {
			continue
		}
		fitted++
		log, err := logOf(samples).Select(ood.Names(model.Info().Signals))
		if err != nil {
			t.Fatal(err)
		}
		monitor := watch(t, model)
		for _, s := range firstRun(t, log) {
			if status := monitor.Step(s); !status.Fallback && !(status.Score >= 0 && status.Evidence <= 1) {
				t.Fatalf("seed %d: %+v", seed, status)
			}
		}
	}
	if fitted < 30 {
		t.Errorf("only %d logs were fitted", fitted)
	}
}

func TestValidateNamesTheDamageToADynamicsModel(t *testing.T) {
	for want, damage := range map[string]func(*numbers){
		"describes 1 signals": func(d *numbers) { d.Normals[0].Signals = d.Normals[0].Signals[:1] },
		"rate":                func(d *numbers) { d.Rate = 1e9 },
		"wz: a response":      func(d *numbers) { d.Normals[0].Signals[1].Response.Delay = 1e6 },
		"zero":                func(d *numbers) { d.Normals[0].Signals[0].Zero.Range = -1 },
		"allowances":          func(d *numbers) { d.Normals[0].Allowances = nil },
		"command range":       func(d *numbers) { d.Normals[0].Signals[0].MaxCommand = -1 },
		"horizon":             func(d *numbers) { d.Normals[0].Signals[0].Horizon = 0 },
		"noise and jitter":    func(d *numbers) { d.Normals[0].Signals[0].Noise.Base = math.Inf(1) },
		"each test's limit":   func(d *numbers) { d.Normals[0].Limits[2].Alarm = 0 },
		"covariance":          func(d *numbers) { d.Normals[0].Covariance = nil },
	} {
		model := changed(roverModel(t), damage)
		if err := model.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
