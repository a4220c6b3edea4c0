package train

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

// laden brakes too weakly for the tight policy. Its low rate keeps the tests quick.
func laden() warehouse.Identified {
	return warehouse.Identified{
		Rate: 5,
		Forward: warehouse.Velocity{Response: response.Response{Gain: 1, Delay: 0.1, TimeConstant: 0.1, Slew: 0.6,
			Brake: 0.7}},
		Turn: warehouse.Velocity{Response: response.Response{Gain: 1, TimeConstant: 0.1}},
	}
}

func TestTrainedFollowerIsSafeWhereTheTightOneCrashesAndQuickerThanTheCautious(t *testing.T) {
	result, err := Train(AroundDrive(laden(), 1, 1.5), DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	drive := func(p warehouse.Follower) (goals int, steps float64) {
		episodes, _ := laden().Robot(1).Trial(p).Run(10)
		return sim.Summarize(episodes).Goals, sim.Summarize(episodes).MeanSteps
	}
	goals, steps := drive(result.Policy)
	tight, _ := drive(warehouse.Tight())
	if _, cautious := drive(warehouse.Cautious()); goals != 10 || tight != 0 || steps > 0.8*cautious {
		t.Errorf("%v makes %d goals in %g steps; tight makes %d, and cautious takes %g", result.Policy, goals, steps, tight, cautious)
	}
}

func TestIdentifysRangesLoadOverTheRobots(t *testing.T) {
	load := func(text string) (DriveRanges, error) {
		path := filepath.Join(t.TempDir(), "ranges.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return LoadRanges(path, AroundDrive(laden(), 0, 1))
	}
	got, err := load("vx: {delay: [0.2, 0.3], time_constant: [0.0, 0.1], brake: null}\nvy: {gain: [1, 2]}")
	if err != nil || got.Forward.Delay != (Range{0.2, 0.3}) || got.Forward.Brake != (Range{0.7, 0.7}) || got.Turn.Gain != (Range{1, 1}) {
		t.Errorf("got %v, %v", got, err)
	}
	for text, want := range map[string]string{
		"vx: {delay: [0, 9]}": "vx delay is 9", "wz: {gain: [2, 1]}": "low to high", "vx: {drag: [1, 2]}": "drag",
		"gain: [1, 2]": "field gain not found", "vx: {time_constant: [-1, 1]}": "negative", "xv: {gain: [1, 2]}": "xv",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
