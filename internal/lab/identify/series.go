package identify

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// A pair of readings makes a row of the regression if they lie a period
	// apart, give or take this share of it. Beyond it, one was lost or repeated.
	jitter = 0.5
	// gapPeriods is the silence after which the earlier commands are unknown.
	gapPeriods = 3
	// glitchFactor times the usual top speed is no speed that the robot reaches.
	// An angle that wraps gives a hundred times.
	glitchFactor = 3
	// usualShare of the driven readings lie below the usual top speed.
	usualShare = 0.9
	// coastSeconds after its last command an axis is taken to be parked, and
	// leaves the fit, to which it would add only noise.
	coastSeconds = 3
)

// timeline is a log cut into stretches without gaps.
type timeline struct {
	stretches [][]ood.Sample
	// period is the median time between readings.
	period float64
	// maxLag is the end of the scan, in steps.
	maxLag int
}

func newTimeline(log ood.Log, maxLag float64) (timeline, error) {
	var intervals []float64
	for _, run := range log.Runs {
		for k := 1; k < len(run.Samples); k++ {
			if dt := run.Samples[k].Time - run.Samples[k-1].Time; dt > 0 && finite(dt) {
				intervals = append(intervals, dt)
			}
		}
	}
	if len(intervals) == 0 {
		return timeline{}, errors.New("too few readings: no run has two at different times")
	}
	t := timeline{period: quantile(0.5, intervals)}
	for _, run := range log.Runs {
		t.cut(run.Samples)
	}
	if len(t.stretches) == 0 {
		return timeline{}, errors.New("the log has no readings with commands to fit")
	}
	longest := slices.MaxFunc(t.stretches, func(a, b []ood.Sample) int { return len(a) - len(b) })
	// A lag near a stretch's length would be judged on guessed commands alone.
	t.maxLag = int(min(math.Round(maxLag/t.period), float64(len(longest)/3)))
	return t, nil
}

// cut adds a run's stretches.
func (t *timeline) cut(samples []ood.Sample) {
	start := 0
	end := func(at, next int) {
		if at-start > 1 {
			t.stretches = append(t.stretches, samples[start:at])
		}
		start = next
	}
	for k, s := range samples {
		dt := s.Time - samples[max(0, k-1)].Time
		switch {
		case s.Command == nil || !finite(s.Command...):
			end(k, k+1)
		case !(dt >= 0 && dt <= gapPeriods*t.period):
			end(k, k)
		}
	}
	end(len(samples), 0)
}

// steps converts seconds to a number of periods, at least one.
func (t timeline) steps(seconds float64) int {
	return int(max(1, min(math.Round(seconds/t.period), math.MaxInt32)))
}

// series is one axis of a timeline, or several end to end. Each stretch follows
// padding, so that every row can look back by the longest lag.
type series struct {
	// v is NaN in the padding, and where a reading is of no use.
	v []float64
	u []float64
	// idle counts the steps since any axis was last commanded.
	idle []int
	// rows are the indices k at which v[k-1] -> v[k] is evidence.
	rows []int
	// glitches and irregular count the readings left out for their size and timing.
	glitches, irregular int
	// varied says that a command changed within a stretch.
	varied bool
}

func (t timeline) series(features ...int) series {
	var s series
	for _, feature := range features {
		limit, response := t.scale(feature)
		for _, stretch := range t.stretches {
			s.pad(t.maxLag+1, earlierCommand(stretch, feature, response))
			s.extend(t, stretch, feature, limit)
		}
	}
	return s
}

// scale returns the size beyond which a reading is a glitch, and a first guess
// at the velocity that a unit command gives.
func (t timeline) scale(feature int) (limit, response float64) {
	var speeds, commands []float64
	for _, stretch := range t.stretches {
		for _, s := range stretch {
			if s.Command[feature] != 0 && finite(s.Values[feature]) && !s.Inhibited {
				speeds = append(speeds, math.Abs(s.Values[feature]))
				commands = append(commands, math.Abs(s.Command[feature]))
			}
		}
	}
	if len(speeds) == 0 {
		return math.Inf(1), 0
	}
	usual := quantile(usualShare, speeds)
	return glitchFactor * max(usual, slices.Max(commands)), usual / quantile(usualShare, commands)
}

// earlierCommand guesses the command before a stretch, which no log records:
// none, or the same as the first, whichever better explains the first reading.
func earlierCommand(stretch []ood.Sample, feature int, response float64) float64 {
	v, first := stretch[0].Values[feature], stretch[1].Command[feature]
	if math.Abs(v) < math.Abs(v-response*first) {
		return 0
	}
	return first
}

func (s *series) pad(steps int, command float64) {
	for range steps {
		s.add(math.NaN(), command, 0)
	}
}

func (s *series) add(v, u float64, idle int) {
	s.v, s.u, s.idle = append(s.v, v), append(s.u, u), append(s.idle, idle)
}

func (s *series) extend(t timeline, stretch []ood.Sample, feature int, limit float64) {
	// The first sample's command was issued before the stretch began.
	s.v[len(s.v)-1] = s.reading(stretch[0], feature, limit)
	var idle, coasting int
	for i, sample := range stretch[1:] {
		idle, coasting = idle+1, coasting+1
		if slices.ContainsFunc(sample.Command, func(u float64) bool { return u != 0 }) {
			idle = 0
		}
		u := sample.Command[feature]
		if u != 0 {
			coasting = 0
		}
		s.varied = s.varied || u != stretch[1].Command[feature]
		s.add(s.reading(sample, feature, limit), u, idle)
		switch k := len(s.v) - 1; {
		case math.Abs(sample.Time-stretch[i].Time-t.period) > jitter*t.period:
			s.irregular++
		case finite(s.v[k-1], s.v[k]) && coasting <= t.maxLag+t.steps(coastSeconds):
			s.rows = append(s.rows, k)
		}
	}
}

func (s *series) reading(sample ood.Sample, feature int, limit float64) float64 {
	v := sample.Values[feature]
	switch {
	case sample.Inhibited:
		return math.NaN()
	case !finite(v) || math.Abs(v) > limit:
		s.glitches++
		return math.NaN()
	}
	return v
}

// quantile sorts values, which must not be empty.
func quantile(p float64, values []float64) float64 {
	slices.Sort(values)
	return stat.Quantile(p, stat.Empirical, values, nil)
}

// finite also refuses sizes that are no velocity, command or interval in any
// unit, and whose squares would overflow the sums.
func finite(values ...float64) bool {
	const absurd = 1e12
	return !slices.ContainsFunc(values, func(x float64) bool { return !(math.Abs(x) < absurd) })
}
