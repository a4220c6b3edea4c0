package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/desk/identify"
	"github.com/ood-monitor/ood_monitor/internal/lab/calibrate"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

type identifyCommand struct {
	Logs     []string `arg:"" name:"log" help:"Bags or CSV files of one robot, with commands."`
	Baseline []string `sep:"none" placeholder:"LOG" help:"Say what has changed since this log. Repeatable."`
	Output   string   `short:"o" placeholder:"FILE" help:"Write the toy robot's nearest world."`
	Robot    string   `placeholder:"FILE" help:"Write the differential drive that vx and wz show, for the --robot of simulate, stress and train."`
	Ranges   string   `placeholder:"FILE" help:"Write the 90% intervals as YAML, to paste into a simulator's randomization. With --model, its ranges, widened to hold this robot."`
	Model    string   `placeholder:"FILE" help:"Estimate the parameters of a model that was fitted with --parameters."`
	JSON     bool     `help:"Print the result as JSON."`
	IdentifyFlags
}

// IdentifyFlags are the flags of the commands that identify a robot from logs.
type IdentifyFlags struct {
	MaxLag float64  `group:"Reading logs" default:"1.5" help:"Longest command lag to try, in seconds. Few robots can be driven with a longer one."`
	Last   *float64 `group:"Reading logs" placeholder:"SECONDS" help:"Use only the end of the logs, such as the part of a black box from after the alarm."`
	LogFlags
}

// read opens the part of some logs that the flags choose.
func (f *IdentifyFlags) read(c *console, paths []string, model *signal.Layout, needCommands bool) (ood.Log, error) {
	log, _, err := f.open(c, paths, nil, model, needCommands)
	if err != nil || f.Last == nil {
		return log, err
	}
	if !(*f.Last > 0) {
		return log, cli.Usagef("--last must be a positive number of seconds, not %g", *f.Last)
	}
	return identify.Last(log, *f.Last)
}

// identify reads logs and passes on the warnings, after a prefix.
func (f *IdentifyFlags) identify(c *console, paths []string, prefix string) (identify.Result, error) {
	log, err := f.read(c, paths, nil, commandsNeeded)
	if err != nil {
		return identify.Result{}, err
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
	World   *toy.World                 `json:"world,omitempty"`
	Changes map[string]identify.Change `json:"changes,omitempty"`
}

func (cmd *identifyCommand) Run(c *console) error {
	inputs := slices.Concat(cmd.Logs, cmd.Baseline, []string{cmd.Model})
	if err := checkOutputs(inputs, worldKind.at(cmd.Output), robotKind.at(cmd.Robot),
		rangesKind.at(cmd.Ranges)); err != nil {
		return err
	}
	if cmd.Model != "" {
		return cmd.estimate(c)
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
	if err := cmd.write(c, &found); err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(c, found)
	}
	found.print(c)
	return nil
}

// estimate is for a model that knows a simulator's parameters.
func (cmd *identifyCommand) estimate(c *console) error {
	if len(cmd.Baseline) > 0 || cmd.Output != "" || cmd.Robot != "" {
		return cli.Usagef("--model goes with --ranges, and not with --baseline, --robot or -o")
	}
	file, err := modelfile.Read(cmd.Model)
	if err != nil {
		return err
	}
	if len(file.Model.Info().Parameters) == 0 {
		return fmt.Errorf("%s estimates no parameters: fit it with --parameters, or leave out --model", cmd.Model)
	}
	log, err := cmd.read(c, cmd.Logs, &file.Layout, file.Model.Info().NeedsCommands)
	if err != nil {
		return err
	}
	found, err := identify.Estimate(file.Model, log)
	if err != nil {
		return err
	}
	if cmd.Ranges != "" {
		if err := writeOutput(rangesKind.at(cmd.Ranges), found.WriteRanges); err != nil {
			return err
		}
	}
	return printResult(c, found, cmd.JSON)
}

// write writes the ranges first, since they hold whatever the log does show.
func (cmd *identifyCommand) write(c *console, found *identification) error {
	if cmd.Ranges != "" {
		if err := writeOutput(rangesKind.at(cmd.Ranges), found.WriteRanges); err != nil {
			return err
		}
	}
	if cmd.Robot != "" {
		robot, err := calibrate.Drive(found.Result)
		if err != nil {
			return err
		}
		if err := writeOutput(robotKind.at(cmd.Robot), robot.Encode); err != nil {
			return err
		}
	}
	if cmd.Output == "" {
		return nil
	}
	if _, turns := found.Signals["wz"]; turns && cmd.Robot == "" {
		c.log.Info().Msg("the toy robot neither turns nor limits its acceleration: --robot FILE writes one that does")
	}
	world, err := calibrate.Toy(found.Result)
	if err != nil {
		return err
	}
	found.World = &world
	return writeOutput(worldKind.at(cmd.Output), world.Encode)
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

func (found identification) print(c *console) {
	c.printf("One step is %.3g s. Intervals are at 90%%.\n", found.Period)
	for _, name := range slices.Sorted(maps.Keys(found.Signals)) {
		printSignal(c, name, found.Signals[name])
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
}

func printSignal(c *console, name string, a identify.Signal) {
	c.printf("\n%s, from %d steps\n", name, a.Samples)
	row := func(label, text string) { c.printf("  %-18s %s\n", label, text) }
	labels := []string{"steady gain", "delay, s", "time constant, s", "acceleration limit", "braking limit"}
	for i, p := range a.Posterior.Parameters() {
		text := "unknown: the log does not show it"
		if e := p.Estimate; e != nil {
			low, high := e.Rounded()
			_, decimals, _ := strings.Cut(low, ".")
			text = fmt.Sprintf("%.*f (%s to %s)", len(decimals), e.Value, low, high)
		}
		row(labels[i], text)
	}
	if a.Drag != nil {
		row("in whole steps", fmt.Sprintf("lag %d, gain %.3g, drag %.3g", *a.Lag, *a.Gain, *a.Drag))
	}
	noise, heldOut := "unknown: the robot hardly stood still", "unknown: the log is too short"
	if a.StandStillNoise != nil {
		noise = fmt.Sprintf("%.2g", *a.StandStillNoise)
	}
	if h := a.HeldOut; h != nil {
		heldOut = fmt.Sprintf("%.2g after one step, %.2g after %d (%.2g with no model)", h.OneStep, h.ManyStep, h.Steps, h.Unchanged)
	}
	row("stand-still noise", noise)
	row("held-out error", heldOut)
}
