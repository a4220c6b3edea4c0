package main

import (
	"errors"
	"io"

	"github.com/ood-monitor/ood_monitor/internal/desk/scratch"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/internal/desk/report"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

type scoreCommand struct {
	Logs        []string `arg:"" name:"log" help:"Bags or CSV files."`
	Model       string   `required:"" placeholder:"FILE" help:"Model written by oodctl fit."`
	Output      string   `short:"o" placeholder:"FILE" help:"Write each reading's score to a CSV file."`
	Report      string   `placeholder:"FILE" help:"Write an HTML page with charts."`
	JSON        bool     `help:"Print the summary as JSON."`
	FailOnAlarm bool     `help:"Exit with status 3 if a run alarms, and 1 if the monitor was blind in one."`
	ScoringFlags
}

// ScoringFlags are the flags of the commands that replay logs through a monitor.
type ScoringFlags struct {
	Timeout       float64 `group:"Input faults, as the node's parameters" default:"0.5" help:"Seconds without a reading after which the input is stale."`
	HealthyWindow float64 `group:"Input faults, as the node's parameters" default:"1" help:"Seconds of good readings after which a fault clears; at least the time-out."`
	RateTolerance float64 `group:"Input faults, as the node's parameters" default:"1.5" help:"Factor by which the rate may differ from the model's; 0 for any."`

	SevereScore     float64   `group:"Stopping and looking ahead, as the node's parameters" placeholder:"SCORE" help:"Score that, sustained, stops the robot (default: none)."`
	EnvelopeMin     []float64 `group:"Stopping and looking ahead, as the node's parameters" placeholder:"VALUE" help:"Lowest safe value of each of the model's signals, as in --envelope-min=-0.5,-inf."`
	EnvelopeMax     []float64 `group:"Stopping and looking ahead, as the node's parameters" placeholder:"VALUE" help:"Highest safe value of each."`
	EnvelopeHorizon float64   `group:"Stopping and looking ahead, as the node's parameters" default:"1" help:"Seconds to look ahead."`
	Proposed        string    `group:"Stopping and looking ahead, as the node's parameters" placeholder:"TOPIC" help:"Topic of the policy's commands, to look ahead with (default: those that the base got)."`
	LogFlags
}

func (f *ScoringFlags) monitorOptions() ood.Options {
	return ood.Options{
		Timeout: f.Timeout, HealthyWindow: f.HealthyWindow, RateTolerance: f.RateTolerance, SevereScore: f.SevereScore,
		EnvelopeMin: f.EnvelopeMin, EnvelopeMax: f.EnvelopeMax, EnvelopeHorizon: f.EnvelopeHorizon,
	}
}

// readModel loads a model, and checks the flags against it.
func (f *ScoringFlags) readModel(path string) (modelfile.File, error) {
	file, err := modelfile.Read(path)
	if err != nil {
		return file, err
	}
	_, err = ood.NewMonitor(file.Model, f.monitorOptions())
	return file, cli.Usage(err)
}

// replay streams logs through a monitor of the model, into the sinks.
func (f *ScoringFlags) replay(c *console, paths []string, file modelfile.File, sinks ...replay.Sink) error {
	options := f.options(c, file.Model.Info().NeedsCommands)
	options.Proposed = f.Proposed
	return replay.New(file.Model, f.monitorOptions(), sinks...).Logs(paths, file.Layout, options)
}

func (cmd *scoreCommand) Run(c *console) error {
	inputs := append([]string{cmd.Model}, cmd.Logs...)
	if err := checkOutputs(inputs, scoresKind.at(cmd.Output), scoreReportKind.at(cmd.Report)); err != nil {
		return err
	}
	file, err := cmd.readModel(cmd.Model)
	if err != nil {
		return err
	}
	summary := report.NewSummary(file.Model.Info())
	// Both files are opened before the logs are read, so that a bad path fails at once.
	err = writeOutput(scoreReportKind.at(cmd.Report), func(html io.Writer) error {
		if html == nil {
			return cmd.score(c, file, summary)
		}
		folder, err := scratch.Folder()
		if err != nil {
			return err
		}
		defer scratch.Remove(folder)
		recorder, err := report.NewRecorder(file.Model, cmd.monitorOptions(), folder)
		if err != nil {
			return err
		}
		if err := cmd.score(c, file, summary, recorder); err != nil {
			return err
		}
		return recorder.WriteHTML(html, summary, cmd.Model)
	})
	if err != nil {
		return err
	}
	if err := printResult(c, summary, cmd.JSON); err != nil {
		return err
	}
	return cmd.exit(summary)
}

// score replays the logs into the sinks, and into the CSV file if there is one.
func (cmd *scoreCommand) score(c *console, file modelfile.File, sinks ...replay.Sink) error {
	return writeOutput(scoresKind.at(cmd.Output), func(w io.Writer) error {
		if w == nil {
			return cmd.replay(c, cmd.Logs, file, sinks...)
		}
		rows := report.NewCSV(w, file.Model.Info())
		if err := cmd.replay(c, cmd.Logs, file, append(sinks, rows)...); err != nil {
			return err
		}
		return rows.Flush()
	})
}

// exit keeps a pipeline from passing on a log in which no alarm was possible.
func (cmd *scoreCommand) exit(summary *report.Summary) error {
	switch {
	case !cmd.FailOnAlarm:
		return nil
	case summary.Alarms > 0:
		return errAlarm
	case summary.Blindness() != "":
		return errors.New("the lack of an alarm says nothing, since " + summary.Blindness())
	}
	return nil
}
