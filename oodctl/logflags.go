package main

import (
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/ood-monitor/ood_monitor/internal/logs"
	"github.com/ood-monitor/ood_monitor/internal/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// CSVFlags say how to read a CSV file whose columns are not known.
type CSVFlags struct {
	Column   map[string]string `group:"Reading logs" mapsep:"none" placeholder:"NAME=COLUMN" help:"Take time, vx, cmd_vx, episode and so on from a CSV column of another name. Repeatable."`
	TimeUnit string            `group:"Reading logs" enum:"auto,s,ms,us,ns" default:"auto" help:"Unit of a CSV file's time column: ${enum}."`
}

// LogFlags are the flags of every command that takes logs.
type LogFlags struct {
	Odom           string            `group:"Reading logs" placeholder:"TOPIC" help:"Topic of the measured velocities (default: the model's, or the obvious one)."`
	Cmd            string            `group:"Reading logs" placeholder:"TOPIC" help:"Topic of the commands that the base really gets, or none."`
	Feature        map[string]string `group:"Reading logs" mapsep:"," placeholder:"AXIS=TOPIC" help:"Take one velocity from another topic, as in wz=/imu. Repeatable."`
	Axes           []string          `group:"Reading logs" placeholder:"AXIS" help:"Velocities to fit on, of vx vy vz wx wy wz (default: all)."`
	Inhibit        []string          `group:"Reading logs" placeholder:"TOPIC" help:"Bool topics, such as an e-stop, that mask the readings while true."`
	Policies       []string          `group:"Reading logs" placeholder:"TOPIC" help:"Command topics whose disagreement is a feature."`
	Frame          string            `group:"Reading logs" placeholder:"NAME" help:"Frame that the velocities should be in (default: the model's)."`
	CmdTimeout     float64           `group:"Reading logs" default:"0.5" help:"Seconds of silence after which the command counts as zero."`
	FeatureTimeout float64           `group:"Reading logs" default:"0.5" help:"Seconds of silence after which a feature's topic is stale."`
	InhibitTimeout float64           `group:"Reading logs" default:"0.5" help:"Seconds of silence after which an inhibit lapses."`
	Start          float64           `group:"Reading logs" placeholder:"SECONDS" help:"Skip this much of each run."`
	End            float64           `group:"Reading logs" placeholder:"SECONDS" help:"Stop this long after each run's first reading."`
	CSVFlags
}

// Whether a log without commands will do.
const (
	commandsOptional = false
	commandsNeeded   = true
)

// load reads logs for a fit, and returns the layout that it chose.
func (f *LogFlags) load(c *console, paths []string, needCommands bool) (ood.Log, signal.Layout, error) {
	return logs.Load(paths, f.options(c, needCommands))
}

// stream visits the readings of logs with the features of a model.
func (f *LogFlags) stream(c *console, paths []string, model signal.Layout, needCommands bool, visit func(*logs.Reading) error) error {
	return logs.Stream(paths, model, f.options(c, needCommands), visit)
}

func (f *LogFlags) options(c *console, needCommands bool) logs.Options {
	// A year stands for "never", and keeps "inf" within a Duration.
	timeout := func(seconds float64) time.Duration {
		return time.Duration(min(seconds, 365*24*3600) * float64(time.Second))
	}
	o := f.CSVFlags.options(c)
	o.Readings, o.Command, o.Features, o.Axes = f.Odom, f.Cmd, f.Feature, f.Axes
	o.Inhibit, o.Policies, o.Frame = f.Inhibit, f.Policies, f.Frame
	o.Start, o.End, o.NeedCommands = f.Start, f.End, needCommands
	o.Align.CommandTimeout = timeout(f.CmdTimeout)
	o.Align.FeatureTimeout = timeout(f.FeatureTimeout)
	o.Align.InhibitTimeout = timeout(f.InhibitTimeout)
	return o
}

func (f *CSVFlags) options(c *console) logs.Options {
	o := logs.DefaultOptions()
	o.Log, o.Columns = c.log, f.Column
	o.TimeUnit = map[string]time.Duration{"s": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond}[f.TimeUnit]
	if file, ok := c.err.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		o.Progress = readingProgress(file, progressDelay)
	}
	return o
}

// progressDelay keeps a bar from flashing up for a log that is read at once.
const progressDelay = 300 * time.Millisecond

// readingProgress draws a bar for each log that takes longer than delay.
func readingProgress(terminal io.Writer, delay time.Duration) func(name string, done float64) {
	const steps = 1000
	var bar *progressbar.ProgressBar
	began := time.Now()
	return func(name string, done float64) {
		if bar == nil && done < 1 && time.Since(began) >= delay {
			bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(terminal),
				progressbar.OptionSetDescription(filepath.Base(name)),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		if bar != nil {
			_ = bar.Set(int(done * steps)) // a bar that cannot be drawn is no reason to stop
		}
		if done >= 1 {
			bar, began = nil, time.Now()
		}
	}
}
