package main

import (
	"errors"
	"io"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/desk/fleet"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

type fleetCommand struct {
	Folder string `arg:"" name:"dir" help:"A folder for each robot, with its logs inside: DIR/ROBOT/LOG."`
	Model  string `required:"" placeholder:"FILE" help:"Model written by oodctl fit."`
	Report string `placeholder:"FILE" help:"Write an HTML page with the trends."`
	JSON   bool   `help:"Print the result as JSON."`

	Canary []string `group:"Staged rollout" placeholder:"ROBOT" help:"Robots that run a new policy, to be judged against the others. Repeatable."`
	Since  string   `group:"Staged rollout" placeholder:"WHEN" help:"Date, time or name of the log from which they do (default: all logs count)."`
	Margin float64  `group:"Staged rollout" default:"0.1" help:"Extra alarms in an hour of driving that the new policy may cost."`
	ScoringFlags
}

// Validate is called by kong, which makes its errors usage errors.
func (cmd *fleetCommand) Validate() error {
	if cmd.Since != "" && len(cmd.Canary) == 0 {
		return errors.New("--since needs a --canary")
	}
	return nil
}

func (cmd *fleetCommand) Run(c *console) error {
	robots, err := fleet.Find(cmd.Folder)
	if err != nil {
		return err
	}
	plan := fleet.Plan{Canaries: cmd.Canary, Since: cmd.Since, Margin: cmd.Margin}
	if err := plan.Check(robots); err != nil {
		return cli.Usage(err)
	}
	inputs := []string{cmd.Model}
	for _, robot := range robots {
		for _, log := range robot.Logs {
			inputs = append(inputs, log.Path)
		}
	}
	if err := checkOutputs(inputs, fleetReportKind.at(cmd.Report)); err != nil {
		return err
	}
	file, err := cmd.readModel(cmd.Model)
	if err != nil {
		return err
	}
	var result fleet.Result
	// The page is opened before the logs are read, so that a bad path fails at once.
	err = writeOutput(fleetReportKind.at(cmd.Report), func(html io.Writer) (err error) {
		cmd.read(c, file, robots)
		if result, err = fleet.Rank(file.Model.Info(), robots); err != nil {
			return err
		}
		if len(plan.Canaries) > 0 {
			if err := plan.CheckDates(robots); err != nil {
				return err
			}
			result.Rollout = plan.Judge(robots)
		}
		if html == nil {
			return nil
		}
		return result.WriteHTML(html, cmd.Model)
	})
	if err != nil {
		return err
	}
	return printResult(c, result, cmd.JSON)
}

// read scores every log, under one progress bar and with only the warnings of each.
func (cmd *fleetCommand) read(c *console, file modelfile.File, robots []fleet.Robot) {
	quiet := &console{out: c.out, err: io.Discard, log: c.log.Level(zerolog.WarnLevel)}
	progress := cmd.CSVFlags.options(c).Progress
	for i := range robots {
		robots[i].Read(file.Model.Info(), func(path string, sink replay.Sink) error {
			return cmd.replay(quiet, []string{path}, file, sink)
		})
		if progress != nil {
			progress(cmd.Folder, float64(i+1)/float64(len(robots)))
		}
	}
}
