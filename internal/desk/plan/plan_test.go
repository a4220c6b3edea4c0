package plan

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/internal/testkit/modeltest"
	"github.com/ood-monitor/ood_monitor/ood"
)

func base(seed uint64) *warehouse.Robot {
	return warehouse.Identified{
		Rate: 10,
		Forward: warehouse.Velocity{Noise: 0.005,
			Response: response.Response{Gain: 1, Delay: 0.1, TimeConstant: 0.1, Slew: 1.5}},
		Turn: warehouse.Velocity{Noise: 0.01, Response: response.Response{Gain: 1, Delay: 0.1, TimeConstant: 0.1}},
	}.Robot(seed)
}

func hall() Limits {
	return Limits{Forward: 1.5, Reverse: 0.3, Turn: 1, Length: 12, Width: 8, Seconds: 120}
}

// route is slow driving among the shelves.
var route = sync.OnceValue(func() ood.Log {
	trial := base(1).Trial(warehouse.Cautious())
	trial.Record = true
	episodes, _ := trial.Run(4)
	return trial.Log(episodes)
})

// routeModel spares the tests from fitting the route alone again.
var routeModel ood.Model

func fitRoute(t *testing.T, more ...[][]ood.Sample) ood.Model {
	t.Helper()
	if more == nil && routeModel != (ood.Model{}) {
		return routeModel
	}
	log := route()
	log.Streams = append(slices.Clone(log.Streams), ood.NewStream("more", slices.Concat(more...)...))
	model, _, err := ood.FitDynamics(log, ood.DefaultDynamicsOptions())
	if err != nil {
		t.Fatal(err)
	}
	if more == nil {
		routeModel = model
	}
	return model
}

