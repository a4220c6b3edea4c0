package advice

import (
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// Trials run on at most maxStretches, spread evenly, of about stretchSeconds each.
	maxStretches    = 16
	stretchSeconds  = 60
	stretchReadings = 4000
	// Trials take a time that grows with the square of the signals, so a model with more gets none.
	mostTried = 16
	// largestScore keeps a glitch from standing for a whole log.
	largestScore = 10
)

// dynamics is a model, and the numbers inside it.
type dynamics struct {
	sealed ood.Model
	*fitted.Model[ood.Signal]
}

// centre is the value from which a signal's size counts.
func (m dynamics) centre(signal int) float64 {
	if m.Signals[signal].Kind == ood.KindPosition {
		return m.Normals[0].Signals[signal].Offset
	}
	return 0
}

// reading is a sample, and whether it was evidence.
type reading struct {
	ood.Sample
	driving, first bool
	predictions    []float64
}

// verdict is a replay.Sink for what a model makes of one log.
type verdict struct {
	name, mode string
	// driving counts readings, and squares sums their squared scores.
	driving, squares float64
	alarms, cautions int
	// cautious counts the readings under a caution.
	cautious float64
	// runs holds the mode of each run.
	runs []string
	// cause is that of the first alarm, which came so many seconds into its run.
	cause   ood.Cause
	seconds float64
	// Of all readings, faults are those under an input fault or flagged as blind. The last had faultCause.
	readings, faults int
	faultCause       string

	first bool
	event ood.State
	visit func(reading)
}

// judge replays each log as `oodctl score` would, but that it counts every alarm.
func judge(model ood.Model, streams []ood.Stream, visit func(reading)) ([]verdict, error) {
	options := ood.DefaultOptions()
	options.Rearm = true
	verdicts := make([]verdict, len(streams))
	for k, stream := range streams {
		verdicts[k] = verdict{name: stream.Name, visit: visit}
		if err := replay.New(model, options, &verdicts[k]).Streams(stream); err != nil {
			return nil, err
		}
	}
	return verdicts, nil
}

func (v *verdict) StartRun(replay.Origin) { v.first = true }

func (v *verdict) Add(s *ood.Sample, status *ood.Status) {
	v.readings++
	if status.Driving {
		v.driving, v.squares = v.driving+1, v.squares+math.Pow(min(status.Score, largestScore), 2)
	}
	if status.Fault != ood.FaultNone || status.FlaggedBlind() {
		v.faults, v.faultCause = v.faults+1, status.Cause.Text
	}
	if status.Alarm && v.alarms == 0 {
		v.cause, v.seconds = status.Cause, status.Elapsed
	}
	if status.Alarm {
		v.alarms++
	}
	if status.State == ood.StateCaution {
		v.cautious++
	}
	if status.Event.Kind == ood.StateCaution && v.event != ood.StateCaution {
		v.cautions++
	}
	if v.event = status.Event.Kind; v.first {
		v.runs = append(v.runs, s.Mode)
	}
	v.visit(reading{*s, status.Driving, v.first, status.Predictions})
	v.mode, v.first = s.Mode, false
}

// survey is one pass of a model over its own logs.
type survey struct {
	verdicts  []verdict
	exercise  exercise
	stretches [][]reading
	// sizes sums each signal's squared predictions, over so many readings of driving.
	sizes   []float64
	driving float64
}

func (m dynamics) isTried() bool { return len(m.Signals) <= mostTried }

func newSurvey(model dynamics, log ood.Log) (s *survey, err error) {
	s = &survey{exercise: newExercise(model), sizes: make([]float64, len(model.Signals))}
	length := min(stretchReadings, int(stretchSeconds*model.Rate))
	var open []reading
	index, stride, seen, driven := 0, 1, 0, false
	file := func() {
		if driven && len(open) > 0 {
			s.stretches = append(s.stretches, open)
		}
		if driven {
			index++
		}
		if len(s.stretches) > maxStretches {
			for k := range (len(s.stretches) + 1) / 2 {
				s.stretches[k] = s.stretches[2*k]
			}
			s.stretches, stride = s.stretches[:(len(s.stretches)+1)/2], 2*stride
		}
		open, seen, driven = nil, 0, false
	}
	s.verdicts, err = judge(model.sealed, log.Streams, func(r reading) {
		s.exercise.add(r)
		seen, driven = seen+1, driven || r.driving
		for i := 0; i < len(s.sizes) && r.driving; i++ {
			s.sizes[i] += math.Pow(r.predictions[i]-model.centre(i), 2)
		}
		if r.driving {
			s.driving++
		}
		if index%stride == 0 && model.isTried() {
			r.Sample, r.predictions = r.Clone(), slices.Clone(r.predictions)
			open = append(open, r)
		}
		if seen >= length {
			file()
		}
	})
	file()
	return s, err
}
