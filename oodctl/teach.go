package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/desk/labels"

	"github.com/ood-monitor/ood_monitor/ood"

	"github.com/ood-monitor/ood_monitor/internal/desk/advice"
	"github.com/ood-monitor/ood_monitor/internal/desk/report"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

type teachCommand struct {
	Model      string   `arg:"" help:"The model to start from. It is not changed."`
	Logs       []string `arg:"" optional:"" name:"log" help:"Journals, black boxes, bags or CSV files in which the robot was healthy."`
	Output     string   `short:"o" required:"" placeholder:"new.yaml" help:"The model file to write."`
	Labels     string   `placeholder:"FILE" help:"Labels from oodctl review. Its normal events are taught, and its faults must still be caught."`
	Mode       string   `placeholder:"NAME" help:"The mode that the logs show. A new one adds a normal."`
	AcceptLoss bool     `help:"Write the model even if it loses much of its sensitivity."`
	MustCatch  []string `sep:"none" placeholder:"LOG" help:"A log of a real fault. Nothing is written if a run that the old model flags would pass. Repeatable."`
	JSON       bool     `help:"Print what changed as JSON."`
	JournalFlags
	ScoringFlags
}

// Validate is called by kong, which makes its errors usage errors.
func (cmd *teachCommand) Validate() error {
	if cmd.Output == "" {
		return errors.New("-o needs a file name")
	}
	if len(cmd.Logs) == 0 && cmd.Labels == "" {
		return errors.New("expected a log, or --labels FILE")
	}
	if cmd.Mode == "" {
		return nil
	}
	return checkMode(cmd.Mode)
}

func (cmd *teachCommand) Run(c *console) error {
	inputs := slices.Concat([]string{cmd.Model, cmd.Labels}, cmd.Logs, cmd.MustCatch)
	if err := checkOutputs(inputs, modelKind.at(cmd.Output)); err != nil {
		return err
	}
	old, err := cmd.readModel(cmd.Model)
	if err != nil {
		return err
	}
	var course *labels.Course
	if cmd.Labels != "" {
		options := cmd.options(c, old.Model.Info().NeedsCommands)
		options.Start, options.End = 0, 0 // a label has its own
		if course, err = labels.File(cmd.Labels).Course(options); err != nil {
			return err
		}
	}
	log, err := cmd.lesson(c, old, course)
	if err != nil {
		return err
	}
	stop := c.working("teaching")
	defer stop()
	model, notices, err := old.Model.Teach(log)
	if err != nil {
		return err
	}
	verdict, err := advice.Assess(model, log, func(part ood.Log) (ood.Model, error) {
		model, _, err := old.Model.Teach(part)
		return model, err
	})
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
	if course != nil {
		if _, err := course.Retest(old, taught); err != nil {
			return err
		}
	}
	if err := advice.CheckLosses(old.Model, model); err != nil && !cmd.AcceptLoss {
		return err
	}
	if err := writeModel(c, cmd.Output, taught, cmd.Model, cmd.Output); err != nil {
		return err
	}
	if taught, err = modelfile.Read(cmd.Output); err != nil { // for its hash
		return err
	}
	if err := printResult(c, advice.Lesson{Verdict: verdict, Diff: advice.Compare(old, taught)}, cmd.JSON); err != nil {
		return err
	}
	c.log.Info().Msg("wrote " + cmd.Output)
	return nil
}

// lesson opens the logs. They keep the modes that they recorded, as far as the model has those.
func (cmd *teachCommand) lesson(c *console, old modelfile.File, course *labels.Course) (log ood.Log, err error) {
	modes, info := map[string]string{}, old.Model.Info()
	for _, path := range cmd.Logs {
		modes[path] = cmd.Mode
	}
	cmd.healthy = !cmd.LearnAlarms
	if log = old.Layout.Log(); len(cmd.Logs) > 0 {
		log, _, err = cmd.open(c, cmd.Logs, modes, &old.Layout, info.NeedsCommands)
	}
	if course != nil && err == nil {
		var labelled []ood.Stream
		labelled, err = course.Lesson(old)
		if log.Streams = append(log.Streams, labelled...); log.Streams == nil {
			err = cmp.Or(err, labels.ErrNothingToTeach)
		}
	}
	for k, stream := range log.Streams {
		log.Streams[k].Read = func(visit func(ood.Sample, bool)) error {
			return stream.Read(func(s ood.Sample, first bool) {
				if cmd.Mode != "" || !slices.Contains(info.Modes, s.Mode) {
					s.Mode = cmd.Mode
				}
				visit(s, first)
			})
		}
	}
	return log, err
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
		if !slices.ContainsFunc(before.Runs, func(run report.Run) bool { return len(run.Events) > 0 }) {
			c.log.Warn().Msgf("%s: the old model does not flag it either, so it guards nothing", path)
		}
		for k, run := range before.Runs {
			if len(run.Events) > 0 && len(after.Runs[k].Events) == 0 {
				missed = append(missed, fmt.Sprintf("%s (%s)", run.Name, run.Events[0].Cause))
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
