package main

import (
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// TrialFlags are the flags of the commands that drive the toy robot.
type TrialFlags struct {
	World     string `default:"nominal" help:"nominal, mild_gain, floor, noisy_sensor, drifted_floor, severe, or a world file."`
	Delay     *int   `placeholder:"STEPS" help:"Replace the world's command delay."`
	Policy    string `default:"tight" help:"tight, cautious, or a policy file."`
	Episodes  int    `default:"200" help:"Number of episodes."`
	Seed      uint64 `default:"1" help:"Seed of the starts and the noise."`
	Model     string `placeholder:"FILE" help:"Watch with this model, and hand over to the cautious policy at its alarm."`
	Lookahead string `group:"Look-ahead" placeholder:"WORLD" help:"Predict with this world, as identified, and hand over ahead of danger."`
	SafeSetFlags
}

// SafeSetFlags tune the toy robot's look-ahead.
type SafeSetFlags struct {
	Horizon  float64 `group:"Look-ahead" default:"0.5" help:"Seconds to look beyond the delay."`
	Margin   float64 `group:"Look-ahead" default:"0.1" help:"Metres to keep from the pillar and the walls."`
	MaxSpeed float64 `group:"Look-ahead" default:"1" help:"Fastest safe velocity on each axis, in m/s."`
}

func (f *SafeSetFlags) lookahead(model sim.World) *sim.Lookahead {
	return &sim.Lookahead{Model: model, Horizon: f.Horizon, Margin: f.Margin, MaxSpeed: f.MaxSpeed}
}

func (f *TrialFlags) trial() (trial sim.Trial, err error) {
	trial.Seed = f.Seed
	if trial.World, err = loadWorld(f.World, f.Delay); err != nil {
		return trial, err
	}
	if trial.Policy, err = sim.LoadPolicy(f.Policy); err != nil {
		return trial, err
	}
	if f.Model != "" {
		file, err := modelfile.Read(f.Model)
		if err != nil {
			return trial, err
		}
		trial.Model = file.Model
	}
	if f.Lookahead != "" {
		model, err := sim.LoadWorld(f.Lookahead)
		if err != nil {
			return trial, err
		}
		trial.Lookahead = f.lookahead(model)
	}
	return trial, nil
}

// loadWorld loads a world, and replaces its delay if one is given.
func loadWorld(nameOrPath string, delay *int) (sim.World, error) {
	world, err := sim.LoadWorld(nameOrPath)
	if err != nil {
		return world, err
	}
	if delay != nil {
		world.Delay = *delay
	}
	return world, world.Validate()
}
