package identify

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/ood"
)

// maxLag is six steps of the toy robot.
const maxLag = 1.5

func record(t *testing.T, trial sim.Trial, episodes int) ood.Log {
	t.Helper()
	trial.Record = true
	driven, err := trial.Run(episodes)
	if err != nil {
		t.Fatal(err)
	}
	return sim.Log(driven)
}

// excited is 400 steps of random commands, each held for 4.
func excited(t *testing.T, world sim.World, seed uint64) ood.Log {
	t.Helper()
	return record(t, sim.Trial{World: world, Seed: seed, Excitation: &sim.Excitation{Hold: 4, Steps: 400}}, 1)
}

// driven is a run of a robot that starts at rest and has only sensor noise.
func driven(r response, period, noise float64, steps int, command func(k int) float64) ood.Log {
	random := rand.New(rand.NewPCG(1, 2))
	samples := []ood.Sample{{Values: []float64{0}, Command: []float64{0}}}
	var v float64
	for k := 1; k <= steps; k++ {
		if v *= r.a; k > r.lag {
			v += r.b * command(k-r.lag)
		}
		samples = append(samples, ood.Sample{
			Time: float64(k) * period, Values: []float64{v + noise*random.NormFloat64()}, Command: []float64{command(k)},
		})
	}
	return ood.Log{Features: []string{"vx"}, Runs: []ood.Run{{Samples: samples}}}
}

// jumping is a command that takes an unrelated value every hold steps.
func jumping(hold int) func(int) float64 {
	return func(k int) float64 { return math.Sin(float64(k / hold * (k/hold + 7))) }
}

func identified(t *testing.T, log ood.Log) Result {
	t.Helper()
	result, err := Identify(log, maxLag)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func warns(r Result, text string) bool { return strings.Contains(strings.Join(r.Warnings, "\n"), text) }

func TestFloorIsFoundInEverySeed(t *testing.T) {
	for seed := range uint64(20) {
		result := identified(t, excited(t, sim.Floor(), seed))
		if len(result.Axes) != 2 || len(result.Warnings) > 0 || result.Period != sim.Period {
			t.Fatalf("seed %d: %+v", seed, result)
		}
		for name, a := range result.Axes {
			if a.Lag != 1 || !near(a.Gain, 2.22, 0.12) || !near(a.Drag, 3.43, 0.18) || !near(a.Residuals[1], 0.0036, 0.0009) {
				t.Errorf("seed %d, %s: lag %d, gain %g, drag %g, residuals %g", seed, name, a.Lag, a.Gain, a.Drag, a.Residuals)
			}
			if !near(a.Gains[0], 1.17, 0.15) || !near(a.Drags[0], 1.74, 0.15) {
				t.Errorf("seed %d, %s: at lag 0, gain %g and drag %g", seed, name, a.Gains[0], a.Drags[0])
			}
		}
	}
}

func TestNoiselessRobotIsFoundExactly(t *testing.T) {
	a := identified(t, driven(response{0.9, 0.08, 7}, 0.05, 0, 600, jumping(20))).Axes["vx"]
	if a.Lag != 7 || a.LagRange != [2]int{7, 7} || !near(a.Gain, 1.6, 1e-9) || !near(a.Drag, 2, 1e-9) || !near(a.Response, 0.8, 1e-9) {
		t.Errorf("got %+v", a)
	}
}

func TestOneEpisodeOfOrdinaryDrivingShowsTheLag(t *testing.T) {
	for seed := range uint64(50) {
		log := record(t, sim.Trial{World: sim.Floor(), Policy: sim.Cautious(), Seed: seed}, 1)
		if a := identified(t, log).Axes["vx"]; a.Lag != 1 || !near(a.Response, 2.2/3.4, 0.05) {
			t.Errorf("seed %d: lag %d, response %g", seed, a.Lag, a.Response)
		}
	}
}

func TestLogsThatCannotBeIdentifiedSayWhy(t *testing.T) {
	moving := func(steps int) ood.Log { return driven(response{0.5, 0.5, 0}, 0.25, 0.01, steps, jumping(2)) }
	edited := func(edit func(*ood.Sample)) ood.Log {
		log := moving(100)
		for k := range log.Runs[0].Samples {
			edit(&log.Runs[0].Samples[k])
		}
		return log
	}
	for want, log := range map[string]ood.Log{
		"too few readings":      {},
		"different times":       edited(func(s *ood.Sample) { s.Time = 1 }),
		"5 usable steps":        moving(5),
		"with commands":         edited(func(s *ood.Sample) { s.Command = nil }),
		"never commanded":       edited(func(s *ood.Sample) { s.Command[0] = 0 }),
		"readings never change": edited(func(s *ood.Sample) { s.Values[0] = 0 }),
		"0 usable steps":        edited(func(s *ood.Sample) { s.Inhibited = true }),
	} {
		if _, err := Identify(log, maxLag); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Identify(moving(100), math.NaN()); err == nil {
		t.Error("accepted NaN as the longest lag")
	}
}

// TestHostileLogsGiveFiniteResultsOrAnError relies on JSON refusing NaN and Inf.
func TestHostileLogsGiveFiniteResultsOrAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	odd := []float64{0, 1, -1, 1e-200, 1e9, 1e155, -1e300, math.NaN(), math.Inf(1)}
	var results int
	for trial := range 3000 {
		model := response{2.2*random.Float64() - 1.1, random.NormFloat64(), random.IntN(4)}
		log := driven(model, 0.25, float64(random.IntN(2))/10, 5+random.IntN(60), jumping(1+random.IntN(30)))
		for range random.IntN(12) {
			s := &log.Runs[0].Samples[random.IntN(len(log.Runs[0].Samples))]
			*[]*float64{&s.Time, &s.Values[0], &s.Command[0]}[random.IntN(3)] = odd[random.IntN(len(odd))]
		}
		result, err := Identify(log, maxLag)
		if err != nil {
			continue
		}
		results++
		if _, err := json.Marshal(result); err != nil {
			t.Fatalf("trial %d: %v in %+v", trial, err, result.Axes)
		}
		if world, err := result.World(); err == nil && world.Validate() != nil {
			t.Fatalf("trial %d: %v", trial, world)
		}
	}
	if results < 1000 {
		t.Errorf("only %d logs gave a result", results)
	}
}
