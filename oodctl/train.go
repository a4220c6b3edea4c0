package main

import (
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/ood-monitor/ood_monitor/internal/lab/calibrate"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
)

type trainCommand struct {
	Strategy   train.Strategy `default:"randomize" enum:"nominal,randomize,calibrate,both,cvar,adversarial,spota" help:"Worlds to train in: ${enum}."`
	Seed       uint64         `default:"1" help:"Seed of every random choice."`
	Output     string         `short:"o" placeholder:"FILE" help:"Write the policy to this file."`
	Log        []string       `sep:"none" xor:"identified" placeholder:"LOG" help:"For calibrate and both: identify the world from this log. Repeatable."`
	World      string         `xor:"identified" help:"For calibrate and both: a world file, or a built-in world, in place of --log."`
	Ranges     string         `placeholder:"FILE" help:"For randomize, cvar, adversarial and spota: the ranges of the worlds (default: built in)."`
	Fraction   float64        `default:"0.1" help:"For cvar: the worst share of the worlds."`
	Beta       float64        `default:"1" help:"For spota: the optimality gap to get below, in units of return."`
	Confidence float64        `default:"0.95" help:"For spota: the confidence of the bound on the gap."`
	JSON       bool           `help:"Print the result as JSON."`
	IdentifyFlags
}

func (cmd *trainCommand) Run(c *console) error {
	if err := checkOutputs([]string{cmd.Output}, append([]string{cmd.World, cmd.Ranges}, cmd.Log...)); err != nil {
		return err
	}
	options, err := cmd.trainOptions(c)
	if err != nil {
		return err
	}
	result, err := train.Train(options)
	if err != nil {
		return err
	}
	if n := len(result.Rounds); n > 0 && result.Rounds[n-1].Bound >= cmd.Beta {
		last := result.Rounds[n-1]
		c.log.Warn().Msgf("gave up at %d worlds, with a bound of %.2g that is not below beta", last.Worlds, last.Bound)
	}
	if cmd.Output != "" {
		if err := writeOutput(cmd.Output, result.Policy.Encode); err != nil {
			return err
		}
	}
	if cmd.JSON {
		return printJSON(c, result)
	}
	return cmd.print(c, result)
}

func (cmd *trainCommand) trainOptions(c *console) (options train.Options, err error) {
	options = train.Options{
		Strategy: cmd.Strategy, Seed: cmd.Seed, Ranges: train.DefaultRanges(),
		Fraction: cmd.Fraction, Beta: cmd.Beta, Confidence: cmd.Confidence,
	}
	if cmd.Strategy.Calibrated() {
		world, err := cmd.identifiedWorld(c)
		if err != nil {
			return options, err
		}
		options.Identified = &world
	} else if len(cmd.Log) > 0 || cmd.World != "" {
		c.log.Warn().Msgf("the %s strategy uses neither --log nor --world", cmd.Strategy)
	}
	switch {
	case cmd.Ranges == "":
	case cmd.Strategy.Calibrated() || cmd.Strategy == train.Nominal:
		c.log.Warn().Msgf("the %s strategy does not use --ranges", cmd.Strategy)
	default:
		options.Ranges, err = train.LoadRanges(cmd.Ranges)
	}
	return options, err
}

func (cmd *trainCommand) identifiedWorld(c *console) (sim.World, error) {
	switch {
	case cmd.World != "":
		return sim.LoadWorld(cmd.World)
	case len(cmd.Log) == 0:
		return sim.World{}, errors.New("this strategy trains in the robot's own world: give --log or --world")
	}
	result, err := cmd.identify(c, cmd.Log, "")
	if err != nil {
		return sim.World{}, err
	}
	return calibrate.Toy(result)
}

func (cmd *trainCommand) print(c *console, r train.Result) error {
	c.printf("worlds  %v\n", r.Ranges)
	if r.WorstWorld != nil {
		c.printf("worst   %v\n", *r.WorstWorld)
	}
	c.printf("policy  %v\n", r.Policy)
	c.printf("return  %.2f in training and %.2f on fresh episodes: an optimism of %.2f\n", r.TrainingReturn, r.FreshReturn, r.Optimism)
	if len(r.Rounds) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nworlds\tgap\t%.4g%% bound\toptimism\tcandidate\n", 100*cmd.Confidence)
	for _, round := range r.Rounds {
		fmt.Fprintf(table, "%d\t%.2f\t%.2f\t%.2f\t%v\n", round.Worlds, round.Gap, round.Bound, round.Optimism, round.Policy)
	}
	return table.Flush()
}
