// Package logs reads recorded driving as samples, from bags and from CSV files.
// Stream serves a model's layout; Open chooses one for a fit. Its
// errors name the oodctl flag that would help.
package logs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// NoCommands is the Options.Command that leaves a log's commands unread. As
// Options.Readings it leaves the velocities unread.
const NoCommands = "none"

// Options say what to read. Whatever is left empty comes from the model, or is
// the obvious choice.
type Options struct {
	// Readings and Command name topics.
	Readings, Command string
	// Features takes some velocities from other topics: "wz" to "/imu".
	Features map[string]string
	// Axes limits the velocities that a fit takes.
	Axes              []string
	Inhibit, Policies []string
	// Frame replaces the frame that a model expects.
	Frame string
	// NeedCommands makes a log without commands an error.
	NeedCommands bool
	// Timeouts that are not zero replace the model's.
	Timeouts signal.Timeouts
	// Signals and Commands are NAME=TOPIC:PATH, or for a plain CSV file COLUMN or
	// NAME=COLUMN. A signal may be Auto. Under a model they only replace sources.
	Signals, Commands []string
	// MsgPath lists folders that hold message definitions.
	MsgPath []string
	// Fields makes Inspect list every number.
	Fields bool
	// Proposed names the topic that fills Sample.Proposed.
	Proposed string
	// SkipAlarms makes Open leave out the alarms of a journal, and the driving around them.
	SkipAlarms bool
	// Parameters is the path of a CSV file that gives Sample.Parameters for each episode, in Open.
	Parameters string
	// Modes gives Sample.Mode for the logs of some paths, in Open.
	Modes map[string]string

	// Columns maps names of the plain CSV format to those in a file.
	Columns map[string]string
	// TimeUnit, if not zero, is the unit of a CSV file's time column.
	TimeUnit time.Duration
	// Start and End limit each run, in seconds from its first reading. An End of
	// zero is no limit.
	Start, End float64

	// Log hears of the topics that were chosen, and of damage.
	Log zerolog.Logger
	// Progress, if set, hears how much of a log has been read, from 0 to 1.
	// Streams that are read at the same time call it at the same time.
	Progress func(name string, done float64)

	// A fit opens each log again. It is choosing unless it follows a model.
	fitting, choosing bool
	// model is the layout that is followed, if any.
	model signal.Layout
}

// DefaultOptions chooses everything itself, and says nothing.
func DefaultOptions() Options {
	return Options{Log: zerolog.Nop()}
}

func (o *Options) auto() bool { return slices.Contains(o.Signals, Auto) }

// quiet returns the options of a survey, which leaves warnings to the pass that counts.
func (o *Options) quiet() *Options {
	copied := *o
	copied.Log = zerolog.Nop()
	return &copied
}

func (o *Options) validate() error {
	for _, name := range slices.Concat(o.Axes, slices.Sorted(maps.Keys(o.Features))) {
		if !signal.Standard(name).Motion {
			return fmt.Errorf("%q is not a velocity: choose from vx, vy, vz, wx, wy, wz", name)
		}
	}
	for name := range o.Columns {
		if !isPlainColumn(name) && !slices.Contains(o.model.Names(), name) && !strings.HasPrefix(name, signal.CommandPrefix) {
			return fmt.Errorf("--column %s: choose from time, episode, inhibit, a velocity such as vx, or a cmd_ name; "+
				"--signal adds others", name)
		}
	}
	if len(o.Policies) == 1 {
		return errors.New("--policies needs at least two topics, to measure their disagreement")
	}
	if !(o.Start >= 0) || o.End != 0 && !(o.End > o.Start) {
		return fmt.Errorf("--start %g and --end %g leave no time: they count seconds from a run's first reading", o.Start, o.End)
	}
	if min(o.Timeouts.Command, o.Timeouts.Signal, o.Timeouts.Inhibit) < 0 {
		return errors.New("a time-out must be above zero, or 0 or inf for none")
	}
	return o.checkRequests()
}

// namedTopics lists the topics that are named for a role other than readings.
func (o *Options) namedTopics() []string {
	named := slices.Concat(slices.Collect(maps.Values(o.Features)), o.Inhibit, o.Policies)
	if o.Command != "" && o.Command != NoCommands {
		named = append(named, o.Command)
	}
	return named
}

func (o *Options) progress(name string, done float64) {
	if o.Progress != nil {
		o.Progress(name, done)
	}
}
