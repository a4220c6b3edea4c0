package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/ood"
)

// suspectFactor is how much more than the typical log's a mean squared score must be for a log to stand out.
const suspectFactor = 1.2

// Learner makes a model of a log, in the way that the model in question was made.
type Learner func(ood.Log) (ood.Model, error)

// judgeUnseen is a two-fold cross-validation. It judges the earlier runs of each mode with a model that was
// learnt from the later ones, and the reverse. A mode with one run is always learnt, and never judged.
// It returns the verdicts on each half, by log.
func (s *survey) judgeUnseen(log ood.Log, learn Learner) (halves [][]verdict, err error) {
	total, seen := map[string]int{}, map[string]int{}
	for _, v := range s.verdicts {
		for _, mode := range v.runs {
			total[mode]++
		}
	}
	folds := make([][]int, len(s.verdicts)) // by log and run: 1 or 2, or 0 for a run that is never judged
	for k, v := range s.verdicts {
		for _, mode := range v.runs {
			folds[k] = append(folds[k], min(total[mode]-1, 1)*(1+2*seen[mode]/total[mode]))
			seen[mode]++
		}
	}
	for fold := 1; fold <= 2 && slices.Contains(slices.Concat(folds...), fold); fold++ {
		model, err := learn(someRuns(log, func(k, run int) bool { return folds[k][run] != fold }))
		if err != nil {
			continue // that half is too little to learn from
		}
		unseen := someRuns(log, func(k, run int) bool { return folds[k][run] == fold })
		if unseen, err = unseen.Select(ood.Names(model.Info().Signals)); err != nil {
			return nil, err
		}
		verdicts, err := judge(model, unseen.Streams, func(reading) {})
		if err != nil {
			return nil, err
		}
		halves = append(halves, verdicts)
	}
	return halves, nil
}

// someRuns returns a log with as many streams, of which only the wanted runs are read.
func someRuns(log ood.Log, wanted func(stream, run int) bool) ood.Log {
	some := log
	some.Streams = nil
	for k, stream := range log.Streams {
		some.Streams = append(some.Streams, ood.Stream{Name: stream.Name, Read: func(visit func(ood.Sample, bool)) error {
			run := -1
			return stream.Read(func(s ood.Sample, first bool) {
				if first {
					run++
				}
				if wanted(k, run) {
					visit(s, first)
				}
			})
		}})
	}
	return some
}

// disagreements names the logs that stand out, and on which a model of others alarms. A fit takes such
// a log for normal, and is blinded by it.
func (s *survey) disagreements(halves [][]verdict) (warnings []string) {
	for _, k := range s.suspects() {
		if half := slices.IndexFunc(halves, func(h []verdict) bool { return h[k].alarms > 0 }); half >= 0 {
			v := halves[half][k]
			warnings = append(warnings, fmt.Sprintf("%s disagrees with the other logs: a model of those alarms on it "+
				"after %s (%s). Leave it out if the robot was not healthy, or give it a --mode of its own",
				display.Printable(v.name), display.Duration(v.seconds), v.cause))
		}
	}
	return warnings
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
