// Package stress changes one parameter of a world at a time, to find where a
// policy fails and whether the monitor notices.
package stress

import (
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// Subject is a robot with its policy and, it may be, a monitor.
type Subject struct {
	// Sweeps has one for each parameter, wide enough to break the built-in policies.
	Sweeps []Sweep
	// with returns the trial with one of those parameters changed, if that can be simulated.
	with func(parameter string, value float64) (sim.Trial, error)
}

func won(e sim.Episode) bool { return e.Outcome == sim.Goal }

// Sweep is the values that one parameter takes while the others stay put.
type Sweep struct {
	Parameter string
	Values    []float64
}

func scaled(value float64, percents ...float64) (values []float64) {
	for _, percent := range percents {
		values = append(values, value*percent/100)
	}
	return values
}

// possible leaves out the values that cannot be simulated.
func (s Subject) possible() Subject {
	for i, sweep := range s.Sweeps {
		s.Sweeps[i].Values = slices.DeleteFunc(sweep.Values, func(value float64) bool {
			_, err := s.with(sweep.Parameter, value)
			return err != nil
		})
	}
	return s
}

// mostFailures in a row end a series, or a program that hangs would take hours.
const mostFailures = 3

// drive gives up to that many episodes.
func drive(trial sim.Trial, episodes int) (driven []sim.Episode, err error) {
	for failures := 0; len(driven) < episodes && failures < mostFailures; {
		e, err := trial.Episode(len(driven))
		if err != nil {
			return nil, err
		}
		driven, failures = append(driven, e), failures+1
		if e.Err == nil {
			failures = 0
		}
	}
	return driven, nil
}

// Error is why a policy could not finish an episode.
type Error struct {
	Episode int    `json:"episode"`
	Watched bool   `json:"watched"`
	Error   string `json:"error"`
}

// Point is the result at one value of one parameter.
type Point struct {
	Parameter string  `json:"parameter"`
	Value     float64 `json:"value"`
	// Goals are the policy's alone, with no monitor.
	Goals stats.Rate `json:"goals"`
	// Monitor is nil where the trial has no model.
	Monitor *Monitor `json:"monitor,omitempty"`
	Errors  []Error  `json:"errors,omitempty"`
}

// Monitor is what the monitor made of the same episodes, noise and all.
type Monitor struct {
	Goals  stats.Rate `json:"goals"`
	Alarms stats.Rate `json:"alarms"`
	// InTime, TooLate and Unnoticed split the episodes that the policy fails
	// alone: an alarm and then the goal, an alarm and still a failure, no alarm.
	InTime    stats.Rate `json:"in_time"`
	TooLate   stats.Rate `json:"too_late"`
	Unnoticed stats.Rate `json:"unnoticed"`
	// Needless are the alarms among the episodes that the policy wins alone.
	Needless stats.Rate `json:"needless"`
	// Verdict names the worst thing that happens here, or is empty.
	Verdict string `json:"verdict"`
}

// Run drives that many episodes at each value of each sweep. It fails if the
// policy can finish no episode of the first, which is then no matter of the robot.
func Run(subject Subject, sweeps []Sweep, episodes int) ([]Point, error) {
	if episodes < 1 {
		return nil, cli.Usagef("the number of episodes must be at least 1, not %d", episodes)
	}
	var points []Point
	for _, sweep := range sweeps {
		if !slices.ContainsFunc(subject.Sweeps, func(s Sweep) bool { return s.Parameter == sweep.Parameter }) {
			return nil, cli.Usagef("this robot has no parameter %s", sweep.Parameter)
		}
		for _, value := range sweep.Values {
			point := Point{Parameter: sweep.Parameter, Value: value}
			if err := point.measure(subject, episodes, points == nil); err != nil {
				return nil, fmt.Errorf("at %s %g: %w", sweep.Parameter, value, err)
			}
			points = append(points, point)
		}
	}
	return points, nil
}

func (p *Point) measure(subject Subject, episodes int, first bool) error {
	trial, err := subject.with(p.Parameter, p.Value)
	if err != nil {
		return err
	}
	alone, err := drive(trial.Unwatched(), episodes)
	if err != nil {
		return err
	}
	p.Goals = share(alone, won)
	p.note(alone, false)
	if first && len(p.Errors) == len(alone) {
		return alone[0].Err
	}
	if !trial.Watched() {
		return nil
	}
	watched, err := drive(trial, len(alone))
	if err != nil {
		return err
	}
	p.note(watched, true)
	p.Monitor = pair(alone, watched)
	return nil
}

func (p *Point) note(results []sim.Episode, watched bool) {
	for episode, r := range results {
		if r.Err != nil {
			p.Errors = append(p.Errors, Error{episode, watched, r.Err.Error()})
		}
	}
}

func share(results []sim.Episode, counts func(sim.Episode) bool) stats.Rate {
	var n int
	for _, r := range results {
		if counts(r) {
			n++
		}
	}
	return stats.NewRate(n, len(results))
}

// pair compares each episode with its twin.
func pair(alone, watched []sim.Episode) *Monitor {
	var inTime, tooLate, unnoticed, needless int
	for i, r := range watched {
		switch {
		case won(alone[i]) && r.Flagged:
			needless++
		case won(alone[i]):
		case !r.Flagged:
			unnoticed++
		case won(r):
			inTime++
		default:
			tooLate++
		}
	}
	n, failures := len(watched), inTime+tooLate+unnoticed
	return &Monitor{
		Goals: share(watched, won), Alarms: share(watched, func(r sim.Episode) bool { return r.Flagged }),
		InTime: stats.NewRate(inTime, failures), TooLate: stats.NewRate(tooLate, failures),
		Unnoticed: stats.NewRate(unnoticed, failures),
		Needless:  stats.NewRate(needless, n-failures),
		Verdict:   verdict(n, unnoticed, tooLate, inTime, needless),
	}
}

// notable is the share of the episodes that a count must surely exceed to earn
// a verdict. It is above the false alarms of any sensible threshold.
const notable = 0.02

func verdict(episodes, unnoticed, tooLate, inTime, needless int) string {
	often := func(count int) bool { return stats.Wilson(count, episodes).Low > notable }
	switch {
	case often(unnoticed):
		return "fails unnoticed"
	case often(tooLate):
		return "fails despite the alarm"
	case often(inTime):
		return "saved by the alarm"
	case often(needless):
		return "alarms for nothing"
	}
	return ""
}
