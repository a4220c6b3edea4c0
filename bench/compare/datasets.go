package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/logs"
	"github.com/ood-monitor/ood_monitor/ood"
)

// dataset is a log to fit on, and runs to test on.
type dataset struct {
	name    string
	train   ood.Log
	nominal []ood.Run
	// allowed is how many of the nominal runs may alarm.
	allowed int
	shifts  []shift
}

// shift is runs that should alarm, from onset seconds into each.
type shift struct {
	name  string
	onset float64
	runs  []ood.Run
}

// testRuns returns the nominal runs, and then those of each shift.
func (d dataset) testRuns() []ood.Run {
	runs := slices.Clone(d.nominal)
	for _, s := range d.shifts {
		runs = append(runs, s.runs...)
	}
	return runs
}

func loadDatasets(root string) ([]dataset, error) {
	toy, err := toyRobot()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(os.Stderr, "there is no %s, so the real robots are left out\n", root)
		return []dataset{toy}, nil
	}
	first, second := "rosbag2_2025_11_25-14_27_38", "rosbag2_2025_11_25-15_11_34"
	bags := filepath.Join(root, "bags", "db3_tb3_humble")
	big, errBig := warthog(filepath.Join(root, "warthog"))
	forth, errForth := turtleBot("TurtleBot3, fitted on the first bag", filepath.Join(bags, first), filepath.Join(bags, second))
	back, errBack := turtleBot("TurtleBot3, fitted on the second bag", filepath.Join(bags, second), filepath.Join(bags, first))
	return []dataset{toy, big, forth, back}, errors.Join(errBig, errForth, errBack)
}

// toyRobot allows false alarms in 1% of the episodes.
func toyRobot() (dataset, error) {
	const episodes, trainSeed, testSeed = 200, 1, 2
	record := func(world sim.World, seed uint64) (ood.Log, error) {
		driven, err := sim.Trial{World: world, Policy: sim.Tight(), Seed: seed, Record: true}.Run(episodes)
		return sim.Log(driven), err
	}
	train, err := record(sim.Nominal(), trainSeed)
	if err != nil {
		return dataset{}, err
	}
	d := dataset{name: "Toy robot", train: train, allowed: episodes / 100}
	for _, name := range sim.WorldNames() {
		world, err := sim.LoadWorld(name)
		if err != nil {
			return dataset{}, err
		}
		log, err := record(world, testSeed)
		if err != nil {
			return dataset{}, err
		}
		if world == sim.Nominal() {
			d.nominal = log.Runs
		} else {
			d.shifts = append(d.shifts, shift{name: name, runs: log.Runs})
		}
	}
	return d, nil
}

// warthog allows a false alarm in one of the ten clips of asphalt.
func warthog(folder string) (dataset, error) {
	train, errTrain := load(filepath.Join(folder, "asphalt_train.csv"))
	asphalt, errAsphalt := load(filepath.Join(folder, "asphalt_test.csv"))
	ice, errIce := load(filepath.Join(folder, "ice.csv"))
	sand, errSand := load(filepath.Join(folder, "sand.csv"))
	return dataset{
		name: "Warthog, fitted on asphalt", train: train, nominal: asphalt.Runs, allowed: 1,
		shifts: []shift{{name: "ice", runs: ice.Runs}, {name: "sand", runs: sand.Runs}},
	}, errors.Join(errTrain, errAsphalt, errIce, errSand)
}

// turtleBot allows no false alarm. The bags have no labels, so it cuts the test
// bag into clips, and slows a copy of each from half way.
func turtleBot(name, trainBag, testBag string) (dataset, error) {
	const clipReadings, onset = 400, 10 // 20 s at 20 Hz
	train, errTrain := load(trainBag)
	test, errTest := load(testBag)
	if err := errors.Join(errTrain, errTest); err != nil {
		return dataset{}, err
	}
	d := dataset{name: name, train: train}
	for clip := range slices.Chunk(test.Runs[0].Samples, clipReadings) {
		if len(clip) == clipReadings {
			d.nominal = append(d.nominal, ood.Run{Samples: clip})
		}
	}
	for _, percent := range []float64{15, 5} {
		slower := shift{name: fmt.Sprintf("%g%% slower", percent), onset: onset}
		for _, run := range d.nominal {
			slower.runs = append(slower.runs, scaled(run, onset, 1-percent/100))
		}
		d.shifts = append(d.shifts, slower)
	}
	return d, nil
}

// scaled returns a copy of run whose velocities are scaled from the onset on.
func scaled(run ood.Run, onset, factor float64) ood.Run {
	samples := slices.Clone(run.Samples)
	for i, sample := range samples {
		if sample.Time-samples[0].Time >= onset {
			samples[i].Values = floats.ScaleTo(make([]float64, len(sample.Values)), factor, sample.Values)
		}
	}
	return ood.Run{Samples: samples}
}

// load reads the two velocities that a wheeled robot is commanded in.
func load(path string) (ood.Log, error) {
	options := logs.DefaultOptions()
	options.Axes, options.NeedCommands = []string{"vx", "wz"}, true
	log, _, err := logs.Load([]string{path}, options)
	return log, err
}
