// Package logs reads recorded driving as samples, from bags and from CSV files.
// Stream serves a model's layout; Load chooses one for a fit. Its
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

	"github.com/ood-monitor/ood_monitor/internal/signal"
)

// NoCommands is the Options.Command that leaves a log's commands unread.
const NoCommands = "none"

// Options say what to read. Whatever is left empty comes from the model, or is
// the obvious choice.
type Options struct {
	// Readings and Command name topics.
	Readings, Command string
	// Features takes some velocities from other topics: "wz" to "/imu".
	Features map[string]string
	// Axes limits the velocities that Load takes.
	Axes              []string
	Inhibit, Policies []string
	// Frame replaces the frame that a model expects.
	Frame string
	// NeedCommands makes a log without commands an error.
	NeedCommands bool
	Align        signal.Options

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
	Progress func(name string, done float64)
}

// DefaultOptions chooses everything itself, and says nothing.
func DefaultOptions() Options {
	return Options{Align: signal.DefaultOptions(), Log: zerolog.Nop()}
}

func (o *Options) validate() error {
	for _, axis := range slices.Concat(o.Axes, slices.Sorted(maps.Keys(o.Features))) {
		if signal.Axis(axis) < 0 {
			return fmt.Errorf("%q is not a velocity: choose from %s", axis, strings.Join(signal.Axes(), ", "))
		}
	}
	for name := range o.Columns {
		if !slices.Contains(plainColumns(), name) {
			return fmt.Errorf("--column %s: choose from %s", name, strings.Join(plainColumns(), ", "))
		}
	}
	if len(o.Policies) == 1 {
		return errors.New("--policies needs at least two topics, to measure their disagreement")
	}
	if !(o.Start >= 0) || o.End != 0 && !(o.End > o.Start) {
		return fmt.Errorf("--start %g and --end %g leave no time: they count seconds from a run's first reading", o.Start, o.End)
	}
	return nil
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
