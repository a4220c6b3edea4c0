package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/ood"
)

// The CSV files that every robot's folder has, beside one for each shift.
const trainLog, normalLog = "train", "normal"

// manifest describes a robot's folder, as its manifest.json does.
type manifest struct {
	Rate     float64  `json:"rate"`
	Commands []string `json:"commands"`
	Signals  []string `json:"signals"`
	// Shifts describes the logs that should alarm, from Onset seconds into each clip.
	Shifts map[string]string `json:"shifts"`
	Onset  float64           `json:"onset"`
}

// robot is a log to fit on, and logs of clips to test on.
type robot struct {
	manifest
	name, folder string
	simulated    bool
}

func (r robot) path(log string) string { return filepath.Join(r.folder, log+".csv") }

func (r robot) shifts() []string { return slices.Sorted(maps.Keys(r.Shifts)) }

// tests returns the paths of the normal log, and then of each shift's.
func (r robot) tests() []string {
	paths := []string{r.path(normalLog)}
	for _, shift := range r.shifts() {
		paths = append(paths, r.path(shift))
	}
	return paths
}

func (r robot) load(path string) ([][]ood.Sample, error) {
	options := logs.DefaultOptions()
	options.Signals, options.Commands = r.Signals, r.controls()
	log, _, err := logs.Open([]string{path}, nil, options)
	if err != nil {
		return nil, err
	}
	return log.Runs()
}

// controls returns the commands that a reader would not know by their names.
func (r robot) controls() []string {
	return slices.DeleteFunc(slices.Clone(r.Commands), func(name string) bool { return strings.HasPrefix(name, signal.CommandPrefix) })
}

// findRobots returns those under the data's folder, and last the toy, whose logs
// it writes to scratch.
func findRobots(data, scratch string) ([]robot, error) {
	paths, err := filepath.Glob(filepath.Join(data, "robots", "*", "manifest.json"))
	if err != nil {
		return nil, err
	}
	var robots []robot
	for _, path := range paths {
		r := robot{name: filepath.Base(filepath.Dir(path)), folder: filepath.Dir(path)}
		text, err := os.ReadFile(path)
		if err := errors.Join(err, json.Unmarshal(text, &r.manifest)); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		robots = append(robots, r)
	}
	if r := warehouse(data); exists(r.folder) {
		robots = append(robots, r)
	}
	toy, err := toyRobot(scratch)
	return append(robots, toy), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func warehouse(data string) robot {
	return robot{name: "warehouse", folder: filepath.Join(data, "warehouse"), simulated: true, manifest: manifest{
		Rate: 50, Commands: []string{"cmd_vx", "cmd_wz"},
		Signals: []string{"gyro_z", "accel_x", "current_left", "current_right"},
		Shifts:  map[string]string{"brake": "", "delay": "", "payload": ""}, Onset: 30,
	}}
}

func toyRobot(folder string) (robot, error) {
	const episodes, trainSeed, testSeed = 200, 1, 2
	r := robot{name: "toy", folder: folder, simulated: true, manifest: manifest{
		Rate: 1 / toy.Period, Commands: []string{"cmd_vx", "cmd_vy"}, Signals: []string{}, Shifts: map[string]string{},
	}}
	record := func(log, name string, seed uint64) error {
		world, errWorld := toy.LoadWorld(name)
		trial := toy.NewRobot(world, seed).Trial(toy.Tight(), nil)
		trial.Record = true
		driven, errTrial := trial.Run(episodes)
		var text bytes.Buffer
		return errors.Join(errWorld, errTrial, plaincsv.Write(&text, trial.Log(driven)),
			os.WriteFile(r.path(log), text.Bytes(), 0o644))
	}
	err := errors.Join(record(trainLog, "nominal", trainSeed), record(normalLog, "nominal", testSeed))
	for _, name := range toy.WorldNames() {
		if name != "nominal" {
			r.Shifts[name], err = "", errors.Join(err, record(name, name, testSeed))
		}
	}
	return r, err
}
