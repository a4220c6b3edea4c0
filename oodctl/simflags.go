package main

import (
	"cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/neural"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/internal/robot/governor"
	"github.com/ood-monitor/ood_monitor/ood"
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

func (f *SafeSetFlags) lookahead(model toy.World) *toy.Lookahead {
	return &toy.Lookahead{Model: model, Horizon: f.Horizon, Margin: f.Margin, MaxSpeed: f.MaxSpeed}
}

// toy returns the toy's world and policy, and what makes the trial of those in any world.
func (f *TrialFlags) toy() (world toy.World, policy toy.Policy, trial func(toy.World) sim.Trial, err error) {
	world, worldErr := loadWorld(f.World, f.Delay)
	policy, policyErr := toy.LoadPolicy(f.Policy)
	model, modelErr := optionalModel(f.Model)
	var lookahead *toy.Lookahead
	if f.Lookahead != "" {
		lookahead = f.lookahead(toy.World{})
		lookahead.Model, err = toy.LoadWorld(f.Lookahead)
	}
	return world, policy, func(world toy.World) sim.Trial {
		t := toy.NewRobot(world, f.Seed).Trial(policy, lookahead)
		t.Model = model
		return t
	}, cmp.Or(worldErr, policyErr, modelErr, err)
}

// optionalModel returns the zero model for an empty path.
func optionalModel(path string) (ood.Model, error) {
	if path == "" {
		return ood.Model{}, nil
	}
	file, err := modelfile.Read(path)
	return file.Model, err
}

// The values of --robot that are no file.
const (
	toyRobot    = "toy"
	mujocoRobot = "mujoco"
)

// WarehouseFlags put a differential drive among shelves in the toy's place.
type WarehouseFlags struct {
	Robot    string    `group:"Differential drive" default:"toy" help:"toy, mujoco, or a robot file from identify. The worlds of mujoco are nominal, load, wet_floor, brake, weak_motor, delay and worn_tyre."`
	ChangeAt []float64 `group:"Differential drive" placeholder:"FROM,TO" help:"Seconds until mujoco's --world sets in: one time, or a range to draw from (default: 0)."`
	Governor bool      `group:"Differential drive" help:"After the --model's alarm, let the governor set the speed in place of 0.2 m/s."`
}

// load checks the flags, and returns the policy and the model.
func (f *WarehouseFlags) load(shared *TrialFlags) (warehouse.Policy, ood.Model, error) {
	policy, policyErr := neural.Load(shared.Policy)
	model, modelErr := optionalModel(shared.Model)
	var err error
	switch {
	case shared.Delay != nil || shared.Lookahead != "":
		err = cli.Usagef("--delay and --lookahead are for the toy robot")
	case f.Robot != mujocoRobot && (shared.World != "nominal" || f.ChangeAt != nil || f.Governor):
		err = cli.Usagef("--world, --change-at and --governor do not apply to a robot file")
	case f.Governor && shared.Model == "":
		err = cli.Usagef("--governor needs --model")
	}
	return policy, model, cmp.Or(err, policyErr, modelErr)
}

// trial puts the monitor and the mux between a policy and a robot.
func (f *WarehouseFlags) trial(robot *warehouse.Robot, policy warehouse.Policy, model ood.Model) sim.Trial {
	trial, guard := robot.Trial(policy), &warehouse.Guard{Robot: robot}
	if f.Governor {
		guard.GroundSpeed, guard.Governor = mujoco.GroundSpeed, governor.DefaultConfig()
	}
	trial.Model, trial.Guard = model, guard
	return trial
}

func (f *WarehouseFlags) robot(world string, seed uint64) (*warehouse.Robot, error) {
	if f.Robot != mujocoRobot {
		identified, err := warehouse.LoadIdentified(f.Robot)
		if err != nil {
			return nil, err
		}
		return identified.Robot(seed), nil
	}
	change, err := changeAt(f.ChangeAt)
	if err != nil {
		return nil, err
	}
	if change.World, err = mujoco.LoadWorld(world); err != nil {
		return nil, err
	}
	base, err := mujoco.New(seed, change)
	if err != nil {
		return nil, err
	}
	return warehouse.NewRobot(base), nil
}

// changeAt reads --change-at.
func changeAt(times []float64) (mujoco.Change, error) {
	var change mujoco.Change
	if len(times) > 0 {
		change.From, change.To = times[0], times[len(times)-1]
	}
	if len(times) > 2 || change.Validate() != nil {
		return change, cli.Usagef("--change-at takes one time or two in order, none below 0, not %v", times)
	}
	return change, nil
}

// loadWorld loads a world, and replaces its delay if one is given.
func loadWorld(nameOrPath string, delay *int) (toy.World, error) {
	world, err := toy.LoadWorld(nameOrPath)
	if err != nil {
		return world, err
	}
	if delay != nil {
		world.Delay = *delay
	}
	return world, cli.Usage(world.Validate())
}
