package main

import (
	"fmt"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/ood"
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
	if cmd.Plan != "" {
		return cmd.rehearse(c)
	}
	if cmd.Robot != toyRobot {
		return cmd.driveWarehouse(c)
	}
	if cmd.ChangeAt != nil || cmd.Governor {
		return cli.Usagef("--change-at and --governor need --robot mujoco")
	}
	trial, err := cmd.trial()
	if err != nil {
		return err
	}
	trial.Record = cmd.Output != ""
	if cmd.Excite != nil {
		trial.Excitation = &sim.Excitation{Hold: *cmd.Excite, Steps: cmd.Steps}
	}
	episodes, err := trial.Run(cmd.Episodes)
	if err != nil {
		return err
	}
	if err := cmd.write(sim.Log(episodes)); err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, sim.Summarize(episodes))
	}
	cmd.printEpisodes(c, trial, episodes)
	return nil
}

func (cmd *simulateCommand) write(log ood.Log) error {
	if cmd.Output == "" {
		return nil
	}
	return writeSimulatedLog(cmd.Output, log)
}

func (cmd *simulateCommand) driveWarehouse(c *console) error {
	trial, err := cmd.warehouseTrial(&cmd.TrialFlags)
	if err != nil {
		return err
	}
	trial.Record = cmd.Output != ""
	if cmd.Excite != nil {
		if *cmd.Excite < 1 || cmd.Steps < 1 {
			return cli.Usagef("--excite and --steps must be at least 1, not %d and %d", *cmd.Excite, cmd.Steps)
		}
		trial.Policy, trial.OpenFloor = warehouse.NewRandom(*cmd.Excite, cmd.Seed), float64(cmd.Steps)/trial.Robot.Rate()
	}
	episodes, err := trial.Run(cmd.Episodes)
	if err != nil {
		return err
	}
	if err := cmd.write(trial.Log(episodes)); err != nil {
		return err
	}
	s := warehouse.Summarize(episodes)
	if cmd.JSON {
		return printJSON(c, s)
	}
	c.printf("robot     %v\n", trial.Robot)
	cmd.printOutcomes(c, fmt.Sprint(trial.Policy), s)
	if trial.Guard != nil {
		c.printf("alarms    %d\n", s.Alarms)
	}
	return nil
}

func (cmd *simulateCommand) printOutcomes(c *console, policy string, s sim.Summary) {
	if cmd.Excite != nil {
		c.printf("commands  random, each held for %d steps\nepisodes  %d of %d steps\n", *cmd.Excite, s.Episodes, cmd.Steps)
		return
	}
	c.printf("policy    %s\n", policy)
	c.printf("goals     %d of %d (95%% interval %s)\n", s.Goals, s.Episodes, percentSpan(stats.Wilson(s.Goals, s.Episodes)))
	c.printf("crashes   %d\ntimeouts  %d\nsteps     %.1f on average\n", s.Crashes, s.Timeouts, s.MeanSteps)
}

func (cmd *simulateCommand) printEpisodes(c *console, trial sim.Trial, episodes []sim.Episode) {
	s := sim.Summarize(episodes)
	c.printf("world     %v\n", trial.World)
	cmd.printOutcomes(c, trial.Policy.String(), s)
	if trial.Lookahead != nil {
		c.printf("guarded   %d steps in all\n", s.GuardedSteps)
	}
	if trial.Model == nil {
		return
	}
	c.printf("alarms    %d", s.Alarms)
	if s.Alarms > 0 {
		var steps int
		for _, e := range episodes {
			steps += e.AlarmStep
		}
		c.printf(", at step %.1f on average", float64(steps)/float64(s.Alarms))
	}
	c.printf("\n")
}

func percentSpan(i stats.Interval) string {
	return fmt.Sprintf("%.0f-%.0f%%", 100*i.Low, 100*i.High)
}
