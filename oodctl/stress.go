package main

import (
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/ood-monitor/ood_monitor/internal/interval"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/stress"
)

type stressCommand struct {
	TrialFlags
	Parameter string    `default:"all" enum:"all,gain,drag,delay,sensor_noise,process_noise" help:"What to vary: ${enum}."`
	Values    []float64 `placeholder:"X" help:"Values of the one --parameter (default: a wide range)."`
	JSON      bool      `help:"Print the result as JSON."`
}

// stressResult is the output of stress.
type stressResult struct {
	World  sim.World      `json:"world"`
	Policy sim.Policy     `json:"policy"`
	Points []stress.Point `json:"points"`
}

func (cmd *stressCommand) Run(c *console) error {
	trial, err := cmd.trial()
	if err != nil {
		return err
	}
	sweeps := stress.Sweeps(trial.World)
	if cmd.Parameter != "all" {
		sweeps = slices.DeleteFunc(sweeps, func(s stress.Sweep) bool { return s.Parameter != cmd.Parameter })
	}
	if len(cmd.Values) > 0 {
		if len(sweeps) > 1 {
			return errors.New("--values needs one --parameter")
		}
		sweeps[0].Values = cmd.Values
	}
	result := stressResult{World: trial.World, Policy: trial.Policy}
	for _, sweep := range sweeps {
		points, err := stress.Run(trial, sweep, cmd.Episodes)
		if err != nil {
			return err
		}
		result.Points = append(result.Points, points...)
	}
	if cmd.JSON {
		return printJSON(c, result)
	}
	c.printf("world   %v\npolicy  %v\n%d episodes a row, with 95%% intervals\n\n", trial.World, trial.Policy, cmd.Episodes)
	return printStress(c, result.Points)
}

func printStress(c *console, points []stress.Point) error {
	rate := func(r interval.Rate) string { return fmt.Sprintf("%3d (%s)", r.Count, percentSpan(r.Interval)) }
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "parameter\tvalue\tgoals")
	if points[0].Monitor != nil {
		fmt.Fprint(table, "\talarms\tfailures caught in time\tunnoticed\tgoals with the monitor\tverdict")
	}
	for _, p := range points {
		fmt.Fprintf(table, "\n%s\t%.3g\t%s", p.Parameter, p.Value, rate(p.Goals))
		if m := p.Monitor; m != nil {
			inTime := "-"
			if m.InTime.Of > 0 {
				inTime = fmt.Sprintf("%d of %d (%s)", m.InTime.Count, m.InTime.Of, percentSpan(m.InTime.Interval))
			}
			fmt.Fprintf(table, "\t%s\t%s\t%d\t%s\t%s", rate(m.Alarms), inTime, m.Unnoticed.Count, rate(m.Goals), m.Verdict)
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}
