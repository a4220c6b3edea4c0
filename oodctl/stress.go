package main

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/lab/program"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/study/stress"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

type stressCommand struct {
	TrialFlags
	Parameter      string        `default:"all" help:"What to vary: all, gain, delay or sensor_noise; on the toy drag or process_noise; on a --robot turn_gain, time_constant, slew or brake."`
	Values         []float64     `placeholder:"X" help:"Values of the one --parameter (default: a wide range)."`
	JSON           bool          `help:"Print the result as JSON."`
	Robot          string        `group:"Your robot" placeholder:"FILE" help:"Drive this robot, from identify --robot, among shelves in the toy's place."`
	Program        string        `group:"Your robot" placeholder:"COMMAND" help:"Take the commands from this program, which speaks JSON lines, in place of --policy."`
	ProgramTimeout time.Duration `group:"Your robot" default:"1s" help:"Longest wait for its answer. The first may take 30 times as long."`
}

// stressResult is the output of stress. World and Policy are the toy's.
type stressResult struct {
	World  *toy.World     `json:"world,omitempty"`
	Policy *toy.Policy    `json:"policy,omitempty"`
	Points []stress.Point `json:"points"`
}

func (cmd *stressCommand) Run(c *console) error {
	if cmd.Robot != "" && cmd.Robot != toyRobot {
		return cmd.stressDrive(c)
	}
	if cmd.Program != "" {
		return cli.Usagef("--program needs a --robot file, which identify --robot writes")
	}
	world, policy, trial, err := cmd.toy()
	if err != nil {
		return err
	}
	heading := fmt.Sprintf("world   %v\npolicy  %v", world, policy)
	return cmd.report(c, stress.Toy(world, trial), heading, stressResult{World: &world, Policy: &policy})
}

func (cmd *stressCommand) stressDrive(c *console) error {
	if cmd.Robot == mujocoRobot {
		return cli.Usagef("stress varies an identified robot: simulate --robot mujoco -o LOG, and then identify LOG --robot FILE")
	}
	robot, err := warehouse.LoadIdentified(cmd.Robot)
	if err != nil {
		return err
	}
	flags := WarehouseFlags{Robot: cmd.Robot}
	policy, model, err := flags.load(&cmd.TrialFlags)
	if err != nil {
		return err
	}
	if cmd.Program != "" {
		if cmd.ProgramTimeout <= 0 {
			return cli.Usagef("--program-timeout must be positive, not %v", cmd.ProgramTimeout)
		}
		own := &program.Policy{Line: cmd.Program, Timeout: cmd.ProgramTimeout, Stderr: c.err}
		defer own.Close()
		policy = own
	}
	subject := stress.Drive(robot, func(changed warehouse.Identified) sim.Trial {
		return flags.trial(changed.Robot(cmd.Seed), policy, model)
	})
	return cmd.report(c, subject, fmt.Sprintf("robot   %v\npolicy  %v", robot, policy), stressResult{})
}

func (cmd *stressCommand) report(c *console, subject stress.Subject, heading string, result stressResult) error {
	sweeps, err := cmd.choose(subject.Sweeps)
	if err != nil {
		return err
	}
	if result.Points, err = stress.Run(subject, sweeps, cmd.Episodes); err != nil {
		return err
	}
	for _, p := range result.Points {
		for _, e := range p.Errors {
			c.log.Warn().Msgf("at %s %.3g, episode %d ended: %s", p.Parameter, p.Value, e.Episode, e.Error)
		}
	}
	if cmd.JSON {
		return printJSON(c, result)
	}
	c.printf("%s\n%d episodes a row, with 95%% intervals\n\n", heading, cmd.Episodes)
	c.printf("%v", stressTable(result.Points, cmd.Episodes))
	return nil
}

// choose narrows the sweeps to what the flags ask for.
func (cmd *stressCommand) choose(sweeps []stress.Sweep) ([]stress.Sweep, error) {
	if cmd.Parameter == "all" {
		if len(cmd.Values) > 0 {
			return nil, cli.Usagef("--values needs one --parameter")
		}
		return sweeps, nil
	}
	var names []string
	for _, sweep := range sweeps {
		names = append(names, sweep.Parameter)
	}
	i := slices.Index(names, cmd.Parameter)
	if i < 0 {
		return nil, cli.Usagef("--parameter must be all or one of %v, not %q", names, cmd.Parameter)
	}
	if len(cmd.Values) > 0 {
		sweeps[i].Values = cmd.Values
	}
	return sweeps[i : i+1], nil
}

func stressTable(points []stress.Point, episodes int) display.Table {
	rate := func(r stats.Rate) string {
		if r.Of < episodes {
			return fmt.Sprintf("%3d of %d (%s)", r.Count, r.Of, percentSpan(r.Interval))
		}
		return fmt.Sprintf("%3d (%s)", r.Count, percentSpan(r.Interval))
	}
	names := []string{
		"parameter", "value", "goals", "alarms", "failures caught in time", "unnoticed", "goals with the monitor", "verdict",
	}
	table := display.NewTable(len(names), names...)
	for _, p := range points {
		watched := make([]string, 5)
		if m := p.Monitor; m != nil {
			watched = []string{rate(m.Alarms), "-", strconv.Itoa(m.Unnoticed.Count), rate(m.Goals), m.Verdict}
			if m.InTime.Of > 0 {
				watched[1] = fmt.Sprintf("%d of %d (%s)", m.InTime.Count, m.InTime.Of, percentSpan(m.InTime.Interval))
			}
		}
		table.Add(append([]string{p.Parameter, fmt.Sprintf("%.3g", p.Value), rate(p.Goals)}, watched...)...)
	}
	return table.WithoutBlankColumns()
}
