// Package warning finds out which warns of a change first: the dynamics, or a neural policy's own uncertainty.
package warning

import (
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/internal/lab/neural"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Contest sets two monitors to watch the same drives of a policy, with neither
// taking over: one reads the velocities, and one only the policy's uncertainty.
type Contest struct {
	policy                *neural.Policy
	dynamics, uncertainty ood.Model
}

// Warnings is what one monitor made of a change.
type Warnings struct {
	// Alarms counts the episodes with one before they ended, and First those in
	// which the other monitor had not yet alarmed.
	Alarms int `json:"alarms"`
	First  int `json:"first"`
	// Delay is the median seconds from the change to the alarm, if there were any.
	Delay *float64 `json:"delay"`
}

// Heat is a contest on one robot.
type Heat struct {
	Episodes    sim.Summary        `json:"episodes"`
	Calibration neural.Calibration `json:"calibration"`
	Dynamics    Warnings           `json:"dynamics"`
	Uncertainty Warnings           `json:"uncertainty"`
}

// NewContest fits both monitors alike, to that many episodes of a healthy robot.
func NewContest(policy *neural.Policy, healthy *warehouse.Robot, episodes int) (*Contest, error) {
	driven, err := record(healthy.Trial(policy), episodes)
	if err != nil {
		return nil, err
	}
	c := &Contest{policy: policy}
	velocities := ood.Log{Signals: healthy.Signals()[:2]}
	uncertainty := ood.Log{Signals: []ood.Signal{{Name: "uncertainty"}},
		Controls: []ood.Signal{{Name: "cmd_vx"}, {Name: "cmd_wz"}}}
	for _, e := range driven {
		moving, unsure := split(e)
		velocities.Streams = append(velocities.Streams, ood.NewStream("", moving))
		uncertainty.Streams = append(uncertainty.Streams, ood.NewStream("", unsure))
	}
	if c.dynamics, _, err = ood.FitDynamics(velocities, ood.DefaultDynamicsOptions()); err != nil {
		return nil, fmt.Errorf("fitting the velocities: %w", err)
	}
	if c.uncertainty, _, err = ood.FitDynamics(uncertainty, ood.DefaultDynamicsOptions()); err != nil {
		return nil, fmt.Errorf("fitting the uncertainty: %w", err)
	}
	return c, nil
}

func record(trial sim.Trial, episodes int) ([]sim.Episode, error) {
	trial.Record = true
	return trial.Run(episodes)
}

// split gives each monitor its samples. The commands explain what both of them read.
func split(e sim.Episode) (velocities, uncertainty []ood.Sample) {
	for _, s := range e.Samples {
		velocities = append(velocities, ood.Sample{Time: s.Time, Values: s.Values[:2], Command: s.Command[:2]})
		s.Values, s.Command = s.Values[len(s.Values)-1:], []float64{0, s.Command[0], s.Command[1]}
		uncertainty = append(uncertainty, s)
	}
	return velocities, uncertainty
}

// Run drives a robot that changes so many seconds into each episode.
func (c *Contest) Run(robot *warehouse.Robot, change float64, episodes int) (Heat, error) {
	exam := neural.Exam{Policy: c.policy, From: change}
	driven, err := record(robot.Trial(&exam), episodes)
	if err != nil {
		return Heat{}, err
	}
	var byDynamics, byUncertainty []float64
	for _, e := range driven {
		moving, unsure := split(e)
		byDynamics = append(byDynamics, replay.FirstEvent(c.dynamics, slices.Values(moving)))
		byUncertainty = append(byUncertainty, replay.FirstEvent(c.uncertainty, slices.Values(unsure)))
	}
	return Heat{
		sim.Summarize(driven), exam.Calibration(),
		warnings(byDynamics, byUncertainty, change), warnings(byUncertainty, byDynamics, change),
	}, nil
}

func warnings(own, other []float64, change float64) (w Warnings) {
	var delays []float64
	for i, time := range own {
		if !math.IsInf(time, 1) {
			delays = append(delays, time-change)
		}
		if time < other[i] {
			w.First++
		}
	}
	if w.Alarms = len(delays); w.Alarms > 0 {
		w.Delay = new(stats.Median(delays))
	}
	return w
}
