package identify

import (
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

func world(t *testing.T, r Result) sim.World {
	t.Helper()
	w, err := r.World()
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestProbeFindsEveryBuiltInWorld(t *testing.T) {
	for _, name := range sim.WorldNames() {
		want, _ := sim.LoadWorld(name)
		got, err := Probe(want, 1)
		if err != nil || got.Delay != want.Delay || !near(got.Thrust/want.Thrust, 1, 0.05) || !near(got.Drag/want.Drag, 1, 0.05) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestLongLogSplitsTheNoiseWithoutBias(t *testing.T) {
	for _, want := range []sim.World{
		sim.Floor(),
		{Thrust: 1, Drag: 1.5, SensorNoise: 0.1, ProcessNoise: 0.02},
		{Thrust: 1, Drag: 1.5, Delay: 2, SensorNoise: 0.02, ProcessNoise: 0.1},
	} {
		log := record(t, sim.Trial{World: want, Excitation: &sim.Excitation{Hold: 4, Steps: 20000}}, 1)
		got := world(t, identified(t, log))
		if !near(got.SensorNoise, want.SensorNoise, 0.007) || !near(got.ProcessNoise, want.ProcessNoise, 0.007) ||
			!near(got.Thrust, want.Thrust, 0.02) || !near(got.Drag, want.Drag, 0.03) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestLogThatCannotSplitTheNoiseSharesItEqually(t *testing.T) {
	if got := likelyShare(0.3, 0, 0.01); !near(got, 0.5, 1e-9) {
		t.Errorf("got %g", got)
	}
}

func TestFastRobotIsConvertedToTheSimulatorsPeriod(t *testing.T) {
	got := world(t, identified(t, driven(response{0.8, 0.18, 10}, 0.05, 0, 600, jumping(20))))
	// Five steps keep 0.8^5 of the velocity.
	if got.Delay != 2 || !near(1-sim.Period*got.Drag, 0.32768, 1e-9) || !near(got.Thrust/got.Drag, 0.9, 1e-9) {
		t.Errorf("got %v", got)
	}
}

func TestTurningAloneMakesNoWorld(t *testing.T) {
	log := driven(response{0.5, 0.4, 0}, 0.25, 0.01, 100, jumping(4))
	log.Features = []string{"wz"}
	if _, err := identified(t, log).World(); err == nil || !strings.Contains(err.Error(), "vx or vy") {
		t.Errorf("got %v", err)
	}
}
