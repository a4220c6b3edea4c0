package main

import (
	"fmt"
	"io"

	"github.com/ood-monitor/ood_monitor/internal/interval"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/logs/plaincsv"
)

type simulateCommand struct {
	TrialFlags
	Excite *int   `placeholder:"STEPS" help:"Drive on open ground with random commands, each held this long, for identify."`
	Steps  int    `default:"400" help:"Length of an episode under --excite."`
	Output string `short:"o" placeholder:"FILE" help:"Write the readings and commands as a CSV log."`
	JSON   bool   `help:"Print the result as JSON."`
}

func (cmd *simulateCommand) Run(c *console) error {
	if err := checkOverlap([]string{cmd.Output}, []string{cmd.World, cmd.Policy, cmd.Model, cmd.Lookahead}); err != nil {
		return err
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
	if trial.Record {
		write := func(w io.Writer) error { return plaincsv.Write(w, sim.Log(episodes)) }
		if err := writeSimulatedLog(cmd.Output, write); err != nil {
			return err
		}
	}
	if cmd.JSON {
		return printJSON(c, sim.Summarize(episodes))
	}
	printEpisodes(c, trial, episodes)
	return nil
}

func printEpisodes(c *console, trial sim.Trial, episodes []sim.Episode) {
	s := sim.Summarize(episodes)
	c.printf("world     %v\n", trial.World)
	if e := trial.Excitation; e != nil {
		c.printf("commands  random, each held for %d steps\nepisodes  %d of %d steps\n", e.Hold, s.Episodes, e.Steps)
	} else {
		c.printf("policy    %v\n", trial.Policy)
		c.printf("goals     %d of %d (95%% interval %s)\n", s.Goals, s.Episodes, percentSpan(interval.Wilson(s.Goals, s.Episodes)))
		c.printf("crashes   %d\ntimeouts  %d\nsteps     %.1f on average\n", s.Crashes, s.Timeouts, s.MeanSteps)
	}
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

func percentSpan(i interval.Interval) string {
	return fmt.Sprintf("%.0f-%.0f%%", 100*i.Low, 100*i.High)
}
