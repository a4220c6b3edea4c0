package warehouse

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/ood"
)

func healthy() Identified {
	return Identified{
		Rate:    50,
		Forward: Velocity{Noise: 0.01, Response: response.Response{Gain: 1, Delay: 0.04, TimeConstant: 0.03, Slew: 1.5}},
		Turn:    Velocity{Noise: 0.02, Response: response.Response{Gain: 1, Delay: 0.04, TimeConstant: 0.05, Slew: 4}},
	}
}

func run(t *testing.T, trial sim.Trial, n int) []sim.Episode {
	t.Helper()
	trial.Record = true
	episodes, err := trial.Run(n)
	if err != nil {
		t.Fatal(err)
	}
	return episodes
}

// script is a policy made of a function.
type script func(Observation) (r2.Vec, error)

func (script) Start(int) error                         { return nil }
func (s script) Command(o Observation) (r2.Vec, error) { return s(o) }

func TestTheTightPolicyNeedsTheBrakesThatItWasTunedTo(t *testing.T) {
	weak := healthy()
	weak.Forward.Brake = 0.6
	for _, c := range []struct {
		robot  Identified
		policy Follower
		goals  int
	}{{healthy(), Tight(), 10}, {weak, Tight(), 0}, {weak, Cautious(), 10}} {
		if s := sim.Summarize(run(t, c.robot.Robot(1).Trial(c.policy), 10)); s.Goals != c.goals || s.Crashes != 10-c.goals {
			t.Errorf("brake %g, %v: %+v", c.robot.Forward.Brake, c.policy, s)
		}
	}
}

func TestAnEpisodeStopsAtEachPickAndEndsAtTheStation(t *testing.T) {
	robot := healthy().Robot(1)
	for number := range 2 {
		e := run(t, robot.Trial(Tight()), number+1)[number]
		var stops int
		for k, s := range e.Samples[1:] {
			if s.Command[0] > 1 && e.Samples[k].Command[0] < restSpeed {
				stops++
			}
		}
		station := r2.Vec{Y: float64(1-2*number) * 2 * bendRadius}
		if end := robot.Pose().Position; stops != 4 || r2.Norm(r2.Sub(end, station)) > arrived ||
			math.Abs(robot.Clearance()-StationGap) > arrived {
			t.Errorf("episode %d set off %d times, and ended at %v with a clearance of %.2f", number, stops, end,
				robot.Clearance())
		}
	}
}

func TestEveryShelfIsSolid(t *testing.T) {
	for _, c := range []struct{ free, hit r2.Vec }{
		{r2.Vec{X: 5, Y: -0.34}, r2.Vec{X: 5, Y: -0.36}},
		{r2.Vec{X: 5, Y: 0.34}, r2.Vec{X: 5, Y: 0.36}},
		{r2.Vec{X: 10.25, Y: 0.45}, r2.Vec{X: 10.24, Y: 0.46}}, // a corner
		{r2.Vec{X: 11.54, Y: 1}, r2.Vec{X: 11.56, Y: 1}},
		{r2.Vec{X: 5, Y: 2.74}, r2.Vec{X: 5, Y: 2.76}},
		{r2.Vec{X: -0.24, Y: 2.4}, r2.Vec{X: -0.26, Y: 2.4}},
		{r2.Vec{}, r2.Vec{X: math.NaN()}},
	} {
		course := NewCourse(0, 50)
		if free, hit := course.Advance(Pose{Position: c.free}), course.Advance(Pose{Position: c.hit}); free != sim.Running || hit != sim.Crash {
			t.Errorf("%v is %v, and %v is %v", c.free, free, c.hit, hit)
		}
	}
}

func TestAPolicyThatFailsOrDawdlesEndsItsEpisode(t *testing.T) {
	died := errors.New("died")
	for _, c := range []struct {
		command r2.Vec
		err     error
		outcome sim.Outcome
		want    error
	}{{r2.Vec{}, died, sim.Failed, died}, {r2.Vec{Y: math.NaN()}, nil, sim.Failed, sim.ErrNotFinite}, {r2.Vec{}, nil,
		sim.Timeout, nil}} {
		policy := script(func(Observation) (r2.Vec, error) { return c.command, c.err })
		if e := run(t, healthy().Robot(1).Trial(policy), 1)[0]; e.Outcome != c.outcome || !errors.Is(e.Err, c.want) {
			t.Errorf("%v, %v: ended in %v, %v", c.command, c.err, e.Outcome, e.Err)
		}
	}
}

func TestReplayingALogsCommandsGivesItsReadings(t *testing.T) {
	robot := healthy().Robot(3)
	recorded := run(t, robot.Trial(Tight()).Excited(25, 1000, 3), 2)[1].Samples
	var commands []r2.Vec
	for _, s := range recorded[1:] {
		commands = append(commands, r2.Vec{X: s.Command[0], Y: s.Command[1]})
	}
	same := func(a, b ood.Sample) bool { return a.Time == b.Time && slices.Equal(a.Values, b.Values) }
	runs, err := sim.Rehearse(robot, [][]r2.Vec{nil, commands}).Runs()
	if replayed := runs[0]; err != nil || len(recorded) != 1001 || !slices.EqualFunc(recorded, replayed, same) {
		t.Errorf("%d readings, replayed as %d others", len(recorded), len(replayed))
	}
}

type unsure struct{ Follower }

func (unsure) Uncertainty() float64 { return 0.25 }

func TestAPolicysUncertaintyIsRecorded(t *testing.T) {
	trial := healthy().Robot(1).Trial(unsure{Tight()})
	trial.OpenSteps = 50
	if sample := run(t, trial, 1)[0].Samples[5]; trial.Signals()[2].Name != "uncertainty" || sample.Values[2] != 0.25 {
		t.Errorf("%v: %v", trial.Signals(), sample)
	}
}

func TestAnEpisodesStepsDoNotAllocate(t *testing.T) {
	trial := healthy().Robot(1).Trial(Tight())
	if n := testing.AllocsPerRun(1, func() { _, _ = trial.Episode(0) }); n > 10 {
		t.Errorf("%g allocations", n)
	}
}

func TestFilesReadBackAndBadOnesNameTheKey(t *testing.T) {
	write := func(text string) string {
		path := filepath.Join(t.TempDir(), "file.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	var robot, policy strings.Builder
	if err := errors.Join(healthy().Encode(&robot), Tight().Encode(&policy)); err != nil {
		t.Fatal(err)
	}
	if got, err := LoadIdentified(write(robot.String())); got != healthy() {
		t.Errorf("robot %+v, %v", got, err)
	}
	if got, err := LoadFollower(write(policy.String())); got != Tight() {
		t.Errorf("policy %+v, %v", got, err)
	}
	for text, want := range map[string]string{"rate: 50": "vx gain", "drag: 3": "drag", "format_version: 2": "format_version"} {
		if _, err := LoadIdentified(write(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("robot %q: %v", text, err)
		}
	}
	for text, want := range map[string]string{"braking: .nan": "braking", "clearance: 1": "clearance"} {
		if _, err := LoadFollower(write(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("policy %q: %v", text, err)
		}
	}
}
