package response

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// glitchFactor times the usual top speed is no speed that the robot reaches.
	// An angle that wraps gives a hundred times.
	glitchFactor = 3
	// usualShare of the driven readings lie below the usual top speed.
	usualShare = 0.9
	// coastSeconds after its last command a signal is taken to be parked, and
	// leaves the fit, to which it would add only noise.
	coastSeconds = 3
	// restShare of the usual top speed is within a noisy sensor's reading at rest.
	restShare = 0.3
	// Five parameters gain nothing from more than mostSteps, so a longer log is
	// thinned to that many, in pieces from all over it.
	mostSteps, pieces = 50_000, 20
	// MinSteps leaves a few degrees of freedom after the response's parameters.
	MinSteps = 10
)

// Step is one signal and its command, in one period.
type Step struct {
	// Reading is NaN where none came.
	Command, Reading float64
	// Block is the unit of a bootstrap that the step belongs to.
	Block int
}

// Segment is a signal while it is driven. A simulation starts at its first reading.
type Segment struct {
	// Readings are NaN where they are of no use.
	Readings []float64
	// commands ends with the one in force up to each reading, and begins early
	// enough for the longest lag.
	commands []float64
	blocks   []int
}

// Delayed returns the command that acts up to each reading, after a dead time.
func (g Segment) Delayed(lag int) []float64 {
	return g.commands[len(g.commands)-len(g.Readings)-lag:]
}

// Series is the part of a log from which a response can be fitted.
type Series struct {
	Rate float64
	// MaxLag is the longest dead time to try, in steps.
	MaxLag   int
	Segments []Segment
	// Count is the number of readings that are evidence.
	Count int
	// Speed and Command are the usual top sizes of the readings and of the commands.
	Speed, Command float64
	// Glitches and Lost count the readings that were left out, or never came.
	Glitches, Lost int
	// Varied says that a command changed within a stretch.
	Varied bool
}

// NewSeries takes unbroken stretches of at least two steps, and the longest delay to try in seconds.
func NewSeries(stretches [][]Step, rate, maxDelay float64) (Series, error) {
	s := Series{Rate: rate}
	if err := s.measure(stretches); err != nil {
		return s, err
	}
	// A lag near a stretch's length would be judged on guessed commands alone.
	for _, stretch := range stretches {
		s.MaxLag = max(s.MaxLag, int(min(math.Round(maxDelay*rate), float64(len(stretch)/3))))
	}
	for _, stretch := range stretches {
		s.extend(stretch)
	}
	if s.Count < MinSteps {
		return s, fmt.Errorf("it has %d usable steps, and needs %d", s.Count, MinSteps)
	}
	return s.thinned(), nil
}

// Steps converts seconds to a number of periods, at least one.
func (s Series) Steps(seconds float64) int { return int(max(1, math.Round(seconds*s.Rate))) }

func (s Series) thinned() Series {
	if s.Count <= mostSteps {
		return s
	}
	thin, kept := s.Part(0, 0), mostSteps/float64(s.Count)
	for i := range pieces {
		piece := s.Part(float64(i)/pieces, (float64(i)+kept)/pieces)
		thin.Segments = append(thin.Segments, piece.Segments...)
		thin.Count += piece.Count
	}
	return thin
}

// measure finds the scales of the readings and commands.
func (s *Series) measure(stretches [][]Step) error {
	var speeds, commands []float64
	low, high := math.Inf(1), math.Inf(-1)
	for _, stretch := range stretches {
		for _, step := range stretch {
			if !Plausible(step.Reading) {
				continue
			}
			low, high = min(low, step.Reading), max(high, step.Reading)
			if step.Command != 0 {
				speeds, commands = append(speeds, math.Abs(step.Reading)), append(commands, math.Abs(step.Command))
			}
		}
	}
	s.Speed, s.Command = stats.Quantile(speeds, usualShare), stats.Quantile(commands, usualShare)
	switch {
	case len(commands) == 0:
		return errors.New("it is never commanded")
	case low == high:
		return errors.New("its readings never change")
	case !(s.Speed > 0 && Plausible(s.Speed/s.Command, 1/s.Speed)):
		return errors.New("it hardly moves when it is commanded")
	}
	return nil
}

