package identify

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/ood"
)

// maxLag is six steps at 4 Hz.
const maxLag = 1.5

// robot makes logs. It starts at rest.
type robot struct {
	response.Response
	rate float64
	// sensor and process are the deviations of the noises, the second in each step.
	sensor, process float64
	seed            uint64
}

// stepwise is the noiseless robot v[k] = kept v[k-1] + driven u[k-lag].
func stepwise(kept, driven float64, lag int, rate float64) robot {
	return robot{Response: response.Response{Gain: driven / (1 - kept), Delay: float64(lag) / rate,
		TimeConstant: -1 / (rate * math.Log(kept))}, rate: rate}
}

// floor has the figures of the toy robot's floor: a gain of 2.2 and a drag of 3.4.
func floor(seed uint64) robot {
	r := stepwise(0.15, 0.55, 1, 4).noisy(0.05)
	r.process, r.seed = 0.03, seed
	return r
}

func (r robot) noisy(sensor float64) robot {
	r.sensor = sensor
	return r
}

// drive takes a command from the step's number and the last reading.
func (r robot) drive(steps int, command commander) ood.Log {
	random, simulator := rand.New(rand.NewPCG(r.seed, 2)), r.Simulator(r.rate)
	samples := []ood.Sample{{Values: []float64{r.sensor * random.NormFloat64()}, Command: []float64{0}}}
	var wander float64
	for k := 1; k <= steps; k++ {
		u := command(k, samples[k-1].Values[0])
		wander = wander*math.Exp(-1/(r.rate*r.TimeConstant)) + r.process*random.NormFloat64()
		v := simulator.Step(u) + wander + r.sensor*random.NormFloat64()
		samples = append(samples, ood.Sample{Time: float64(k) / r.rate, Values: []float64{v}, Command: []float64{u}})
	}
	return ood.NewLog(ood.Velocities("vx"), samples)
}

// samplesOf returns the one run of a log that is in memory.
func samplesOf(log ood.Log) []ood.Sample {
	runs, _ := log.Runs()
	return runs[0]
}

type commander func(k int, reading float64) float64

// jumping is a command that takes an unrelated value every hold steps.
func jumping(hold int) commander {
	return func(k int, _ float64) float64 { return math.Sin(float64(k / hold * (k/hold + 7))) }
}

// cruising sets off at full speed, slows for a while, and corrects its velocity.
func cruising(k int, reading float64) float64 {
	wanted := 1 - 0.5*math.Exp(-float64((k-18)*(k-18))/20)
	return min(1, wanted+0.7*wanted-reading)
}

func identified(t *testing.T, log ood.Log) Result {
	t.Helper()
	result, err := Identify(log, maxLag)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// fitted gives only the response of vx, which is much quicker.
func fitted(t testing.TB, log ood.Log) Signal {
	t.Helper()
	line, err := newTimeline(log, maxLag)
	if err != nil {
		t.Fatal(err)
	}
	s, err := line.series(0)
	if err != nil {
		t.Fatal(err)
	}
	return newSignal(s.Fit())
}

func near(got *float64, want, tolerance float64) bool {
	return got != nil && math.Abs(*got-want) <= tolerance
}

func lagIs(a Signal, want int) bool { return a.Lag != nil && *a.Lag == want }

func warns(r Result, text string) bool { return strings.Contains(strings.Join(r.Warnings, "\n"), text) }

// show relies on JSON to follow the pointers, and to refuse NaN and Inf.
func show[T Signal | Result | Change](t testing.TB, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatalf("%v in %+v", err, value)
	}
	return string(text)
}

func TestFloorIsFoundInEverySeed(t *testing.T) {
	for seed := range uint64(20) {
		result := identified(t, floor(seed).drive(400, jumping(4)))
		a := result.Signals["vx"]
		if len(result.Warnings) > 0 || result.Period != 0.25 || !lagIs(a, 1) || !near(a.Gain, 2.22, 0.12) || !near(a.Drag, 3.43, 0.18) {
			t.Fatalf("seed %d: %s", seed, show(t, result))
		}
		if !near(&a.Residuals[1], 0.0036, 0.0009) || !near(&a.Gains[0], 1.17, 0.15) || !near(&a.Drags[0], 1.74, 0.15) {
			t.Errorf("seed %d: the scan is %+v", seed, a.Scan)
		}
	}
}

