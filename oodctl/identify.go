package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/ood-monitor/ood_monitor/internal/lab/identify"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

type identifyCommand struct {
	Logs     []string `arg:"" name:"log" help:"Bags or CSV files of one robot, with commands."`
	Baseline []string `sep:"none" placeholder:"LOG" help:"Say what has changed since this log. Repeatable."`
	Output   string   `short:"o" placeholder:"FILE" help:"Write a world file for the simulator."`
	JSON     bool     `help:"Print the result as JSON."`
	IdentifyFlags
}

// IdentifyFlags are the flags of the commands that identify a robot from logs.
type IdentifyFlags struct {
	MaxLag float64  `group:"Reading logs" default:"1.5" help:"Longest command lag to try, in seconds. Few robots can be driven with a longer one."`
	Last   *float64 `group:"Reading logs" placeholder:"SECONDS" help:"Use only the end of the logs, such as the part of a black box from after the alarm."`
	LogFlags
}

// identify reads logs and passes on the warnings, after a prefix.
func (f *IdentifyFlags) identify(c *console, paths []string, prefix string) (identify.Result, error) {
	log, _, err := f.load(c, paths, commandsNeeded)
	if err != nil {
		return identify.Result{}, err
	}
	if f.Last != nil {
		if !(*f.Last > 0) {
			return identify.Result{}, fmt.Errorf("--last must be a positive number of seconds, not %g", *f.Last)
		}
		log = identify.Last(log, *f.Last)
	}
	result, err := identify.Identify(log, f.MaxLag)
	if err != nil {
		return result, fmt.Errorf("%s: %w", strings.Join(paths, ", "), err)
	}
	for _, warning := range result.Warnings {
		c.log.Warn().Msg(prefix + warning)
	}
	return result, nil
}

// identification is the output of identify.
type identification struct {
	identify.Result
	// World is set where a world file was written.
	World   *sim.World                 `json:"world,omitempty"`
	Changes map[string]identify.Change `json:"changes,omitempty"`
}

func (cmd *identifyCommand) Run(c *console) error {
	if err := checkOutputs([]string{cmd.Output}, slices.Concat(cmd.Logs, cmd.Baseline)); err != nil {
		return err
	}
	result, err := cmd.identify(c, cmd.Logs, "")
	if err != nil {
		return err
	}
	found := identification{Result: result}
	if len(cmd.Baseline) > 0 {
		if found.Changes, err = cmd.compare(c, result); err != nil {
			return err
		}
	}
	if cmd.Output != "" {
		world, err := result.World()
		if err != nil {
			return err
		}
		if err := writeOutput(cmd.Output, world.Encode); err != nil {
			return err
		}
		found.World = &world
	}
	if cmd.JSON {
		return printJSON(c, found)
	}
	return found.print(c)
}

func (cmd *identifyCommand) compare(c *console, now identify.Result) (map[string]identify.Change, error) {
	// The flags that pick a part of the log are not meant for the baseline.
	whole := cmd.IdentifyFlags
	whole.Last, whole.Start, whole.End = nil, 0, 0
	baseline, err := whole.identify(c, cmd.Baseline, "baseline ")
	if err != nil {
		return nil, err
	}
	return identify.Compare(baseline, now)
}

func (found identification) print(c *console) error {
	c.printf("One step is %.3g s. Intervals are at 95%%.\n", found.Period)
	for _, name := range slices.Sorted(maps.Keys(found.Axes)) {
		printAxis(c, name, found.Axes[name], found.Period)
		if err := printLags(c, found.Axes[name]); err != nil {
			return err
		}
	}
	if len(found.Skipped)+len(found.Changes) > 0 || found.World != nil {
		c.printf("\n")
	}
	for _, name := range slices.Sorted(maps.Keys(found.Skipped)) {
		c.printf("%s is left out: %s\n", name, found.Skipped[name])
	}
	for _, name := range slices.Sorted(maps.Keys(found.Changes)) {
		c.printf("%s since the baseline: %s\n", name, found.Changes[name].Summary)
	}
	if found.World != nil {
		c.printf("world: %v\n", *found.World)
	}
	return nil
}

func printAxis(c *console, name string, a identify.Axis, period float64) {
	c.printf("\n%s, from %d steps\n", name, a.Samples)
	c.printf("  lag                %d (%d to %d), or %.3g s\n", a.Lag, a.LagRange[0], a.LagRange[1], float64(a.Lag)*period)
	c.printf("  gain               %.3g (%.3g to %.3g)\n", a.Gain, a.GainInterval.Low, a.GainInterval.High)
	c.printf("  drag               %.3g (%.3g to %.3g)\n", a.Drag, a.DragInterval.Low, a.DragInterval.High)
	c.printf("  steady response    %.3g (%.3g to %.3g)\n", a.Response, a.ResponseInterval.Low, a.ResponseInterval.High)
	noise, heldOut := "unknown: the robot hardly stood still", "unknown: the log is too short"
	if a.StandStillNoise != nil {
		noise = fmt.Sprintf("%.2g", *a.StandStillNoise)
	}
	if h := a.HeldOut; h != nil {
		heldOut = fmt.Sprintf("%.2g after one step, %.2g after %d (%.2g with no model)", h.OneStep, h.ManyStep, h.Steps, h.Unchanged)
	}
	c.printf("  stand-still noise  %s\n  held-out error     %s\n", noise, heldOut)
}

// printLags shows the scan. A fast sensor's is thinned, but for the best lag's
// neighbours.
func printLags(c *console, a identify.Axis) error {
	const mostRows = 8
	stride := (len(a.Residuals) + mostRows - 1) / mostRows
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "    lag\tgain\tdrag\tresidual")
	for lag, residual := range a.Residuals {
		if lag%stride != 0 && (lag < a.Lag-1 || lag > a.Lag+1) {
			continue
		}
		mark := " "
		if lag == a.Lag {
			mark = ">"
		}
		fmt.Fprintf(table, "  %s %d\t%.3g\t%.3g\t%.4g\n", mark, lag, a.Gains[lag], a.Drags[lag], residual)
	}
	return table.Flush()
}
