package evaluate

import (
	"fmt"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/digest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Result is a model's evaluation. Every interval is at 95% confidence.
type Result struct {
	Method    string   `json:"method"`
	Signals   []string `json:"features"`
	Threshold float64  `json:"threshold"`
	// Nominal is nil where there were no nominal runs.
	Nominal *Nominal  `json:"nominal"`
	Shifted []Shifted `json:"shifted"`
	// Sweep is for the caller to add.
	Sweep *Sweep `json:"sweep,omitempty"`
}

// Measures are those that every condition has.
type Measures struct {
	Name string `json:"name"`
	// Idle runs are in no rate: they did not alarm, but had no driving to judge.
	Idle int `json:"idle_runs"`
	// Flagged counts the runs with a caution or an alarm.
	Flagged     stats.Rate    `json:"flagged"`
	Histogram   digest.Bins   `json:"histogram"`
	Calibration []Calibration `json:"calibration"`
	// Outcomes is nil but in simulation.
	Outcomes *Outcomes `json:"outcomes"`
	Runs     []Run     `json:"runs"`
}

// Outcomes compares episodes in pairs: one start and one noise, driven without
// the monitor and with it.
type Outcomes struct {
	GoalsWithout stats.Rate `json:"goals_without_monitor"`
	GoalsWith    stats.Rate `json:"goals_with_monitor"`
	// CrashesAvoided is out of the episodes that crashed without the monitor,
	// and CrashesCaused out of those that did not.
	CrashesAvoided stats.Rate `json:"crashes_avoided"`
	CrashesCaused  stats.Rate `json:"crashes_caused"`
	// StepsLost is the mean of the extra steps, in the pairs that both reach the
	// goal. It is nil with no such pair, and its interval with fewer than two.
	StepsLost         *float64        `json:"steps_lost"`
	StepsLostInterval *stats.Interval `json:"steps_lost_interval"`
}

// Nominal measures the runs that should not alarm.
type Nominal struct {
	FalseAlarms stats.Rate `json:"false_alarms"`
	// DrivingTime is in seconds. A run's ends at its alarm, which latches.
	DrivingTime float64 `json:"driving_time"`
	// PerHour has the exact interval of a Poisson rate.
	PerHour         float64        `json:"false_alarms_per_hour"`
	PerHourInterval stats.Interval `json:"false_alarms_per_hour_interval"`
	Measures
}

// Shifted measures runs that should alarm, from Onset seconds on.
type Shifted struct {
	Onset float64 `json:"onset"`
	// EarlyAlarms came before the onset. They are false, and their runs are
	// left out of Detection.
	EarlyAlarms int        `json:"early_alarms"`
	Detection   stats.Rate `json:"detection"`
	// Delay is nil where nothing was detected.
	Delay *Delay `json:"delay"`
	// RunROC compares the runs' peak evidence with that of the nominal runs, and
	// ReadingROC the scores. They are nil where there are no nominal runs.
	RunROC     *ROC `json:"run_roc"`
	ReadingROC *ROC `json:"reading_roc"`
	Measures
}

// Delay is the seconds from the onset to the alarm, over the detected runs.
type Delay struct {
	Median float64 `json:"median"`
	// Interval is the median's. It is nil where the runs are too few for one.
	Interval *stats.Interval `json:"interval"`
	Longest  float64         `json:"longest"`
}

// NewDelay summarises delays, and returns nil for none. The median's interval
// is the times by which, to Wilson's interval, half the runs may have alarmed.
func NewDelay(delays []float64) *Delay {
	n := len(delays)
	if n == 0 {
		return nil
	}
	sorted := slices.Sorted(slices.Values(delays))
	delay := &Delay{Median: (sorted[(n-1)/2] + sorted[n/2]) / 2, Longest: sorted[n-1]}
	fewest := 0
	for stats.Wilson(fewest, n).High < 0.5 {
		fewest++
	}
	if fewest > 0 {
		delay.Interval = &stats.Interval{Low: sorted[fewest-1], High: sorted[n-fewest]}
	}
	return delay
}

// Evaluate measures the conditions, which were scored under the model of info.
// The nominal one may be nil. It fails on a condition with nothing to judge.
func Evaluate(info ood.Info, nominal *Condition, shifted ...*Condition) (Result, error) {
	result := Result{Method: info.Method, Signals: ood.Names(info.Signals), Threshold: info.Threshold,
		Shifted: []Shifted{}}
	all := shifted
	if nominal != nil {
		all = append([]*Condition{nominal}, shifted...)
	}
	var histograms []*digest.Histogram
	for _, c := range all {
		if len(c.scores) == 0 {
			return Result{}, c.emptyError()
		}
		histograms = append(histograms, c.histogram)
	}
	if nominal != nil {
		result.Nominal = new(nominal.asNominal(histograms))
	}
	for _, c := range shifted {
		result.Shifted = append(result.Shifted, c.asShifted(nominal, histograms))
	}
	return result, nil
}

func (c *Condition) emptyError() error {
	if c.onset > 0 {
		return fmt.Errorf("the %s runs have no driving that could be scored after the onset at %g s", c.name, c.onset)
	}
	return fmt.Errorf("the %s runs have no driving that could be scored", c.name)
}

func (c *Condition) measures(beside []*digest.Histogram) Measures {
	tested, _, idle := c.split()
	m := Measures{Name: c.name, Idle: idle, Histogram: c.histogram.Bins(beside...), Outcomes: c.Outcomes, Runs: c.runs}
	runs := len(tested)
	m.Flagged = stats.NewRate(len(slices.DeleteFunc(tested, func(r Run) bool { return !r.Flagged })), runs)
	for i := range c.calibration {
		m.Calibration = append(m.Calibration, c.calibration[i].result())
	}
	return m
}

func (c *Condition) asNominal(beside []*digest.Histogram) Nominal {
	tested, _, _ := c.split()
	n := Nominal{Measures: c.measures(beside), FalseAlarms: stats.NewRate(len(c.delays()), len(tested))}
	for _, run := range tested {
		n.DrivingTime += run.Driving
	}
	if hours := n.DrivingTime / 3600; hours > 0 {
		alarms := float64(n.FalseAlarms.Count)
		n.PerHour, n.PerHourInterval = alarms/hours, stats.Poisson(alarms, hours)
	}
	return n
}

func (c *Condition) asShifted(nominal *Condition, beside []*digest.Histogram) Shifted {
	tested, early, _ := c.split()
	delays := c.delays()
	s := Shifted{
		Measures: c.measures(beside), Onset: c.onset, EarlyAlarms: early,
		Detection: stats.NewRate(len(delays), len(tested)), Delay: NewDelay(delays),
	}
	if nominal != nil {
		s.RunROC, s.ReadingROC = NewROC(nominal.peaks(), c.peaks()), NewROC(nominal.scores, c.scores)
	}
	return s
}

// delays returns the time from the onset of each alarm that followed it.
func (c *Condition) delays() []float64 {
	var delays []float64
	for _, run := range c.runs {
		if run.AlarmTime != nil && !run.early(c.onset) {
			delays = append(delays, max(*run.AlarmTime-c.onset, 0))
		}
	}
	return delays
}

func (c *Condition) peaks() []float64 {
	tested, _, _ := c.split()
	peaks := make([]float64, len(tested))
	for i, run := range tested {
		peaks[i] = run.PeakEvidence
	}
	return peaks
}
