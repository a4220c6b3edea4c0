package main

import (
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/ood"
)

// CSVFlags say how to read a CSV file whose columns, or a bag whose types, are not known.
type CSVFlags struct {
	MsgPath  []string          `group:"Reading logs" sep:":" placeholder:"DIR" help:"Where to find PACKAGE/msg/TYPE.msg for a bag that holds no definitions. Repeatable."`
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
	Policies       []string          `group:"Reading logs" placeholder:"TOPIC" help:"Command topics whose disagreement is a signal."`
	Frame          string            `group:"Reading logs" placeholder:"NAME" help:"Frame that the velocities should be in (default: the model's)."`
	Signal         []string          `group:"Reading logs" sep:"none" placeholder:"NAME=TOPIC:PATH" help:"Watch a field too, as in current=/joint_states:effort[left]; in a CSV file COLUMN or NAME=COLUMN; or auto, for all that suit. Repeatable."`
	Command        []string          `group:"Reading logs" sep:"none" placeholder:"NAME=TOPIC:PATH" help:"The same, for something that is asked of the robot. Repeatable."`
	CmdTimeout     *float64          `group:"Reading logs" placeholder:"SECONDS" help:"Silence after which the command counts as zero; 0 or inf for a base that holds it (default: the model's, or what a fit finds, or 0.5)."`
	FeatureTimeout *float64          `group:"Reading logs" placeholder:"SECONDS" help:"Silence after which a signal's topic is stale (default: the model's, or 0.5)."`
	InhibitTimeout *float64          `group:"Reading logs" placeholder:"SECONDS" help:"Silence after which an inhibit lapses (default: the model's, or 0.5)."`
	Start          float64           `group:"Reading logs" placeholder:"SECONDS" help:"Skip this much of each run."`
	End            float64           `group:"Reading logs" placeholder:"SECONDS" help:"Stop this long after each run's first reading."`
	CSVFlags

	// healthy leaves out the parts of a journal in which the robot may not have been.
	healthy bool
	// parameters is the file of a simulator's true parameters, or "".
	parameters string
}

// JournalFlags are the flags of the commands that learn what is healthy.
type JournalFlags struct {
	LearnAlarms bool `help:"Learn a journal's alarms as healthy driving too. By default they are left out."`
}

// Whether a log without commands will do.
const (
	commandsOptional = false
	commandsNeeded   = true
)

// open prepares logs for a fit that streams them, under a model's layout or, for
// nil, one that it chooses. Modes gives the mode of some of the paths.
func (f *LogFlags) open(c *console, paths []string, modes map[string]string, model *signal.Layout, needCommands bool) (ood.Log, signal.Layout, error) {
	o := f.options(c, needCommands)
	o.Modes, o.SkipAlarms, o.Parameters = modes, f.healthy, f.parameters
	return logs.Open(paths, model, o)
}

func (f *LogFlags) options(c *console, needCommands bool) logs.Options {
	timeout := func(seconds *float64) time.Duration {
		switch {
		case seconds == nil:
			return 0
		case *seconds >= 0:
			return signal.Timeout(*seconds)
		}
		return -1 // for logs to refuse
	}
	o := f.CSVFlags.options(c)
	o.Readings, o.Command, o.Features, o.Axes = f.Odom, f.Cmd, f.Feature, f.Axes
	o.Inhibit, o.Policies, o.Frame = f.Inhibit, f.Policies, f.Frame
	o.Start, o.End, o.NeedCommands = f.Start, f.End, needCommands
	o.Signals, o.Commands = f.Signal, f.Command
	o.Timeouts = signal.Timeouts{Command: timeout(f.CmdTimeout), Signal: timeout(f.FeatureTimeout),
		Inhibit: timeout(f.InhibitTimeout)}
	return o
}

func (f *CSVFlags) options(c *console) logs.Options {
	o := logs.DefaultOptions()
	o.Log, o.Columns, o.MsgPath = c.log, f.Column, f.MsgPath
	o.TimeUnit = map[string]time.Duration{"s": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond}[f.TimeUnit]
	if c.onTerminal() {
		bars := readingProgress(c.err, progressDelay)
		o.Progress = func(name string, done float64) {
			if !c.reportReading(name, done) {
				bars(name, done)
			}
		}
	}
	return o
}
