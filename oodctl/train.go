package main

import (
	"fmt"
	"io"
	"strconv"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/lab/calibrate"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

type trainCommand struct {
	Strategy   train.Strategy `default:"randomize" enum:"nominal,randomize,calibrate,both,cvar,adversarial,spota" help:"Worlds to train in: ${enum}."`
	Seed       uint64         `default:"1" help:"Seed of every random choice."`
	Output     string         `short:"o" placeholder:"FILE" help:"Write the policy to this file."`
	Log        []string       `sep:"none" xor:"identified" placeholder:"LOG" help:"For calibrate and both: identify the world from this log. Repeatable."`
	World      string         `xor:"identified" help:"For calibrate and both: a world file, or a built-in world, in place of --log."`
	Ranges     string         `placeholder:"FILE" help:"For randomize, cvar, adversarial and spota: the ranges of the worlds (default: built in, or around the --robot)."`
	Fraction   float64        `default:"0.1" help:"For cvar: the worst share of the worlds."`
	Beta       float64        `default:"1" help:"For spota: the optimality gap to get below, in units of return."`
	Confidence float64        `default:"0.95" help:"For spota: the confidence of the bound on the gap."`
	JSON       bool           `help:"Print the result as JSON."`
	DriveFlags
	IdentifyFlags
}

// DriveFlags put a differential drive in the toy's place, to train for.
type DriveFlags struct {
	Robot    string  `group:"Your robot" placeholder:"FILE" help:"Train for this robot, from identify --robot, in the toy's place."`
	TopSpeed float64 `group:"Your robot" default:"1.5" help:"The most that its policy may ask for, in m/s."`
}

// ranges allows that many times the usual margins around the robot, and reads a file over them.
func (f *DriveFlags) ranges(margins float64, path string) (train.DriveRanges, error) {
	robot, err := warehouse.LoadIdentified(f.Robot)
	if err != nil {
		return train.DriveRanges{}, err
	}
	return overlay(train.AroundDrive(robot, margins, f.TopSpeed), path)
}

// overlay reads a ranges file over some ranges, if one is named.
func overlay[R train.Task[W, P], W, P any](ranges R, path string) (R, error) {
	if path == "" {
		return ranges, nil
	}
	return train.LoadRanges(path, ranges)
}

// policy is what a training finds, on either robot.
type policy interface{ Encode(io.Writer) error }

func writePolicy(path string, p policy) error {
	if path == "" {
		return nil
	}
	return writeOutput(policyKind.at(path), p.Encode)
}

func (cmd *trainCommand) Run(c *console) error {
	inputs := append([]string{cmd.World, cmd.Ranges, cmd.Robot}, cmd.Log...)
	if err := checkOutputs(inputs, policyKind.at(cmd.Output)); err != nil {
		return err
	}
	if cmd.Ranges != "" && (cmd.Strategy.Calibrated() || cmd.Strategy == train.Nominal) {
		c.log.Warn().Msgf("the %s strategy does not use --ranges", cmd.Strategy)
		cmd.Ranges = ""
	}
	if cmd.Robot != "" {
		return cmd.trainDrive(c)
	}
	var identified toy.World
	ranges, err := overlay(train.DefaultRanges(), cmd.Ranges)
	if err != nil {
		return err
	}
	if cmd.Strategy.Calibrated() {
		if identified, err = cmd.identifiedWorld(c); err != nil {
			return err
		}
	} else if len(cmd.Log) > 0 || cmd.World != "" {
		c.log.Warn().Msgf("the %s strategy uses neither --log nor --world", cmd.Strategy)
	}
	return runTraining(c, cmd, cmd.Strategy.Worlds(identified, ranges))
}

func (cmd *trainCommand) trainDrive(c *console) error {
	if len(cmd.Log) > 0 || cmd.World != "" {
		return cli.Usagef("--log and --world are for the toy robot: identify --robot turns a log into a --robot")
	}
	margins := 1.0
	if cmd.Strategy == train.Nominal || cmd.Strategy == train.Calibrate {
		margins = 0
	}
	ranges, err := cmd.ranges(margins, cmd.Ranges)
	if err != nil {
		return err
	}
	return runTraining(c, cmd, ranges)
}

func runTraining[R train.Task[W, P], W any, P policy](c *console, cmd *trainCommand, ranges R) error {
	result, err := train.Train(ranges, train.Options{Strategy: cmd.Strategy, Seed: cmd.Seed, Fraction: cmd.Fraction, Beta: cmd.Beta, Confidence: cmd.Confidence})
	if err != nil {
		return err
	}
	if n := len(result.Rounds); n > 0 && result.Rounds[n-1].Bound >= cmd.Beta {
		last := result.Rounds[n-1]
		c.log.Warn().Msgf("gave up at %d worlds, with a bound of %.2g that is not below beta", last.Worlds, last.Bound)
	}
	if result.FreshReturn < 0 {
		c.log.Warn().Msg("the best policy that was found fails often in these worlds")
	}
	if err := writePolicy(cmd.Output, result.Policy); err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, result)
	}
	c.printf("worlds  %v\n", ranges)
	return printTraining(c, result.Outcome, cmd.Confidence)
}

func (cmd *trainCommand) identifiedWorld(c *console) (toy.World, error) {
	switch {
	case cmd.World != "":
		return toy.LoadWorld(cmd.World)
	case len(cmd.Log) == 0:
		return toy.World{}, cli.Usagef("this strategy trains in the robot's own world: give --log or --world")
	}
	result, err := cmd.identify(c, cmd.Log, "")
	if err != nil {
		return toy.World{}, err
	}
	return calibrate.Toy(result)
}

func printTraining[W, P any](c *console, r train.Outcome[W, P], confidence float64) error {
	if r.WorstWorld != nil {
		c.printf("worst   %v\n", *r.WorstWorld)
	}
	c.printf("policy  %v\n", r.Policy)
	c.printf("return  %.2f in training and %.2f on fresh episodes: an optimism of %.2f\n", r.TrainingReturn, r.FreshReturn, r.Optimism)
	if len(r.Rounds) == 0 {
		return nil
	}
	table := display.NewTable(5, "worlds", "gap", fmt.Sprintf("%.4g%% bound", 100*confidence), "optimism", "candidate")
	for _, round := range r.Rounds {
		table.Add(strconv.Itoa(round.Worlds), fmt.Sprintf("%.2f", round.Gap), fmt.Sprintf("%.2f", round.Bound),
			fmt.Sprintf("%.2f", round.Optimism), fmt.Sprint(round.Policy))
	}
	c.printf("\n%v", table)
	return nil
}
