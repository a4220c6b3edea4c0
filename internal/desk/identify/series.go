package identify

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// glitchFactor times the usual top speed is no speed that the robot reaches.
	// An angle that wraps gives a hundred times.
	glitchFactor = 3
	// usualShare of the driven readings lie below the usual top speed.
	usualShare = 0.9
	// coastSeconds after its last command an axis is taken to be parked, and
	// leaves the fit, to which it would add only noise.
	coastSeconds = 3
	// restShare of the usual top speed is within a noisy sensor's reading at rest.
	restShare = 0.3
	// Five parameters gain nothing from more than mostSteps, so a longer log is
	// thinned to that many, in pieces from all over it.
	mostSteps, pieces = 50_000, 20
	// minSteps leaves a few degrees of freedom after the response's parameters.
	minSteps = 10
	// maxRate, in Hz, is beyond any odometry, and bounds what a step can cost.
	maxRate = 10_000
)

// timeline is the stretches of a log in which the robot was free to follow
// commands that are known, with one sample in each period.
type timeline struct {
	stretches [][]ood.Sample
	rate      float64
	// maxLag is the longest dead time to try, in steps.
	maxLag int
}

func newTimeline(log ood.Log, maxLag float64) (timeline, error) {
	rate, runs, err := log.Regular()
	if err != nil {
		return timeline{}, fmt.Errorf("too few readings, or the readings never change: %w", err)
	}
	if !(rate > 0 && rate <= maxRate) {
		return timeline{}, fmt.Errorf("the log has %.3g readings a second: is its time in seconds?", rate)
	}
	t, longest := timeline{rate: rate}, 0
	for _, run := range runs {
		for rest := run.Samples; len(rest) > 0; {
			end := slices.IndexFunc(rest, func(s ood.Sample) bool {
				return s.Inhibited || s.Unaligned || s.Command == nil || !finite(s.Command...)
			})
			if end < 0 {
				end = len(rest)
			}
			if end > 1 {
				t.stretches, longest = append(t.stretches, rest[:end]), max(longest, end)
			}
			rest = rest[min(end+1, len(rest)):]
		}
	}
	if longest == 0 {
		return timeline{}, errors.New("the log has no readings with commands to fit, outside an inhibit")
	}
	// A lag near a stretch's length would be judged on guessed commands alone.
	t.maxLag = int(min(math.Round(maxLag*rate), float64(longest/3)))
	return t, nil
}

// steps converts seconds to a number of periods, at least one.
func (t timeline) steps(seconds float64) int {
	return int(max(1, math.Round(seconds*t.rate)))
}

// segment is one axis while it is driven. A simulation starts at its first reading.
type segment struct {
	// readings are NaN where they are of no use.
	readings []float64
	// commands ends with the one in force up to each reading, and begins early
	// enough for the longest lag.
	commands []float64
}

// delayed returns the command that acts up to each reading, after a dead time.
func (g segment) delayed(lag int) []float64 {
	return g.commands[len(g.commands)-len(g.readings)-lag:]
}

// series is one axis of a timeline, or several that share a response.
type series struct {
	timeline
	segments []segment
	// count is the number of readings that are evidence.
	count int
	// speed and command are the usual top ones.
	speed, command float64
	// glitches and lost count the readings that were left out, or never came.
	glitches, lost int
	// varied says that a command changed within a stretch.
	varied bool
}

func (t timeline) series(features ...int) (series, error) {
	s := series{timeline: t}
	if err := s.measure(features); err != nil {
		return s, err
	}
	for _, feature := range features {
		for _, stretch := range t.stretches {
			s.extend(stretch, feature)
		}
	}
	if s.count < minSteps {
		return s, fmt.Errorf("it has %d usable steps, and needs %d", s.count, minSteps)
	}
	return s.thinned(), nil
}

func (s series) thinned() series {
	if s.count <= mostSteps {
		return s
	}
	thin, kept := s.part(0, 0), mostSteps/float64(s.count)
	for i := range pieces {
		piece := s.part(float64(i)/pieces, (float64(i)+kept)/pieces)
		thin.segments, thin.count = append(thin.segments, piece.segments...), thin.count+piece.count
	}
	return thin
}

