package main

import (
	"fmt"
	"strconv"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/neural"
	"github.com/ood-monitor/ood_monitor/internal/lab/study/warning"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

type neuralCommand struct {
	Train   neuralTrainCommand   `cmd:"" help:"Train networks to imitate a policy on your robot, and calibrate their uncertainty."`
	Compare neuralCompareCommand `cmd:"" help:"See whether that uncertainty or the dynamics warn first, on the MuJoCo robot."`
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
	if err := checkOutputs([]string{cmd.Robot, cmd.Ranges, cmd.Policy}, policyKind.at(cmd.Output)); err != nil {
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

type neuralCompareCommand struct {
	Policy   string   `arg:"" help:"A neural policy's file."`
	World    []string `help:"The worlds to change to (default: all that are built in)."`
	ChangeAt float64  `default:"5" help:"Seconds until the change."`
	Episodes int      `default:"20" help:"Episodes to fit on, and in each world."`
	Seed     uint64   `default:"1" help:"Seed of the days and the noise."`
	JSON     bool     `help:"Print the result as JSON."`
}

// heat is one entry of the output of neural compare.
type heat struct {
	World string `json:"world"`
	warning.Heat
}

func (cmd *neuralCompareCommand) Run(c *console) error {
	heats, err := cmd.compare()
	if err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, heats)
	}
	var table display.Table
	for i, name := range []string{"world", "crashes", "errors covered", "dynamics alarm", "uncertainty alarm", "uncertainty first"} {
		table.Columns = append(table.Columns, display.Column{Name: name, Numeric: i > 0})
	}
	alarms := func(w warning.Warnings) string {
		if w.Delay == nil {
			return "0"
		}
		return fmt.Sprintf("%d after %.1f s", w.Alarms, *w.Delay)
	}
	for _, h := range heats {
		table.Rows = append(table.Rows, []string{
			h.World, strconv.Itoa(h.Episodes.Crashes), fmt.Sprintf("%.0f%%", 100*h.Calibration.Covered), alarms(h.Dynamics), alarms(h.Uncertainty), strconv.Itoa(h.Uncertainty.First),
		})
	}
	c.printf("Counts are of %d episodes, and times the median from the change.\n\n%v", cmd.Episodes, table)
	return nil
}

func (cmd *neuralCompareCommand) compare() (heats []heat, err error) {
	loaded, err := neural.Load(cmd.Policy)
	if err != nil {
		return nil, err
	}
	policy, ok := loaded.(*neural.Policy)
	if !ok {
		return nil, cli.Usagef("%s is no neural policy: see oodctl neural train", cmd.Policy)
	}
	robots := WarehouseFlags{Robot: mujocoRobot, ChangeAt: []float64{cmd.ChangeAt}}
	healthy, err := robots.robot("nominal", ^cmd.Seed)
	if err != nil {
		return nil, err
	}
	contest, err := warning.NewContest(policy, healthy, cmd.Episodes)
	if err != nil {
		return nil, err
	}
	if cmd.World == nil {
		cmd.World = mujoco.WorldNames()
	}
	for _, world := range cmd.World {
		robot, err := robots.robot(world, cmd.Seed)
		if err != nil {
			return nil, err
		}
		result, err := contest.Run(robot, cmd.ChangeAt, cmd.Episodes)
		if err != nil {
			return nil, err
		}
		heats = append(heats, heat{world, result})
	}
	return heats, nil
}
