package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/desk/advice"
	"github.com/ood-monitor/ood_monitor/internal/desk/report"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

type teachCommand struct {
	Model     string   `arg:"" help:"The model to start from. It is not changed."`
	Logs      []string `arg:"" name:"log" help:"Black boxes, bags or CSV files in which the robot was healthy."`
	Output    string   `short:"o" required:"" placeholder:"new.yaml" help:"The model file to write."`
	Mode      string   `placeholder:"NAME" help:"The mode that the logs show, new or known."`
	MustCatch []string `sep:"none" placeholder:"LOG" help:"A log of a real fault. Nothing is written if a run that the old model alarms on would pass. Repeatable."`
	JSON      bool     `help:"Print what changed as JSON."`
	ScoringFlags
}

// Validate is called by kong, which makes its errors usage errors.
func (cmd *teachCommand) Validate() error {
	if cmd.Output == "" {
		return errors.New("-o needs a file name")
	}
	if cmd.Mode == "" {
		return nil
	}
	return checkMode(cmd.Mode)
}

func (cmd *teachCommand) Run(c *console) error {
	inputs := slices.Concat([]string{cmd.Model}, cmd.Logs, cmd.MustCatch)
	if err := checkOutputs(inputs, modelKind.at(cmd.Output)); err != nil {
		return err
	}
	old, err := cmd.readModel(cmd.Model)
	if err != nil {
		return err
	}
	modes := map[string]string{}
	for _, path := range cmd.Logs {
		modes[path] = cmd.Mode
	}
	log, _, err := cmd.open(c, cmd.Logs, modes, &old.Layout, old.Model.Info().NeedsCommands)
	if err != nil {
		return err
	}
	stop := c.working("teaching")
	model, notices, err := old.Model.Teach(log)
	if stop(); err != nil {
		return err
	}
	for _, notice := range notices {
		c.log.Info().Msg(notice)
	}
	taught := modelfile.File{Model: model, Layout: old.Layout, Fitted: time.Now(), Parent: old.Hash}
	if err := cmd.checkFaults(c, old, taught); err != nil {
		return err
	}
	if err := writeModel(c, cmd.Output, taught, cmd.Model, cmd.Output); err != nil {
		return err
	}
	if err := (&diffCommand{Old: cmd.Model, New: cmd.Output, JSON: cmd.JSON}).Run(c); err != nil {
		return err
	}
	c.log.Info().Msg("wrote " + cmd.Output)
	return nil
}

// checkFaults fails if the taught model misses a run that the old one catches.
func (cmd *teachCommand) checkFaults(c *console, old, taught modelfile.File) error {
	flags := cmd.ScoringFlags
	flags.Start, flags.End = 0, 0 // they cut the lesson, not the faults
	var missed []string
	for _, path := range cmd.MustCatch {
		before, after := report.NewSummary(old.Model.Info()), report.NewSummary(taught.Model.Info())
		if err := errors.Join(flags.replay(c, []string{path}, old, before), flags.replay(c, []string{path}, taught, after)); err != nil {
			return err
		}
		if before.Alarms == 0 {
			c.log.Warn().Msgf("%s: the old model does not alarm on it either, so it guards nothing", path)
		}
		for k, run := range before.Runs {
			if run.AlarmTime != nil && after.Runs[k].AlarmTime == nil {
				missed = append(missed, fmt.Sprintf("%s (%s)", run.Name, run.Cause))
			}
		}
	}
	if len(missed) > 0 {
		return fmt.Errorf("nothing was written, since the taught model would miss a fault that the old one catches: %s", strings.Join(missed, "; "))
	}
	return nil
}

type diffCommand struct {
	Old  string `arg:"" help:"A model file."`
	New  string `arg:"" help:"Another."`
	JSON bool   `help:"Print the differences as JSON."`
}

func (cmd *diffCommand) Run(c *console) error {
	old, err := modelfile.Read(cmd.Old)
	if err != nil {
		return err
	}
	fresh, err := modelfile.Read(cmd.New)
	if err != nil {
		return err
	}
	return printResult(c, advice.Compare(old, fresh), cmd.JSON)
}