// measure finds the scales of the readings and commands.
func (s *series) measure(features []int) error {
	var speeds, commands []float64
	low, high := math.Inf(1), math.Inf(-1)
	for _, feature := range features {
		for _, stretch := range s.stretches {
			for _, sample := range stretch {
				if sample.Values == nil || !finite(sample.Values[feature]) {
					continue
				}
				v, u := sample.Values[feature], sample.Command[feature]
				low, high = min(low, v), max(high, v)
				if u != 0 {
					speeds, commands = append(speeds, math.Abs(v)), append(commands, math.Abs(u))
				}
			}
		}
	}
	if len(commands) == 0 {
		return errors.New("it is never commanded")
	}
	if low == high {
		return errors.New("its readings never change")
	}
	slices.Sort(speeds)
	slices.Sort(commands)
	s.command = stat.Quantile(usualShare, stat.Empirical, commands, nil)
	s.speed = stat.Quantile(usualShare, stat.Empirical, speeds, nil)
	if !(s.speed > 0 && finite(s.speed/s.command, 1/s.speed)) {
		return errors.New("it hardly moves when it is commanded")
	}
	return nil
}

// extend adds the parts of a stretch in which the axis is driven.
func (s *series) extend(stretch []ood.Sample, feature int) {
	var g segment
	for _, sample := range stretch {
		g.readings = append(g.readings, s.reading(sample, feature))
		g.commands = append(g.commands, sample.Command[feature])
	}
	first := g.commands[1]
	s.varied = s.varied || slices.ContainsFunc(g.commands[1:], func(u float64) bool { return u != first })
	// No log records the commands before a stretch. Unless the robot is at rest and
	// has none, the readings count only once the longest lag has passed.
	from, idle, parked := 0, 0, s.maxLag+s.steps(coastSeconds)
	if g.commands[0] != 0 || !(math.Abs(g.readings[0]) < restShare*s.speed) {
		from = s.maxLag + 1
	}
	g.commands = append(make([]float64, s.maxLag+1), g.commands...)
	for k, u := range g.delayed(0) {
		if idle++; u != 0 {
			idle = 0
		}
		if idle > parked {
			s.add(g, from, k)
			from = max(from, k)
		}
	}
	s.add(g, from, len(g.readings))
}

func (s *series) reading(sample ood.Sample, feature int) float64 {
	switch {
	case sample.Values == nil:
		s.lost++
	case math.Abs(sample.Values[feature]) <= glitchFactor*max(s.speed, math.Abs(sample.Command[feature]), s.command):
		return sample.Values[feature]
	default:
		s.glitches++
	}
	return math.NaN()
}

// add takes a range of a segment's readings, from the first that is of use.
func (s *series) add(g segment, from, to int) {
	for from < to && math.IsNaN(g.readings[from]) {
		from++
	}
	if to-from < 2 {
		return
	}
	g = segment{g.readings[from:to], g.commands[:len(g.commands)-len(g.readings)+to]}
	s.segments = append(s.segments, g)
	for _, v := range g.readings[1:] {
		if !math.IsNaN(v) {
			s.count++
		}
	}
}

// part returns what lies between two shares of the series' length.
func (s series) part(from, to float64) series {
	length := 0
	for _, g := range s.segments {
		length += len(g.readings)
	}
	first, last := int(from*float64(length)), int(to*float64(length))
	part := s
	part.segments, part.count = nil, 0
	for _, g := range s.segments {
		part.add(g, max(0, first), min(len(g.readings), last))
		first, last = first-len(g.readings), last-len(g.readings)
	}
	return part
}

// simulator returns a response's whole steps of dead time, and a simulator of
// the rest of it. A simulator alone holds no more than the detector's 2 s.
func (s series) simulator(r ood.Response) (lag int, rest *ood.Simulator) {
	whole, fraction := math.Modf(r.Delay * s.rate)
	r.Delay = fraction / s.rate
	return int(whole), r.Simulator(s.rate)
}

// residuals appends each reading less a simulation that runs on the commands
// alone. A regression on the last reading would take that reading's noise for a
// robot that forgets its velocity fast; this has no such bias.
func (s series) residuals(residuals []float64, r ood.Response) []float64 {
	lag, simulator := s.simulator(r)
	for _, g := range s.segments {
		commands := g.delayed(lag)
		simulator.Start(g.readings[0], commands[0])
		for k, v := range g.readings[1:] {
			if e := v - simulator.Step(commands[k+1]); !math.IsNaN(v) {
				residuals = append(residuals, e)
			}
		}
	}
	return residuals
}

// finite also refuses sizes that are no velocity or command in any unit, and
// whose squares would overflow the sums.
func finite(values ...float64) bool {
	const absurd = 1e12
	return !slices.ContainsFunc(values, func(x float64) bool { return !(math.Abs(x) < absurd) })
}
