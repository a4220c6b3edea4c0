package calibrate

import (
	"math"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/desk/identify"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/ood"
)

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func identified(t *testing.T, log ood.Log) identify.Result {
	t.Helper()
	result, err := identify.Identify(log, 1.5)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func excited(t *testing.T, w toy.World, hold, steps int) ood.Log {
	t.Helper()
	trial := toy.NewRobot(w, 0).Trial(toy.Tight(), nil).Excited(hold, steps, 0)
	trial.Record = true
	episodes, err := trial.Run(1)
	if err != nil {
		t.Fatal(err)
	}
	return trial.Log(episodes)
}

// stepped is 30 s at 20 Hz of one noiseless signal.
func stepped(name string, r response.Response) ood.Log {
	var run []ood.Sample
	simulator := r.Simulator(20)
	for k := range 600 {
		u := math.Sin(float64(k / 20 * (k/20 + 7)))
		run = append(run, ood.Sample{Time: float64(k) / 20, Values: []float64{simulator.Step(u)}, Command: []float64{u}})
	}
	return ood.NewLog(ood.Velocities(name), run)
}

func TestProbeFindsEveryBuiltInWorld(t *testing.T) {
	for _, name := range toy.WorldNames() {
		want, _ := toy.LoadWorld(name)
		got, err := Probe(want, 1)
		if err != nil || got.Delay != want.Delay || !near(got.Thrust/want.Thrust, 1, 0.05) || !near(got.Drag/want.Drag, 1, 0.05) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestLongLogSplitsTheNoiseWithoutBias(t *testing.T) {
	for _, want := range []toy.World{
		toy.Floor(),
		{Thrust: 1, Drag: 1.5, SensorNoise: 0.1, ProcessNoise: 0.02},
		{Thrust: 1, Drag: 1.5, Delay: 2, SensorNoise: 0.02, ProcessNoise: 0.1},
	} {
		steps := 3000
		if want == toy.Floor() {
			steps = 10_000 // it keeps so little of its velocity that the two noises look alike
		}
		got, err := Toy(identified(t, excited(t, want, 4, steps)))
		if err != nil || !near(got.SensorNoise, want.SensorNoise, 0.007) || !near(got.ProcessNoise, want.ProcessNoise, 0.007) ||
			!near(got.Thrust, want.Thrust, 0.02) || !near(got.Drag, want.Drag, 0.03) {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	}
}

func TestFastRobotIsConvertedToTheToysPeriod(t *testing.T) {
	got, err := Toy(identified(t,
		stepped("vx", response.Response{Gain: 0.9, Delay: 0.5, TimeConstant: -0.05 / math.Log(0.8)})))
	// Five steps keep 0.8^5 of the velocity.
	if err != nil || got.Delay != 2 || !near(1-toy.Period*got.Drag, 0.32768, 1e-9) ||
		!near(got.Thrust/got.Drag, 0.9, 1e-9) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestLogsThatMakeNoWorldSayWhy(t *testing.T) {
	for want, log := range map[string]ood.Log{
		"vx or vy":          stepped("wz", response.Response{Gain: 1, TimeConstant: 0.2}),
		"does not pin down": excited(t, toy.Floor(), 400, 400),
	} {
		if _, err := Toy(identified(t, log)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
