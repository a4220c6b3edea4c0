package advice

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"

	"github.com/ood-monitor/ood_monitor/ood"
)

// square drives a robot that follows at once, at 10 Hz, holding each (vx, wz)
// for eight seconds, five times over.
func square(noise float64, commands ...[2]float64) ood.Log {
	random := rand.New(rand.NewPCG(1, 2))
	var run []ood.Sample
	for _, u := range slices.Repeat(commands, 5) {
		for range 80 {
			run = append(run, ood.Sample{
				Time:    float64(len(run)) / 10,
				Values:  []float64{u[0] + noise*random.NormFloat64(), 0, u[1] + noise*random.NormFloat64()},
				Command: []float64{u[0], 0, u[1]},
			})
		}
	}
	return ood.NewLog([]ood.Signal{signal.Standard("vx"), signal.Standard("vy"), signal.Standard("wz")}, run)
}

func summarize(t *testing.T, log ood.Log, perHour float64) Summary {
	t.Helper()
	learn := func(log ood.Log) (ood.Model, error) {
		model, _, err := ood.FitDynamics(log, ood.DynamicsOptions{FalseAlarmsPerHour: perHour})
		return model, err
	}
	model, err := learn(log)
	if err != nil {
		t.Fatal(err)
	}
	summary, err := Summarize(model, log, learn)
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func TestNamesWhatIsStillToBeRecorded(t *testing.T) {
	got := summarize(t, square(0.01, [2]float64{0.9, 0.6}, [2]float64{0.9, 0.3}, [2]float64{0.9, 0.1}), 1).ToRecord
	want := []string{
		"driving forward at 0 to 0.6 m/s (0 s so far)", "reversing, at any speed",
		"brisk starts and stops in vx (0 so far)", "turning right, at any speed",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAFullLogLacksNothing(t *testing.T) {
	var commands [][2]float64
	for _, u := range []float64{0.9, -0.9, 0.5, -0.5, 0.2, -0.2} {
		commands = append(commands, [2]float64{u, u})
	}
	if got := summarize(t, square(0.01, commands...), 1); len(got.ToRecord) > 0 || !strings.Contains(got.String(), "nothing within") {
		t.Errorf("got %q", got.ToRecord)
	}
}

func TestANoisierRobotHidesALargerLoss(t *testing.T) {
	loss := func(noise float64) float64 {
		got := summarize(t, square(noise, slices.Repeat([][2]float64{{0.5, 0.5}, {0.8, -0.5}}, 2)...), 1).Sensitivity
		if got == nil || got.Within != 5 {
			t.Fatalf("noise %g: %+v", noise, got)
		}
		return got.Loss
	}
	// No loss within the 2% tolerance can be caught.
	if clean, noisy := loss(0.005), loss(0.15); clean <= 0.02 || clean > 0.1 || noisy < 2*clean {
		t.Errorf("losses of %g and %g", clean, noisy)
	}
}

func TestTheVerdictCountsOnlyRunsThatTheModelNeverSaw(t *testing.T) {
	log := square(0.01, [2]float64{0.5, 0.5}, [2]float64{0.8, -0.5})
	one := summarize(t, log, 0.025)
	if b := one.Budget; one.Ready || b.UnseenRuns != 0 || b.High != nil || !b.Extrapolated ||
		!strings.HasPrefix(one.String(), "Verdict       Not ready") || !strings.Contains(one.String(), "not counted") {
		t.Errorf("one run gave %+v:\n%s", b, one)
	}
	log.Streams = slices.Repeat(log.Streams, 50)
	for perHour, shown := range map[float64]bool{0.025: false, 3: true} {
		got := summarize(t, log, perHour)
		b := got.Budget
		// With no event, Garwood's upper bound at 95% is -ln 0.05 = 3.0 events.
		if !got.Ready || b.UnseenRuns != 50 || b.Alarms != 0 || b.Extrapolated == shown ||
			math.Abs(*b.High*b.UnseenHours-2.996) > 0.01 || math.Abs(b.UnseenHours-b.Hours) > 0.05 {
			t.Errorf("50 runs at %g an hour gave %+v:\n%s", perHour, b, got)
		}
	}
}

func TestARunThatTheOthersDoNotExplainIsCountedAndNamed(t *testing.T) {
	log := square(0.01, [2]float64{0.5, 0.5}, [2]float64{0.8, -0.5})
	runs, _ := log.Runs() // it is in memory
	for _, s := range runs[0] {
		s.Values[0] *= 0.6
	}
	log.Streams = append(slices.Repeat(log.Streams, 3), ood.NewStream("weak", runs...))
	got := summarize(t, log, 0.025)
	if got.Ready || got.Budget.Alarms == 0 || len(got.Warnings) == 0 ||
		!strings.HasPrefix(got.Warnings[0], "weak disagrees") {
		t.Errorf("%+v, with the warnings %q", got.Budget, got.Warnings)
	}
}
