// Package stress changes one parameter of a world at a time, to find where a
// policy fails and whether the monitor notices.
package stress

import (
	"fmt"

	"github.com/ood-monitor/ood_monitor/internal/interval"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// Point is the result at one value of one parameter.
type Point struct {
	Parameter string  `json:"parameter"`
	Value     float64 `json:"value"`
	// Goals are the policy's alone, with no monitor.
	Goals interval.Rate `json:"goals"`
	// Monitor is nil where the trial has no model.
	Monitor *Monitor `json:"monitor,omitempty"`
}

// Monitor is what the monitor made of the same episodes, noise and all.
type Monitor struct {
	Goals  interval.Rate `json:"goals"`
	Alarms interval.Rate `json:"alarms"`
	// InTime, TooLate and Unnoticed split the episodes that the policy fails
	// alone: an alarm and then the goal, an alarm and still a failure, no alarm.
	InTime    interval.Rate `json:"in_time"`
	TooLate   interval.Rate `json:"too_late"`
	Unnoticed interval.Rate `json:"unnoticed"`
	// Needless are the alarms among the episodes that the policy wins alone.
	Needless interval.Rate `json:"needless"`
	// Verdict names the worst thing that happens here, or is empty.
	Verdict string `json:"verdict"`
}

// Run drives that many episodes of the trial at each value of a sweep.
func Run(trial sim.Trial, sweep Sweep, episodes int) ([]Point, error) {
	var points []Point
	for _, value := range sweep.Values {
		changed := trial
		var err error
		if changed.World, err = with(trial.World, sweep.Parameter, value); err != nil {
			return nil, err
		}
		point, err := measure(changed, episodes)
		if err != nil {
			return nil, fmt.Errorf("at %s %g: %w", sweep.Parameter, value, err)
		}
		point.Parameter, point.Value = sweep.Parameter, value
		points = append(points, point)
	}
	return points, nil
}

func measure(trial sim.Trial, episodes int) (Point, error) {
	unwatched := trial
	unwatched.Model = nil
	alone, err := unwatched.Run(episodes)
	if err != nil {
		return Point{}, err
	}
	point := Point{Goals: interval.NewRate(sim.Summarize(alone).Goals, episodes)}
	if trial.Model == nil {
		return point, nil
	}
	watched, err := trial.Run(episodes)
	if err != nil {
		return Point{}, err
	}
	point.Monitor = pair(alone, watched)
	return point, nil
}

// pair compares each episode with its twin.
func pair(alone, watched []sim.Episode) *Monitor {
	var inTime, tooLate, unnoticed, needless int
	for i, e := range watched {
		switch won := alone[i].Outcome == sim.Goal; {
		case won && e.Alarmed:
			needless++
		case won:
		case !e.Alarmed:
			unnoticed++
		case e.Outcome == sim.Goal:
			inTime++
		default:
			tooLate++
		}
	}
	n, failures, summary := len(watched), inTime+tooLate+unnoticed, sim.Summarize(watched)
	return &Monitor{
		Goals: interval.NewRate(summary.Goals, n), Alarms: interval.NewRate(summary.Alarms, n),
		InTime: interval.NewRate(inTime, failures), TooLate: interval.NewRate(tooLate, failures), Unnoticed: interval.NewRate(unnoticed, failures),
		Needless: interval.NewRate(needless, n-failures),
		Verdict:  verdict(n, unnoticed, tooLate, inTime, needless),
	}
}

// notable is the share of the episodes that a count must surely exceed to earn
// a verdict. It is above the false alarms of any sensible threshold.
const notable = 0.02

func verdict(episodes, unnoticed, tooLate, inTime, needless int) string {
	often := func(count int) bool { return interval.Wilson(count, episodes).Low > notable }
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