// extend adds the parts of a stretch in which the signal is driven.
func (s *Series) extend(stretch []Step) {
	g := Segment{commands: make([]float64, s.MaxLag+1)}
	for k, step := range stretch {
		if math.IsNaN(step.Reading) {
			s.Lost++
		} else if s.IsGlitch(step) {
			s.Glitches++
			step.Reading = math.NaN()
		}
		g.Readings = append(g.Readings, step.Reading)
		g.commands, g.blocks = append(g.commands, step.Command), append(g.blocks, step.Block)
		s.Varied = s.Varied || k > 1 && step.Command != stretch[1].Command
	}
	// No log records the commands before a stretch. Unless the robot is at rest and
	// has none, the readings count only once the longest lag has passed.
	from, idle := 0, 0
	if stretch[0].Command != 0 || !(math.Abs(g.Readings[0]) < restShare*s.Speed) {
		from = s.MaxLag + 1
	}
	for k, step := range stretch {
		idle++
		if step.Command != 0 {
			idle = 0
		}
		if idle > s.MaxLag+s.Steps(coastSeconds) {
			s.add(g, from, k)
			from = max(from, k)
		}
	}
	s.add(g, from, len(stretch))
}

// IsGlitch reports whether a reading is one that the robot cannot have reached.
func (s Series) IsGlitch(step Step) bool {
	return !(math.Abs(step.Reading) <= glitchFactor*max(s.Speed, math.Abs(step.Command), s.Command))
}

// add takes a range of a segment's readings, from the first that is of use.
func (s *Series) add(g Segment, from, to int) {
	for from < to && math.IsNaN(g.Readings[from]) {
		from++
	}
	if to-from < 2 {
		return
	}
	g = Segment{g.Readings[from:to], g.commands[:len(g.commands)-len(g.Readings)+to], g.blocks[from:to]}
	s.Segments = append(s.Segments, g)
	s.Count += floats.Count(stats.Finite, g.Readings[1:])
}

// Part returns what lies between two shares of the series' length.
func (s Series) Part(from, to float64) Series {
	length := 0
	for _, g := range s.Segments {
		length += len(g.Readings)
	}
	first, last := int(from*float64(length)), int(to*float64(length))
	part := s
	part.Segments, part.Count = nil, 0
	for _, g := range s.Segments {
		part.add(g, max(0, first), min(len(g.Readings), last))
		first, last = first-len(g.Readings), last-len(g.Readings)
	}
	return part
}

// Simulator returns a response's whole steps of dead time, and a simulator of
// the rest of it. A simulator alone holds no more than LongestDelay.
func (s Series) Simulator(r Response) (lag int, rest *Simulator) {
	whole, fraction := math.Modf(r.Delay * s.Rate)
	r.Delay = fraction / s.Rate
	return int(whole), r.Simulator(s.Rate)
}

// Residuals appends each reading less a simulation that runs on the commands
// alone. A regression on the last reading would take that reading's noise for a
// robot that forgets its velocity fast; this has no such bias.
func (s Series) Residuals(residuals []float64, r Response) []float64 {
	lag, simulator := s.Simulator(r)
	for _, g := range s.Segments {
		commands := g.Delayed(lag)
		simulator.Start(g.Readings[0], commands[0])
		for k, reading := range g.Readings[1:] {
			predicted := simulator.Step(commands[k+1])
			if !math.IsNaN(reading) {
				residuals = append(residuals, reading-predicted)
			}
		}
	}
	return residuals
}

// Unexplained is the sum of the squared residuals, as a share of that of a robot that never moves.
func (s Series) Unexplained(r Response) float64 {
	const unmoved = 1e-12
	left, all := s.Residuals(nil, r), s.Residuals(nil, Response{Gain: unmoved, TimeConstant: unmoved})
	return floats.Dot(left, left) / floats.Dot(all, all)
}

// Plausible refuses NaN, and sizes that are no reading or command in any unit, and
// whose squares would overflow the sums.
func Plausible(values ...float64) bool {
	const absurd = 1e12
	return !slices.ContainsFunc(values, func(x float64) bool { return !(math.Abs(x) < absurd) })
}
