package advice

import (
	"slices"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// Trials run on at most maxStretches, spread evenly, of about stretchSeconds each.
	maxStretches    = 16
	stretchSeconds  = 60
	stretchReadings = 4000
	// largestScore keeps a glitch from standing for a whole log.
	largestScore = 10
)

// reading is a sample, and whether it was evidence.
type reading struct {
	ood.Sample
	driving, first bool
}

// verdict is what a model makes of one log.
type verdict struct {
	name, mode string
	// driving counts readings, and squares sums their squared scores.
	driving, squares float64
	alarms           int
	// cause is that of the first alarm, which came so many seconds into its run.
	cause   string
	seconds float64
	// Of all readings, faults are those under an input fault or flagged as blind. The last had faultCause.
	readings, faults int
	faultCause       string
}

// survey is one pass of a model over its own logs.
type survey struct {
	verdicts  []verdict
	coverage  coverage
	runs      int
	stretches [][]reading
}

// logsOf returns each of a log's runs and streams as a log of its own.
func logsOf(log ood.Log) []ood.Stream {
	var streams []ood.Stream
	for _, run := range log.Runs {
		streams = append(streams, run.Stream())
	}
	return append(streams, log.Streams...)
}

// judge replays one log as `oodctl score` would, but that it counts every alarm.
func judge(model ood.Model, log ood.Stream, visit func(reading)) (verdict, error) {
	options := ood.DefaultOptions()
	options.Rearm = true
	monitor, err := ood.NewMonitor(model, options)
	if err != nil {
		return verdict{}, err
	}
	v, start := verdict{name: log.Name}, 0.0
	err = log.Read(func(s ood.Sample, first bool) {
		if first {
			monitor.Restart()
			start, v.mode = s.Time, s.Mode
		}
		status := monitor.Step(s)
		if status.Driving {
			v.driving, v.squares = v.driving+1, v.squares+min(status.Score, largestScore)*min(status.Score, largestScore)
		}
		v.readings++
		if status.Fault != ood.FaultNone || status.FlaggedBlind() {
			v.faults++
			v.faultCause = status.Cause
		}
		if status.Alarm {
			if v.alarms++; v.alarms == 1 {
				v.cause, v.seconds = status.Cause, s.Time-start
			}
		}
		visit(reading{s, status.Driving, first})
	})
	return v, err
}

// judgeEach returns the verdict on each of a log's runs and streams.
func judgeEach(model ood.Model, log ood.Log) ([]verdict, error) {
	var verdicts []verdict
	for _, stream := range logsOf(log) {
		v, err := judge(model, stream, func(reading) {})
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, v)
	}
	return verdicts, nil
}

func newSurvey(model *ood.Dynamics, log ood.Log) (*survey, error) {
	s := &survey{coverage: newCoverage(model)}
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
	for _, stream := range logsOf(log) {
		v, err := judge(model, stream, func(r reading) {
			if r.first {
				s.runs++
			}
			s.coverage.add(r)
			if seen, driven = seen+1, driven || r.driving; index%stride == 0 {
				r.Values, r.Command, r.Controls, r.Proposed = slices.Clone(r.Values), slices.Clone(r.Command), slices.Clone(r.Controls), nil
				open = append(open, r)
			}
			if seen >= length {
				file()
			}
		})
		if err != nil {
			return nil, err
		}
		s.verdicts = append(s.verdicts, v)
	}
	file()
	return s, nil
}
