package advice

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// leadSeconds of untouched readings come before an onset, where the run has them.
	leadSeconds = 3.0
	// A loss of all gains is tried at up to gainTrials onsets, in whole percent up to
	// largestLoss, and gainShare of them must be flagged.
	gainTrials, largestLoss, gainShare = 30, 95, 0.9
	// A loss of one signal is tried at up to signalTrials onsets, signalSpacing seconds or
	// more apart, and signalShare of them must be flagged within signalSeconds.
	signalTrials, signalSpacing, signalShare, signalSeconds = 10, 5.0, 0.8, 30.0
	// A signal is blind if it can lose this much unseen.
	blindLoss = 0.5
)

// Sensitivity is the smallest loss of gain that a model catches in 9 trials of
// 10, on its own training log with all commanded readings scaled down from some onset.
type Sensitivity struct {
	// Loss is a share of the gain: 0.1 is a robot that moves 10% too slowly.
	Loss float64 `json:"loss"`
	// Within is the seconds from the onset that the flag may take.
	Within float64 `json:"within_seconds"`
}

// Signal is what a model can see of one signal.
type Signal struct {
	Name string `json:"name"`
	// Detects is the smallest loss of this signal alone, as a share of it, that is caught
	// within signalSeconds in 4 trials of 5. It is nil where none is.
	Detects *float64 `json:"detects"`
	// Blind says that the signal could halve unseen, and Why says why.
	Blind bool   `json:"blind"`
	Why   string `json:"why,omitempty"`
	// Offset is the least lasting offset that raises the flag, where any does.
	Offset *float64 `json:"offset,omitempty"`
}

// clip is a piece of a log in which the loss begins at onset.
type clip struct {
	readings []reading
	onset    int
}

// spread chooses some clips evenly, less those that the model flags as they are.
func spread(model dynamics, clips []clip, most int) []clip {
	chosen := make([]clip, min(most, len(clips)))
	for n := range chosen {
		chosen[n] = clips[n*len(clips)/len(chosen)]
	}
	return slices.DeleteFunc(chosen, func(c clip) bool {
		return caught(model, []clip{c}, 0, 1, func(int) bool { return false })
	})
}

// smallestLoss measures the Sensitivity within 5 s or, if nothing is caught so
// soon, within 30 s. It returns nil if nothing is caught at all.
func (s *survey) smallestLoss(model dynamics) *Sensitivity {
	commanded := func(i int) bool { return model.Normals[0].Signals[i].Commanded() }
	for _, within := range []float64{5, 30} {
		clips := spread(model, s.unbroken(int(leadSeconds*model.Rate), int(within*model.Rate)), gainTrials)
		percent := 1 + sort.Search(largestLoss, func(k int) bool { return caught(model, clips, float64(k+1)/100, gainShare, commanded) })
		if percent <= largestLoss {
			return &Sensitivity{Loss: float64(percent) / 100, Within: within}
		}
	}
	return nil
}

// unbroken finds onsets that are followed by length readings under a command.
func (s *survey) unbroken(lead, length int) []clip {
	var clips []clip
	for _, stretch := range s.stretches {
		start, driving := 0, 0
		for k, r := range stretch {
			if r.first {
				start, driving = k, 0
			}
			if driving++; !s.exercise.manoeuvres(r) {
				driving = 0
			}
			if driving > length {
				from := max(start, k-length-lead)
				clips, driving = append(clips, clip{stretch[from : k+1], k - length - from}), length/2
			}
		}
	}
	return clips
}

// signals tries each signal alone, in the half of the driving where it reads most.
func (s *survey) signals(model dynamics) []Signal {
	lead, length, spacing := int(leadSeconds*model.Rate), int(signalSeconds*model.Rate), max(1, int(signalSpacing*model.Rate))
	var clips []clip
	for _, stretch := range s.stretches {
		for from := 0; from == 0 || from+lead+length <= len(stretch); from += spacing {
			clips = append(clips, clip{stretch[from:min(len(stretch), from+lead+length)], min(lead, len(stretch)/4)})
		}
	}
	offsets := leastOffsets(model)
	losses := []float64{0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, blindLoss, 0.7, 0.9}
	signals := make([]Signal, len(model.Signals))
	for i, name := range ood.Names(model.Signals) {
		size := func(c clip) (sum float64) {
			for _, r := range c.readings[c.onset:] {
				if r.driving {
					sum += math.Abs(r.Values[i])
				}
			}
			return sum
		}
		slices.SortStableFunc(clips, func(a, b clip) int { return cmp.Compare(size(b), size(a)) })
		busy, signal := spread(model, clips[:(len(clips)+1)/2], signalTrials), &signals[i]
		k := sort.Search(len(losses), func(k int) bool {
			if !model.isTried() { // a loss of this share of its usual size makes the least offset
				return losses[k]*math.Sqrt(s.sizes[i]/s.driving) >= offsets[i]
			}
			return caught(model, busy, losses[k], signalShare, func(j int) bool { return j == i })
		})
		if signal.Name = name; k < len(losses) && !math.IsInf(offsets[i], 1) && !model.Normals[0].Signals[i].Echo {
			signal.Detects = &losses[k]
		}
		if !math.IsInf(offsets[i], 1) {
			signal.Offset = &offsets[i]
		}
		if signal.Blind = signal.Detects == nil || *signal.Detects > blindLoss; signal.Blind {
			signal.Why = whyBlind(model, i, offsets[i])
		}
	}
	return signals
}

// leastOffsets returns for each signal the least lasting offset that is flagged in every normal.
func leastOffsets(model dynamics) []float64 {
	least := make([]float64, len(model.Signals))
	for _, offsets := range model.sealed.Offsets() {
		for i, offset := range offsets {
			least[i] = max(least[i], offset)
		}
	}
	return least
}

func whyBlind(model dynamics, i int, offset float64) string {
	switch signal := &model.Normals[0].Signals[i]; {
	case signal.Echo:
		return "it only echoes its command"
	case signal.Supply:
		return "it is a supply's voltage, which only explains the other signals"
	case signal.Constant:
		return "it never varied, and is watched only for leaving that value"
	case math.IsInf(offset, 1):
		return "with no commands, nothing says what it should read"
	case offset > signal.Scale:
		return "it shows little but noise and bias"
	case offset > blindLoss*signal.Scale/2:
		return fmt.Sprintf("too little of it can be predicted: it takes an offset of %.0f%% of a large reading",
			100*offset/signal.Scale)
	}
	return "it is seldom far from zero in these logs"
}

// caught reports whether so large a share of the clips are flagged when the chosen signals lose some of their size.
func caught(model dynamics, clips []clip, loss, share float64, chosen func(signal int) bool) bool {
	var misses int
	for _, c := range clips {
		if math.IsInf(replay.FirstEvent(model.sealed, c.weakened(model, loss, chosen)), 1) {
			misses++
		}
		if float64(len(clips)-misses) < share*float64(len(clips)) {
			return false
		}
	}
	return len(clips) > 0
}

// weakened yields the clip's samples, in which the chosen signals have lost a share of their prediction from the
// onset. Their noise stays, or a sensor that shows nothing would seem watched.
func (c clip) weakened(model dynamics, loss float64, chosen func(signal int) bool) iter.Seq[ood.Sample] {
	return func(yield func(ood.Sample) bool) {
		var values []float64
		for k, r := range c.readings {
			values = append(values[:0], r.Values...)
			for i := range values {
				if k >= c.onset && chosen(i) {
					values[i] -= loss * (r.predictions[i] - model.centre(i))
				}
			}
			r.Values = values
			if !yield(r.Sample) {
				return
			}
		}
	}
}
