package logs

import (
	"errors"
	"fmt"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Reading is one sample of a log, and where it stands. Its Time is the time
// column of a plain CSV file, and otherwise counts from the log's first reading.
type Reading struct {
	signal.Reading
	// Path is the log's. Run is that, followed by "#" and the episode if it has episodes.
	Path, Run string
	// First marks the start of a run.
	First bool
	// Malformed says that a message since the last reading could not be decoded.
	Malformed bool
	// State is the live monitor's in a journal, or "" where that was normal or is not known.
	State string

	logged time.Duration // on the recorder's clock
	line   int           // in a plain CSV file
}

// errEnough ends a pass over a log that needed only its start.
var errEnough = errors.New("enough was read")

func unlessEnough(err error) error {
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// Wall is when the reading was logged. It is zero where the log's times are no dates, which
// lie 30 years or more after 1970.
func (r *Reading) Wall() time.Time {
	if r.logged < 30*365*24*time.Hour {
		return time.Time{}
	}
	return time.Unix(0, int64(r.logged))
}

// Where names the reading's file and its line or time, for a message.
func (r *Reading) Where() string {
	if r.line > 0 {
		return fmt.Sprintf("%s, line %d", r.Path, r.line)
	}
	return fmt.Sprintf("%s, at %.3f s", r.Path, r.Time)
}

// Step passes the reading and its faults to a monitor, as the live node would.
func (r *Reading) Step(monitor *ood.Monitor, status *ood.Status) {
	if r.Malformed {
		monitor.Fault(ood.FaultMalformed)
	}
	r.Reading.Step(monitor, status)
}

// Stream visits the readings of some logs, run by run, with the signals of a
// model's layout. A Reading and its slices are valid during its visit only.
// Values that are not finite are passed on as they are.
func Stream(paths []string, model signal.Layout, o Options, visit func(*Reading) error) error {
	return eachLog(paths, &model, &o, func(log logFile) error {
		layout, err := choose(log, &model, &o)
		if err != nil {
			return err
		}
		return streamLog(log, layout, &o, visit)
	})
}

// streamLog visits those readings of one log that lie in the time range.
func streamLog(log logFile, layout signal.Layout, o *Options, visit func(*Reading) error) error {
	var origin float64
	var visited, first, warned bool
	err := log.stream(layout, func(r *Reading) error {
		if r.First {
			origin, first = r.Time, true
		}
		if at := r.Time - origin; o.Start > 0 && at < o.Start || o.End > 0 && at > o.End {
			return nil
		}
		if r.WrongFrame && !warned {
			o.Log.Warn().Msgf("%s: the velocities are in frame %q, not %q; if that is the same frame, pass --frame %s",
				r.Where(), r.Frame, layout.Frame, r.Frame)
			warned = true
		}
		r.First, first, visited = first, false, true
		return visit(r)
	})
	switch {
	case err != nil || visited:
		return err
	case first:
		return fmt.Errorf("%s has no readings between --start and --end", log.name())
	}
	return fmt.Errorf("%s has no readings", log.name())
}
