package train

import (
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

type toyResult = Result[Ranges, toy.World, toy.Policy]

func trainAnew(t testing.TB, o Options) toyResult {
	t.Helper()
	result, err := Train(o.Strategy.Worlds(toy.Floor(), DefaultRanges()), o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// trainings spares the tests from repeating one.
var trainings = map[Options]toyResult{}

func trained(t testing.TB, strategy Strategy, seed uint64, edits ...func(*Options)) toyResult {
	t.Helper()
	options := DefaultOptions()
	options.Strategy, options.Seed = strategy, seed
	for _, edit := range edits {
		edit(&options)
	}
	if _, done := trainings[options]; !done {
		trainings[options] = trainAnew(t, options)
	}
	return trainings[options]
}

func goals(t *testing.T, world toy.World, policy toy.Policy) int {
	t.Helper()
	episodes, err := toy.NewRobot(world, 1).Trial(policy, nil).Run(200)
	if err != nil {
		t.Fatal(err)
	}
	return sim.Summarize(episodes).Goals
}

func TestOnlyNominalTrainingFailsOnTheFloor(t *testing.T) {
	for _, strategy := range Strategies() {
		policy := trained(t, strategy, 2).Policy
		home, floor := goals(t, toy.Nominal(), policy), goals(t, toy.Floor(), policy)
		if home < 195 || strategy == Nominal && floor > 170 || strategy != Nominal && floor < 190 {
			t.Errorf("%s: %v makes %d goals on nominal and %d on the floor", strategy, policy, home, floor)
		}
	}
}

func TestResultDependsOnTheSeedAndNotOnTheCores(t *testing.T) {
	first, options := trained(t, Both, 2), DefaultOptions()
	options.Strategy, options.Seed = Both, 2
	if other := trained(t, Both, 3); other.Policy == first.Policy {
		t.Error("two seeds gave one policy")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if diff := cmp.Diff(first, trainAnew(t, options)); diff != "" {
		t.Error(diff)
	}
}

func TestBadOptionsNameTheCause(t *testing.T) {
	for want, edit := range map[string]func(*Options){
		"magic":      func(o *Options) { o.Strategy = "magic" },
		"fraction":   func(o *Options) { o.Fraction = 0 },
		"confidence": func(o *Options) { o.Confidence = 95 },
		"beta":       func(o *Options) { o.Beta = -1 },
	} {
		options := DefaultOptions()
		edit(&options)
		if _, err := Train(DefaultRanges(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Train(Around(toy.World{Thrust: 2, Drag: 7.5}), DefaultOptions()); err == nil ||
		!strings.Contains(err.Error(), "stable") {
		t.Errorf("got %v for an unstable world", err)
	}
}
