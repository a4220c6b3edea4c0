package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/yamlfile"
	"github.com/ood-monitor/ood_monitor/internal/lab/adapt"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

type adaptCommand struct {
	Ranges      string   `placeholder:"FILE" help:"The ranges to start from (default: around the nominal toy, or the --robot)."`
	World       string   `help:"The target's world (default: floor for the toy, nominal for mujoco)."`
	Delay       *int     `placeholder:"STEPS" help:"Replace the toy target's command delay."`
	Target      string   `group:"Your robot" placeholder:"ROBOT" help:"With --robot: mujoco or a robot file, to roll out on."`
	Log         []string `sep:"none" placeholder:"LOG" help:"Make one round from roll-outs that you recorded, in place of a simulated target. Repeatable."`
	Rounds      int      `default:"5" help:"The most rounds to run."`
	RollOuts    int      `default:"5" help:"Episodes on the target in each round."`
	Episodes    int      `default:"50" help:"Episodes that judge the first and the last policy."`
	Seed        uint64   `default:"1" help:"Seed of every random choice."`
	Output      string   `short:"o" placeholder:"FILE" help:"Write the last policy."`
	WriteRanges string   `placeholder:"FILE" help:"Write the ranges that it was trained in."`
	JSON        bool     `help:"Print the result as JSON."`
	DriveFlags
	IdentifyFlags
}

func (cmd *adaptCommand) Run(c *console) error {
	inputs := slices.Concat([]string{cmd.Ranges, cmd.World, cmd.Robot, cmd.Target}, cmd.Log)
	if err := checkOutputs(inputs, policyKind.at(cmd.Output), rangesKind.at(cmd.WriteRanges)); err != nil {
		return err
	}
	switch recorded := len(cmd.Log) > 0; {
	case recorded && (cmd.Target != "" || cmd.World != "" || cmd.Delay != nil):
		return cli.Usagef("--log takes the place of --target, --world and --delay")
	case !recorded && (cmd.Robot == "") != (cmd.Target == ""):
		return cli.Usagef("--robot and --target need each other, unless there is a --log")
	case cmd.Robot != "" && cmd.Delay != nil, cmd.World != "" && cmd.Target != "" && cmd.Target != mujocoRobot:
		return cli.Usagef("--delay is for the toy, and --world for the toy and mujoco")
	case cmd.Robot != "":
		ranges, err := cmd.ranges(1, cmd.Ranges)
		if err != nil {
			return err
		}
		target := func(policy warehouse.Follower, seed uint64) (sim.Trial, error) {
			robot, err := (&WarehouseFlags{Robot: cmd.Target}).robot(cmp.Or(cmd.World, "nominal"), seed)
			if err != nil {
				return sim.Trial{}, err
			}
			return robot.Trial(policy), nil
		}
		return runAdaptation(c, cmd, ranges, adapt.UpdateDrive, target)
	}
	world, err := loadWorld(cmp.Or(cmd.World, "floor"), cmd.Delay)
	if err != nil {
		return err
	}
	ranges, err := overlay(train.Around(toy.Nominal()), cmd.Ranges)
	if err != nil {
		return err
	}
	return runAdaptation(c, cmd, ranges, adapt.UpdateToy, func(policy toy.Policy, seed uint64) (sim.Trial, error) {
		return toy.NewRobot(world, seed).Trial(policy, nil), nil
	})
}

// adaptation is the output of one round from logs.
type adaptation[R, P any] struct {
	// Gap is that of the ranges before they moved.
	Gap    float64 `json:"gap"`
	Agreed bool    `json:"agreed"`
	Ranges R       `json:"ranges"`
	Policy P       `json:"policy"`
}

func runAdaptation[R train.Task[W, P], W any, P policy](c *console, cmd *adaptCommand, ranges R, update adapt.Update[R], target adapt.Target[P]) error {
	loop := adapt.Loop[R, W, P]{
		Update: update, Target: target, Probe: cmd.Robot != "",
		Seed: cmd.Seed, Rounds: cmd.Rounds, RollOuts: cmd.RollOuts, Episodes: cmd.Episodes,
	}
	if len(cmd.Log) > 0 {
		return adaptToLogs(c, cmd, loop, ranges)
	}
	result, err := loop.Run(ranges)
	if err != nil {
		return err
	}
	last := result.Rounds[len(result.Rounds)-1]
	if !result.Agreed {
		c.log.Warn().Msgf("the gap is still %s after %s", gapText(last.Gap), display.Counted(cmd.Rounds, "round"))
	} else if result.Adapted.Rate < 0.5 {
		c.log.Warn().Msg("the trajectories agree and yet the policy fails: the target differs in a way that the response model lacks")
	}
	if err := writeAdapted(cmd, last.Ranges, last.Policy); err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, result)
	}
	goals := func(r stats.Rate) string { return fmt.Sprintf("%d of %d", r.Count, r.Of) }
	table := display.Table{Columns: []display.Column{{Name: "round"}, {Name: "goals", Numeric: true}, {Name: "gap", Numeric: true}, {Name: "policy"}}}
	for i, round := range result.Rounds {
		table.Rows = append(table.Rows, []string{strconv.Itoa(i + 1), goals(round.Goals), gapText(round.Gap), fmt.Sprint(round.Policy)})
	}
	c.printf("from    %v\nto      %v\n\n%v\nGoals on the target, with 95%% intervals:\n", ranges, last.Ranges, table)
	c.printf("static   %s (%s)\nadapted  %s (%s)\n", goals(result.Static), percentSpan(result.Static.Interval), goals(result.Adapted), percentSpan(result.Adapted.Interval))
	return nil
}

func adaptToLogs[R train.Task[W, P], W any, P policy](c *console, cmd *adaptCommand, loop adapt.Loop[R, W, P], ranges R) error {
	seen, err := cmd.identify(c, cmd.Log, "")
	if err != nil {
		return err
	}
	var round adaptation[R, P]
	if round.Ranges, round.Gap, err = loop.Update(ranges, seen); err != nil {
		return err
	}
	verdict := "the ranges moved; roll the new policy out, and repeat"
	if round.Agreed = round.Gap < adapt.Agreement; round.Agreed {
		round.Ranges, verdict = ranges, "the ranges agree with the logs"
	}
	if round.Policy, err = loop.Train(round.Ranges); err != nil {
		return err
	}
	if err := writeAdapted(cmd, round.Ranges, round.Policy); err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, round)
	}
	c.printf("gap     %s: %s\nworlds  %v\npolicy  %v\n", gapText(round.Gap), verdict, round.Ranges, round.Policy)
	return nil
}

func gapText(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func writeAdapted[R any](cmd *adaptCommand, ranges R, p policy) error {
	if err := writePolicy(cmd.Output, p); err != nil || cmd.WriteRanges == "" {
		return err
	}
	return writeOutput(rangesKind.at(cmd.WriteRanges), func(w io.Writer) error { return yamlfile.Write(w, ranges) })
}
