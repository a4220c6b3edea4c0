package main

import (
	"github.com/ood-monitor/ood_monitor/internal/lab/neural"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

type neuralCommand struct {
	Train neuralTrainCommand `cmd:"" help:"Train networks to imitate a policy on your robot, and calibrate their uncertainty."`
}

type neuralTrainCommand struct {
	Robot  string `required:"" placeholder:"FILE" help:"The robot, from identify --robot."`
	Ranges string `placeholder:"FILE" help:"The ranges of robots to train on (default: around the --robot)."`
	Policy string `default:"cautious" help:"The teacher: tight, cautious, or a policy file."`
	Seed   uint64 `default:"1" help:"Seed of every random choice."`
	Output string `short:"o" placeholder:"FILE" help:"Write the neural policy, for any --policy of a differential drive."`
	JSON   bool   `help:"Print the result as JSON."`
}

func (cmd *neuralTrainCommand) Run(c *console) error {
	if err := checkOutputs([]string{cmd.Output}, []string{cmd.Robot, cmd.Ranges, cmd.Policy}); err != nil {
		return err
	}
	teacher, err := warehouse.LoadFollower(cmd.Policy)
	if err != nil {
		return err
	}
	ranges, err := (&DriveFlags{Robot: cmd.Robot, TopSpeed: teacher.Speed}).ranges(1, cmd.Ranges)
	if err != nil {
		return err
	}
	result, err := neural.Imitate(teacher, ranges.Draw, cmd.Seed)
	if err != nil {
		return err
	}
	if err := writePolicy(cmd.Output, result.Policy); err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, result)
	}
	k := result.Calibration
	c.printf("policy       %v\ngoals        %d of %d, on fresh robots\n", result.Policy, result.Episodes.Goals, result.Episodes.Episodes)
	c.printf("error        %.3f from the teacher's command, on average\n", k.Error)
	c.printf("uncertainty  %.3f on average, with a correlation of %.2f\n", k.Uncertainty, k.Correlation)
	c.printf("covered      %.0f%% of the errors, where %.0f%% is promised\n", 100*k.Covered, 100*neural.Confidence)
	return nil
}
