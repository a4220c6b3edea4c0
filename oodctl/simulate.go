package main

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/plan"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

type simulateCommand struct {
	TrialFlags
	WarehouseFlags
	Plan   string `xor:"commands" placeholder:"FILE" help:"Rehearse the manoeuvres from oodctl plan, once, on open ground."`
	Excite *int   `xor:"commands" placeholder:"STEPS" help:"Drive on open ground with random commands, each held this long, for identify."`
	Steps  int    `default:"400" help:"Length of an episode under --excite."`
	Output string `short:"o" placeholder:"FILE" help:"Write the readings and commands as a CSV log."`
	JSON   bool   `help:"Print the result as JSON."`
}

func (cmd *simulateCommand) Run(c *console) error {
	inputs := []string{cmd.World, cmd.Policy, cmd.Model, cmd.Lookahead, cmd.Robot, cmd.Plan}
	if err := checkOutputs(inputs, simulatedLogKind.at(cmd.Output)); err != nil {
		return err
	}
	trial, robot, policy, err := cmd.setUp()
	if err != nil {
		return err
	}
	if cmd.Plan != "" {
		return cmd.rehearse(c, trial.Robot)
	}
	trial.Record = cmd.Output != ""
	if cmd.Excite != nil {
		if *cmd.Excite < 1 || cmd.Steps < 1 {
			return cli.Usagef("--excite and --steps must be at least 1, not %d and %d", *cmd.Excite, cmd.Steps)
		}
		trial = trial.Excited(*cmd.Excite, cmd.Steps, cmd.Seed)
	}
	episodes, err := trial.Run(cmd.Episodes)
	if err != nil {
		return err
	}
	if err := writeSimulatedLog(cmd.Output, trial.Log(episodes)); err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, sim.Summarize(episodes))
	}
	c.printf("%s\n", robot)
	cmd.printEpisodes(c, policy, episodes)
	return nil
}

// setUp returns the trial, a line about its robot, and the words for its policy.
func (cmd *simulateCommand) setUp() (_ sim.Trial, robot, policy string, err error) {
	if cmd.Robot == toyRobot {
		if cmd.ChangeAt != nil || cmd.Governor {
			return sim.Trial{}, "", "", cli.Usagef("--change-at and --governor need --robot mujoco")
		}
		world, policy, trial, err := cmd.toy()
		return trial(world), fmt.Sprint("world     ", world), policy.String(), err
	}
	follower, model, err := cmd.load(&cmd.TrialFlags)
	if err != nil {
		return sim.Trial{}, "", "", err
	}
	base, err := cmd.robot(cmd.World, cmd.Seed)
	if err != nil {
		return sim.Trial{}, "", "", err
	}
	return cmd.trial(base, follower, model), fmt.Sprint("robot     ", base), fmt.Sprint(follower), nil
}

func (cmd *simulateCommand) rehearse(c *console, robot sim.Robot) error {
	if cmd.Output == "" || cmd.Model != "" || cmd.JSON {
		return cli.Usagef("--plan only records a log: it needs -o, and takes neither --model nor --json")
	}
	drive, err := plan.Load(cmd.Plan)
	if err != nil {
		return err
	}
	legs, err := drive.Legs(robot.Signals()[1].Name, robot.Rate())
	if err != nil {
		return err
	}
	c.printf("%s\n", display.Counted(len(drive.Manoeuvres), "manoeuvre"))
	return writeSimulatedLog(cmd.Output, sim.Rehearse(robot, legs))
}

func (cmd *simulateCommand) printEpisodes(c *console, policy string, episodes []sim.Episode) {
	s := sim.Summarize(episodes)
	if cmd.Excite != nil {
		c.printf("commands  random, each held for %d steps\nepisodes  %d of %d steps\n", *cmd.Excite, s.Episodes, cmd.Steps)
	} else {
		c.printf("policy    %s\n", policy)
		c.printf("goals     %d of %d (95%% interval %s)\n", s.Goals, s.Episodes,
			percentSpan(stats.Wilson(s.Goals, s.Episodes)))
		c.printf("crashes   %d\ntimeouts  %d\nsteps     %.1f on average\n", s.Crashes, s.Timeouts, s.MeanSteps)
	}
	if cmd.Lookahead != "" {
		c.printf("guarded   %d steps in all\n", s.GuardedSteps)
	}
	if cmd.Model == "" {
		return
	}
	c.printf("alarms    %d\nflagged   %d", s.Alarms, s.Flagged)
	if s.Flagged > 0 {
		seconds := floats.Sum(stats.Column(episodes, func(e *sim.Episode) float64 { return e.FlagTime }))
		c.printf(", after %.1f s on average", seconds/float64(s.Flagged))
	}
	c.printf("\n")
}

func percentSpan(i stats.Interval) string {
	return fmt.Sprintf("%.0f-%.0f%%", 100*i.Low, 100*i.High)
}
