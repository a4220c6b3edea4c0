package main

import (
	"fmt"
	"strconv"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/lab/calibrate"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
)

type exploreCommand struct {
	World     string `default:"floor" help:"The world that stands for the real robot: a built-in one or a file."`
	Delay     *int   `placeholder:"STEPS" help:"Replace the world's command delay."`
	Seed      uint64 `default:"1" help:"Seed of every random choice."`
	Output    string `short:"o" placeholder:"FILE" help:"Write the policy that was learnt with the look-ahead."`
	JSON      bool   `help:"Print the result as JSON."`
	Lookahead string `group:"Look-ahead" placeholder:"WORLD" help:"Predict with this world (default: identify one from 100 s of random commands)."`
	SafeSetFlags
}

// exploration is the output of explore.
type exploration struct {
	// Model is the world that the look-ahead predicts with.
	Model   toy.World   `json:"model"`
	Without train.Shift `json:"without_lookahead"`
	With    train.Shift `json:"with_lookahead"`
}

func (cmd *exploreCommand) Run(c *console) error {
	if err := checkOutputs([]string{cmd.World, cmd.Lookahead}, policyKind.at(cmd.Output)); err != nil {
		return err
	}
	result, err := cmd.explore()
	if err != nil {
		return err
	}
	if cmd.Output != "" {
		if err := writeOutput(policyKind.at(cmd.Output), result.With.Policy.Encode); err != nil {
			return err
		}
	}
	if cmd.JSON {
		return printJSON(c, result)
	}
	table := display.NewTable(6, "look-ahead", "drives", "crashes", "timeouts", "guarded steps", "policy learnt")
	for k, s := range []train.Shift{result.Without, result.With} {
		table.Add([]string{"off", "on"}[k], strconv.Itoa(s.Drives), strconv.Itoa(s.Crashes), strconv.Itoa(s.Timeouts),
			fmt.Sprintf("%d of %d", s.GuardedSteps, s.Steps), s.Policy.String())
	}
	c.printf("The look-ahead's model: %v\n\n%v", result.Model, table)
	return nil
}

func (cmd *exploreCommand) explore() (result exploration, err error) {
	training := train.Unattended{Seed: cmd.Seed}
	if training.World, err = loadWorld(cmd.World, cmd.Delay); err != nil {
		return result, err
	}
	if cmd.Lookahead != "" {
		result.Model, err = toy.LoadWorld(cmd.Lookahead)
	} else {
		result.Model, err = calibrate.Probe(training.World, cmd.Seed)
	}
	if err != nil {
		return result, err
	}
	if result.Without, err = training.Run(); err != nil {
		return result, err
	}
	training.Lookahead = cmd.lookahead(result.Model)
	result.With, err = training.Run()
	return result, err
}
