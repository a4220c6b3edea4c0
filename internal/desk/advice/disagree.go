package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/ood"
)

// suspectFactor is how much more than the typical log's a mean squared score must be for
// a second fit to be worth its time.
const suspectFactor = 1.2

// disagreements names the logs on which a model of the others alarms. A fit takes such
// a log for normal, and is blinded by it.
func (s *survey) disagreements(model dynamics, log ood.Log) ([]string, error) {
	streams, suspects := log.Streams, s.suspects()
	if len(suspects) == 0 {
		return nil, nil
	}
	others := ood.Log{Signals: log.Signals, Controls: log.Controls}
	for k, stream := range streams {
		if !slices.Contains(suspects, k) {
			others.Streams = append(others.Streams, stream)
		}
	}
	options := ood.DefaultDynamicsOptions()
	options.IgnoreVibration = model.Normals[0].Slow.Quieter == 0
	without, _, err := ood.FitDynamics(others, options)
	if err != nil {
		return nil, nil //nolint:nilerr // the others are too little to fit, and so to compare with
	}
	var warnings []string
	for _, k := range suspects {
		log.Streams = streams[k : k+1]
		one, err := log.Select(ood.Names(without.Info().Signals))
		if err != nil {
			return nil, err
		}
		verdicts, err := judge(without, one.Streams, func(reading) {})
		if err != nil {
			return nil, err
		}
		if v := verdicts[0]; v.alarms > 0 {
			warnings = append(warnings, fmt.Sprintf("%s disagrees with the other logs: a model of those alarms on it after %s (%s). "+
				"Leave it out if the robot was not healthy, or give it a --mode of its own", display.Printable(v.name), display.Duration(v.seconds), v.cause))
		}
	}
	return warnings, nil
}

// suspects lists the logs that score well above the one in the middle of their mode's driving.
func (s *survey) suspects() []int {
	mean := func(v verdict) float64 { return v.squares / max(1, v.driving) }
	sorted := slices.SortedFunc(slices.Values(s.verdicts), func(a, b verdict) int { return cmp.Compare(mean(a), mean(b)) })
	var suspects []int
	for k, v := range s.verdicts {
		peers, total := slices.DeleteFunc(slices.Clone(sorted), func(p verdict) bool { return p.mode != v.mode }), 0.0
		for _, peer := range peers {
			total += peer.driving
		}
		middle := 0
		for below := peers[0].driving; below < total/2; below += peers[middle].driving {
			middle++
		}
		if mean(v) > suspectFactor*mean(peers[middle]) {
			suspects = append(suspects, k)
		}
	}
	return suspects
}
