package main

import (
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// clip is a detector's statistic over one run, at seconds from its start.
type clip struct{ Times, Values []float64 }

func (c clip) peak() float64 { return slices.Max(append([]float64{math.Inf(-1)}, c.Values...)) }

// tested holds the clips of each of a robot's tests: the normal log, and then the
// shifts.
type tested [][]clip

// clipsPerFalseAlarm sets the false alarms that detectors are matched at.
const clipsPerFalseAlarm = 20

// matched returns the lowest threshold that no more than the allowed share of the
// normal clips exceed.
func (t tested) matched() float64 {
	var peaks []float64
	for _, c := range t[0] {
		peaks = append(peaks, c.peak())
	}
	slices.Sort(peaks)
	return peaks[len(peaks)-1-len(peaks)/clipsPerFalseAlarm]
}

// alarms are those of one log's clips.
type alarms struct {
	clips  int
	delays []float64
}

func (a alarms) rate() stats.Rate { return stats.NewRate(len(a.delays), a.clips) }

// outcome holds the alarms of each of a robot's tests.
type outcome []alarms

// at finds each clip's first alarm. One before a shift's onset is a miss.
func (t tested) at(threshold, onset float64) outcome {
	result := make(outcome, len(t))
	for log, clips := range t {
		result[log].clips = len(clips)
		for _, c := range clips {
			i := slices.IndexFunc(c.Values, func(value float64) bool { return value > threshold })
			if i >= 0 && (log == 0 || c.Times[i] >= onset) {
				result[log].delays = append(result[log].delays, c.Times[i]-onset)
			}
		}
	}
	return result
}

// score is how a detector does on some robots.
type score struct {
	// caught is the share of changed clips: a mean over shifts, and then over robots.
	caught      float64
	interval    stats.Interval
	falseAlarms stats.Rate
}

// pool combines the shifts' Wilson intervals by the method of variance estimates
// recovery.
func pool(outcomes ...outcome) score {
	var caught, below, above float64
	var falseAlarms, normal int
	for _, o := range outcomes {
		falseAlarms, normal = falseAlarms+len(o[0].delays), normal+o[0].clips
		weight := 1 / float64(len(outcomes)*len(o[1:]))
		for _, shift := range o[1:] {
			r := shift.rate()
			caught += weight * r.Rate
			below, above = math.Hypot(below, weight*(r.Rate-r.Interval.Low)), math.Hypot(above, weight*(r.Interval.High-r.Rate))
		}
	}
	return score{caught, stats.Interval{Low: caught - below, High: caught + above}, stats.NewRate(falseAlarms, normal)}
}