func planned(t *testing.T, model ood.Model, limits Limits) Plan {
	t.Helper()
	plan, err := New(model, limits)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func rehearsed(t *testing.T, plan Plan, seed uint64) [][]ood.Sample {
	t.Helper()
	legs, err := plan.Legs("wz", 10)
	if err != nil {
		t.Fatal(err)
	}
	runs, _ := sim.Rehearse(base(seed), legs).Runs() // they are in memory
	return runs
}

// atRandom holds commands from anywhere in the hall's speed limits.
// Unlike a plan, it has all the space that it likes.
func atRandom(seconds, hold float64, seed uint64) (plan Plan) {
	random, l := rand.New(rand.NewPCG(seed, 7)), hall()
	for range int(seconds / hold) {
		plan.Manoeuvres = append(plan.Manoeuvres, Manoeuvre{Seconds: hold, Forward: (l.Forward+l.Reverse)*random.Float64() - l.Reverse, Turn: l.Turn * (2*random.Float64() - 1)})
	}
	return plan
}

// unfamiliarShare is the monitor's own verdict on a drive.
func unfamiliarShare(t *testing.T, model ood.Model, run []ood.Sample) (share float64) {
	t.Helper()
	monitor, err := ood.NewMonitor(model, ood.DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range run {
		if monitor.Step(s).Unfamiliar {
			share += 1 / float64(len(run))
		}
	}
	return share
}

func TestTwoPlannedMinutesInAHallTeachNearlyEveryCommand(t *testing.T) {
	model, exam := fitRoute(t), rehearsed(t, atRandom(600, 2, 99), 99)[0]
	plan := planned(t, model, hall())
	before, after := unfamiliarShare(t, model, exam), unfamiliarShare(t, fitRoute(t, rehearsed(t, plan, 2)), exam)
	if t.Logf("before %.3f (the plan says %.3f), planned %.3f", before, plan.Unfamiliar, after); math.Abs(before-plan.Unfamiliar) > 0.06 {
		t.Error("the plan and the monitor disagree")
	}
	var random []float64
	for seed, hold := range []float64{1.5, 2, 2.5, 3} {
		random = append(random, unfamiliarShare(t, fitRoute(t, rehearsed(t, atRandom(120, hold, uint64(seed)), 2)), exam))
	}
	if t.Logf("random %.3f", random); before < 0.9 || after > 0.04 || after > slices.Max(random) {
		t.Error("the plan does not leave less than 4%, as random driving with unlimited space would")
	}
}

func TestPlanKeepsToItsLimitsOnARobotThatTurnsMoreThanExpected(t *testing.T) {
	model := fitRoute(t)
	for _, l := range []Limits{hall(), {Forward: 1, Turn: 0.8, Length: 3, Width: 2, Seconds: 60}, {Forward: 0.9, Reverse: 0.5, Length: 6, Width: 0.5, Seconds: 30}} {
		var seconds float64
		for _, leg := range rehearsed(t, planned(t, model, l), 3) {
			robot := base(3)
			robot.Start(0)
			for _, s := range leg[1:] {
				robot.Step(r2.Vec{X: s.Command[0], Y: 1.15 * s.Command[1]})
				p, u := robot.Pose().Position, s.Command
				if math.Abs(p.X) > l.Length/2 || math.Abs(p.Y) > l.Width/2 || u[0] > l.Forward || u[0] < -l.Reverse || math.Abs(u[1]) > l.Turn {
					t.Fatalf("%+v: at %g s the robot is at %v, under %v", l, s.Time, p, u)
				}
			}
			if seconds += leg[len(leg)-1].Time; math.Abs(robot.Read()[0]) > 0.03 {
				t.Errorf("%+v: a leg ends at %v", l, robot.Read())
			}
		}
		if seconds > l.Seconds || seconds < l.Seconds-3*(shortestSeconds+0.5) {
			t.Errorf("%+v: ends after %g s", l, seconds)
		}
	}
}

func TestNothingIsPlannedWhereAllIsFamiliar(t *testing.T) {
	var stairs Plan
	for step := range 56 {
		stairs.Manoeuvres = append(stairs.Manoeuvres, Manoeuvre{Seconds: 2, Forward: float64(step) / 100})
	}
	model, _, err := ood.FitDynamics(ood.NewLog(route().Signals, rehearsed(t, stairs, 1)...), ood.DefaultDynamicsOptions())
	if err != nil {
		t.Fatal(err)
	}
	if plan := planned(t, model, Limits{Forward: 0.5, Length: 5, Width: 5, Seconds: 60}); plan.Unfamiliar > 0 || len(plan.Manoeuvres) > 0 {
		t.Errorf("got %+v", plan)
	}
}

func TestWhatCannotBePlannedSaysWhy(t *testing.T) {
	model := fitRoute(t)
	for want, edit := range map[string]func(*Limits){
		"highest speed": func(l *Limits) { l.Forward = math.NaN() },
		"width":         func(l *Limits) { l.Width = 0 },
		"of the drive":  func(l *Limits) { l.Seconds = math.Inf(1) },
		"no motion":     func(l *Limits) { l.Forward, l.Reverse, l.Turn, l.Sideways = 0, 0, 0, 1 },
		"and the time":  func(l *Limits) { l.Seconds = 3 },
	} {
		limits := hall()
		edit(&limits)
		if _, err := New(model, limits); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := New(modeltest.Unit(1, 1, 1, "vx"), hall()); err == nil ||
		!strings.Contains(err.Error(), "dynamics model") {
		t.Errorf("got %v", err)
	}
}

func TestPlansFileReadsBackAndABadOneIsRefused(t *testing.T) {
	load := func(text string) (Plan, error) {
		path := filepath.Join(t.TempDir(), "plan.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load(path)
	}
	want, text := atRandom(6, 2, 1), new(strings.Builder)
	if err := want.Encode(text); err != nil {
		t.Fatal(err)
	}
	if got, err := load(text.String()); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{"manoeuvres: [{seconds: 1, vx: .nan}]", "manoeuvres: [{seconds: 1e9}]", "format_version: 2", "speed: 1"} {
		if _, err := load(text); err == nil {
			t.Errorf("accepted %q", text)
		}
	}
	if _, err := (Plan{Manoeuvres: []Manoeuvre{{Seconds: 1, Sideways: 1}}}).Legs("wz", 10); err == nil {
		t.Error("drove a differential drive sideways")
	}
}
