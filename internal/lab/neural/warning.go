package neural

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Contest sets two monitors to watch the same drives of a policy, with neither
// taking over: one reads the velocities, and one only the policy's uncertainty.
type Contest struct {
	policy                *Policy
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
	Episodes    sim.Summary `json:"episodes"`
	Calibration Calibration `json:"calibration"`
	Dynamics    Warnings    `json:"dynamics"`
	Uncertainty Warnings    `json:"uncertainty"`
}

// NewContest fits both monitors alike, to that many episodes of a healthy robot.
func NewContest(policy *Policy, healthy warehouse.Robot, episodes int) (*Contest, error) {
	trial := warehouse.Trial{Robot: healthy, Policy: policy, Record: true}
	driven, err := trial.Run(episodes)
	if err != nil {
		return nil, err
	}
	c := &Contest{policy: policy}
	velocities, uncertainty := split(driven)
	if c.dynamics, _, err = ood.FitDynamics(velocities, ood.DefaultDynamicsOptions()); err != nil {
		return nil, fmt.Errorf("fitting the velocities: %w", err)
	}
	if c.uncertainty, _, err = ood.FitDynamics(uncertainty, ood.DefaultDynamicsOptions()); err != nil {
		return nil, fmt.Errorf("fitting the uncertainty: %w", err)
	}
	return c, nil
}

// split gives each monitor its log. The commands explain what both of them read.
func split(episodes []warehouse.Episode) (velocities, uncertainty ood.Log) {
	velocities.Features, uncertainty.Features = []string{"vx", "wz"}, []string{"uncertainty"}
	uncertainty.Signals = ood.Signals{{Name: "uncertainty", Role: ood.RoleMeasured}, {Name: "cmd_vx", Role: ood.RoleControl}, {Name: "cmd_wz", Role: ood.RoleControl}}
	for _, e := range episodes {
		moving, unsure := ood.Run{Name: e.Run.Name}, ood.Run{Name: e.Run.Name}
		for _, s := range e.Run.Samples {
			last := len(s.Values) - 1
			moving.Samples = append(moving.Samples, ood.Sample{Time: s.Time, Values: s.Values[:2], Command: s.Command[:2]})
			unsure.Samples = append(unsure.Samples, ood.Sample{Time: s.Time, Values: s.Values[last:], Command: s.Command[last:], Controls: s.Command[:2]})
		}
		velocities.Runs, uncertainty.Runs = append(velocities.Runs, moving), append(uncertainty.Runs, unsure)
	}
	return velocities, uncertainty
}

// Run drives a robot that changes so many seconds into each episode.
func (c *Contest) Run(robot warehouse.Robot, change float64, episodes int) (Heat, error) {
	exam := exam{Policy: c.policy, from: change}
	driven, err := warehouse.Trial{Robot: robot, Policy: &exam, Record: true}.Run(episodes)
	if err != nil {
		return Heat{}, err
	}
	velocities, uncertainty := split(driven)
	byDynamics, err := alarmTimes(c.dynamics, velocities)
	if err != nil {
		return Heat{}, err
	}
	byUncertainty, err := alarmTimes(c.uncertainty, uncertainty)
	if err != nil {
		return Heat{}, err
	}
	return Heat{warehouse.Summarize(driven), exam.calibration(), warnings(byDynamics, byUncertainty, change), warnings(byUncertainty, byDynamics, change)}, nil
}

// alarmTimes gives each run's first alarm, or infinity.
func alarmTimes(model ood.Model, log ood.Log) ([]float64, error) {
	times := slices.Repeat([]float64{math.Inf(1)}, len(log.Runs))
	for i, run := range log.Runs {
		monitor, err := ood.NewMonitor(model, ood.DefaultOptions())
		if err != nil {
			return nil, err
		}
		if k := slices.IndexFunc(run.Samples, func(s ood.Sample) bool { return monitor.Step(s).Alarm }); k >= 0 {
			times[i] = run.Samples[k].Time
		}
	}
	return times, nil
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
		slices.Sort(delays)
		w.Delay = new(stat.Quantile(0.5, stat.Empirical, delays, nil))
	}
	return w
}
