// Package demo tells the whole story on the toy robot, with the three real nodes
// on the in-memory transport: log, fit, and drive a changed floor without and with
// the monitor.
package demo

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"

	"github.com/ood-monitor/ood_monitor/internal/desk/scratch"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

const (
	// logged drives make about a quarter of an hour, a bag that anyone can record.
	logged = 100
	// tried drives make each count a percentage.
	tried = 100
)

// Story is what happened. The same drive meets the same start and noise in every
// trial, and none of them is in the log.
type Story struct {
	log   trial
	model ood.Model

	nominal, nominalWatched, floor, floorWatched trial
}

// trial is a series of drives under one condition.
type trial []drive

// Run plays the story. It is the same every time.
func Run() (Story, error) {
	var s Story
	// The monitor takes its model as it does on a robot, from a file.
	directory, err := scratch.Folder()
	if err != nil {
		return s, err
	}
	defer scratch.Remove(directory)
	modelPath := filepath.Join(directory, "model.yaml")

	if s.log, err = runTrial("nominal", "", tried, logged); err != nil {
		return s, err
	}
	if s.model, err = fit(s.log, modelPath); err != nil {
		return s, err
	}
	for _, c := range []struct {
		into             *trial
		world, modelPath string
	}{
		{&s.nominal, "nominal", ""}, {&s.nominalWatched, "nominal", modelPath},
		{&s.floor, "floor", ""}, {&s.floorWatched, "floor", modelPath},
	} {
		if *c.into, err = runTrial(c.world, c.modelPath, 0, tried); err != nil {
			return s, err
		}
	}
	return s, nil
}

func runTrial(world, modelPath string, firstSeed, drives int) (trial, error) {
	var t trial
	for seed := firstSeed; seed < firstSeed+drives; seed++ {
		d, err := watch(wiring(world, seed, modelPath))
		if err != nil {
			return nil, err
		}
		t = append(t, d)
	}
	return t, nil
}

func fit(drives trial, path string) (ood.Model, error) {
	model, _, err := ood.FitDynamics(drives.log(), ood.DefaultDynamicsOptions())
	if err != nil {
		return model, err
	}
	return model, modelfile.Write(path, modelfile.File{Model: model, Layout: layout(), Fitted: time.Now()})
}

// savedDrives of each floor are enough to look at.
const savedDrives = 12

// Save writes the model and some of the watched drives into a folder, and returns their paths.
func (s Story) Save(folder string) (logs, model string, err error) {
	logs, model = filepath.Join(folder, "toy"), filepath.Join(folder, "model.yaml")
	if err := os.Mkdir(logs, 0o755); err != nil {
		return "", "", err
	}
	for name, drives := range map[string]trial{"usual_floor.csv": s.nominalWatched, "new_floor.csv": s.floorWatched} {
		var text bytes.Buffer
		if err := plaincsv.Write(&text, drives[:savedDrives].log()); err != nil {
			return "", "", err
		}
		if err := os.WriteFile(filepath.Join(logs, name), text.Bytes(), 0o644); err != nil {
			return "", "", err
		}
	}
	return logs, model, modelfile.Write(model, modelfile.File{Model: s.model, Layout: layout(), Fitted: time.Now()})
}

func (t trial) log() ood.Log {
	log := layout().Log()
	for k, d := range t {
		log.Streams = append(log.Streams, ood.NewStream(fmt.Sprint("drive ", k), d.samples))
	}
	return log
}