func TestNoiselessRobotIsFoundExactly(t *testing.T) {
	a := fitted(t, stepwise(0.9, 0.08, 7, 20).drive(600, jumping(20)))
	if !lagIs(a, 7) || *a.LagRange != [2]int{7, 7} || !near(a.Gain, 1.6, 1e-9) || !near(a.Drag, 2, 1e-9) || !near(a.Response, 0.8, 1e-9) {
		t.Error(show(t, a))
	}
}

func TestOneEpisodeOfOrdinaryDrivingShowsTheLag(t *testing.T) {
	for seed := range uint64(50) {
		if a := fitted(t, floor(seed).drive(45, cruising)); !lagIs(a, 1) || !near(a.Response, 2.2/3.4, 0.05) {
			t.Errorf("seed %d: %s", seed, show(t, a))
		}
	}
}

func TestLagBeyondTheDetectorsIsFound(t *testing.T) {
	log := stepwise(0.3, 0.5, 0, 4).noisy(0.02).drive(400, jumping(4))
	samples := samplesOf(log)
	for k := range samples {
		samples[k].Command = samples[min(k+12, len(samples)-1)].Command
	}
	log = ood.NewLog(log.Signals, samples[:380])
	if result, err := Identify(log, 4); err != nil || !lagIs(result.Signals["vx"], 12) {
		t.Errorf("got %s, %v", show(t, result), err)
	}
	if a := fitted(t, log); a.Response != nil {
		t.Errorf("with too short a search: %s", show(t, a))
	}
}

func TestLogsThatCannotBeIdentifiedSayWhy(t *testing.T) {
	moving := func(steps int) ood.Log { return floor(1).drive(steps, jumping(2)) }
	edited := func(edit func(*ood.Sample)) ood.Log {
		log := moving(100)
		samples := samplesOf(log)
		for k := range samples {
			edit(&samples[k])
		}
		log = ood.NewLog(log.Signals, samples)
		return log
	}
	for want, log := range map[string]ood.Log{
		"too few readings":      {},
		"time never advances":   edited(func(s *ood.Sample) { s.Time = 1 }),
		"time in seconds":       edited(func(s *ood.Sample) { s.Time *= 1e-9 }),
		"5 usable steps":        moving(5),
		"with commands":         edited(func(s *ood.Sample) { s.Command = nil }),
		"never commanded":       edited(func(s *ood.Sample) { s.Command[0] = 0 }),
		"readings never change": edited(func(s *ood.Sample) { s.Values[0] = 0 }),
		"outside an inhibit":    edited(func(s *ood.Sample) { s.Inhibited = true }),
	} {
		if _, err := Identify(log, maxLag); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Identify(moving(100), math.NaN()); err == nil {
		t.Error("accepted NaN as the longest lag")
	}
}

func TestHostileLogsGiveFiniteResultsOrAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	odd := []float64{0, 1, -1, 1e-200, 1e9, 1e155, -1e300, math.NaN(), math.Inf(1)}
	trials, results := studied(200, 3000), 0
	for range trials {
		r := stepwise(1.1*random.Float64(), random.NormFloat64(), random.IntN(4), 4).noisy(float64(random.IntN(2)) / 10)
		samples := samplesOf(r.drive(5+random.IntN(60), jumping(1+random.IntN(30))))
		for range random.IntN(12) {
			s := &samples[random.IntN(len(samples))]
			*[]*float64{&s.Time, &s.Values[0], &s.Command[0]}[random.IntN(3)] = odd[random.IntN(len(odd))]
		}
		if result, err := Identify(ood.NewLog(ood.Velocities("vx"), samples), maxLag); err == nil {
			results++
			show(t, result)
		}
	}
	if results < trials/3 {
		t.Errorf("only %d logs gave a result", results)
	}
}
