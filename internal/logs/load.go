package logs

import (
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Load reads logs into memory for a fit, and returns the layout that it chose
// from the first. A value that is not finite is an error that names its place.
// Readings at which a feature's topic was silent are left out.
func Load(paths []string, o Options) (ood.Log, signal.Layout, error) {
	var loaded ood.Log
	var chosen *signal.Layout
	err := eachLog(paths, &o, func(log logFile) error {
		layout, err := log.layout(chosen)
		if err != nil {
			return err
		}
		if chosen == nil {
			chosen, loaded.Features = &layout, layout.Names()
		}
		return loadTraining(log, layout, &o, &loaded, chosen)
	})
	if err != nil {
		return ood.Log{}, signal.Layout{}, err
	}
	return loaded, *chosen, nil
}

// loadTraining appends one log's runs, and notes the first frame in chosen.
func loadTraining(log logFile, layout signal.Layout, o *Options, loaded *ood.Log, chosen *signal.Layout) error {
	var stale int
	var silent, badCommand string
	var first bool
	err := streamLog(log, layout, o, func(r *Reading) error {
		first = first || r.First
		if r.Stale != "" {
			stale, silent = stale+1, r.Stale
			return nil
		}
		if i := slices.IndexFunc(r.Values, notFinite); i >= 0 && !r.Inhibited {
			return fmt.Errorf("%s: %s is not finite (%g); mend it, or leave it out with --start, --end or --axes",
				r.Where(), loaded.Features[i], r.Values[i])
		}
		if i := slices.IndexFunc(r.Command, notFinite); i >= 0 && badCommand == "" {
			badCommand = fmt.Sprintf("%s: the command in force for %s is not finite (%g); --axes can leave that axis out",
				r.Where(), loaded.Features[i], r.Command[i])
		}
		if chosen.Frame == "" && layout.Readings.Type != "" {
			chosen.Frame = r.Frame
		}
		r.First, first = first, false
		appendReading(loaded, r)
		return nil
	})
	if stale > 0 {
		o.Log.Warn().Msgf("%s: left out %d readings at which %s was silent (see --feature-timeout)", log.name(), stale, silent)
	}
	if badCommand != "" {
		o.Log.Warn().Msg(badCommand)
	}
	return err
}

func appendReading(log *ood.Log, r *Reading) {
	if r.First {
		log.Runs = append(log.Runs, ood.Run{Name: r.Run})
	}
	s := r.Sample
	s.Values, s.Command, s.Proposed = slices.Clone(s.Values), slices.Clone(s.Command), slices.Clone(s.Proposed)
	run := &log.Runs[len(log.Runs)-1]
	run.Samples = append(run.Samples, s)
}

func notFinite(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) }
