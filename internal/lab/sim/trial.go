package sim

import (
	"errors"
	"strconv"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/ood"
)

// ErrNotFinite ends the episode of a policy that asks for NaN or infinity.
var ErrNotFinite = errors.New("the policy's command is not finite")

// Guard stands between the policy and the wheels.
type Guard interface {
	// Start begins an episode. The model is the zero one where no monitor watches.
	Start(model ood.Model) error
	// Pass takes a reading, the monitor's verdict and the policy's answer, and returns what the robot gets.
	// Guarded says that the guard overruled the policy of its own accord.
	Pass(reading *ood.Sample, status *ood.Status, command r2.Vec) (passed r2.Vec, guarded bool)
}

// Trial is a series of episodes. Trials of one robot meet the same starts, days
// and noise, whatever else differs.
type Trial struct {
	Robot  Robot
	Driver Driver
	// Model, unless it is the zero one, is watched by a fresh monitor in each episode.
	// Monitor holds its options, or is nil for the defaults.
	Model   ood.Model
	Monitor *ood.Options
	// Guard acts on the monitor's verdict. It may be nil.
	Guard Guard
	// OpenSteps, if set, removes the obstacles and the goal, and is the length of an episode.
	// A monitor watches there without taking over.
	OpenSteps int
	// Record keeps each episode's samples.
	Record bool
}

// Episode is one drive from the start.
type Episode struct {
	// Outcome stays Running on open ground. Err says why it is Failed.
	Outcome Outcome
	Err     error
	Steps   int
	Seconds float64
	// Flagged says whether the monitor raised a caution or an alarm. It first did so at FlagTime, for this Cause.
	// Alarmed says whether it latched.
	Flagged, Alarmed bool
	FlagTime         float64
	Cause            ood.Cause
	// Guarded counts the steps in which the guard overruled the policy of its own accord.
	Guarded int
	// Samples holds, if the trial records, the start and each step.
	Samples []ood.Sample
}

// Watched reports whether the trial has a monitor.
func (t Trial) Watched() bool { return t.Model != ood.Model{} }

// Unwatched returns the same trial with no monitor.
func (t Trial) Unwatched() Trial {
	t.Model = ood.Model{}
	return t
}

// Run drives episodes 0 to n-1.
func (t Trial) Run(n int) ([]Episode, error) {
	if n < 1 {
		return nil, cli.Usagef("the number of episodes must be at least 1, not %d", n)
	}
	var episodes []Episode
	for number := range n {
		episode, err := t.Episode(number)
		if err != nil {
			return nil, err
		}
		episodes = append(episodes, episode)
	}
	return episodes, nil
}

// Episode drives the numbered episode. The error is the monitor's or the guard's; a policy's
// error is the episode's outcome.
func (t Trial) Episode(number int) (Episode, error) {
	t.Robot.Start(number)
	if err := t.Driver.Start(number); err != nil {
		return Episode{Outcome: Failed, Err: err}, nil //nolint:nilerr // It is the outcome.
	}
	return t.Drive()
}

// Drive goes on from wherever the robot is, until its episode ends.
func (t Trial) Drive() (e Episode, err error) {
	w, err := t.newWatcher()
	if err == nil && t.Guard != nil {
		err = t.Guard.Start(t.Model)
	}
	if err != nil {
		return e, err
	}
	var issued r2.Vec
	for {
		command, err := t.Driver.Command()
		if err == nil && !stats.Finite(command.X+command.Y) {
			err = ErrNotFinite
		}
		if err != nil {
			e.Outcome, e.Err = Failed, err
			return e, nil //nolint:nilerr // It is the outcome.
		}
		w.watch(&e, issued, command)
		if t.OpenSteps == 0 {
			e.Outcome = t.Robot.Outcome()
		}
		if e.Outcome != Running || t.OpenSteps > 0 && e.Steps >= t.OpenSteps {
			return e, nil
		}
		issued = w.pass(&e, command)
		t.Robot.Step(issued)
		e.Steps++
		e.Seconds = float64(e.Steps) / t.Robot.Rate()
	}
}

// Signals describes the samples: the robot's reading, and the policy's uncertainty if it has one.
func (t Trial) Signals() []ood.Signal {
	if t.Driver.Uncertainty != nil {
		return append(t.Robot.Signals(), ood.Signal{Name: "uncertainty"})
	}
	return t.Robot.Signals()
}

// Log gathers the samples of recorded episodes, with a stream for each.
func (t Trial) Log(episodes []Episode) ood.Log {
	log := ood.Log{Signals: t.Signals()}
	for number, e := range episodes {
		log.Streams = append(log.Streams, ood.NewStream(strconv.Itoa(number), e.Samples))
	}
	return log
}

// Summary counts what happened in some episodes.
type Summary struct {
	Episodes int `json:"episodes"`
	Goals    int `json:"goals"`
	Crashes  int `json:"crashes"`
	Timeouts int `json:"timeouts"`
	// Flagged counts the episodes with a caution or an alarm, and Alarms those with an alarm.
	Flagged int `json:"flagged"`
	Alarms  int `json:"alarms"`
	// GuardedSteps counts the steps in which the look-ahead overruled the policy.
	GuardedSteps int `json:"guarded_steps"`
	// MeanSteps is over all episodes, however they ended.
	MeanSteps float64 `json:"mean_steps"`
}

// Summarize counts outcomes and alarms.
func Summarize(episodes []Episode) Summary {
	var outcomes [Failed + 1]int
	var flagged, alarms, steps, guarded int
	for _, e := range episodes {
		outcomes[e.Outcome]++
		steps, guarded = steps+e.Steps, guarded+e.Guarded
		if e.Flagged {
			flagged++
		}
		if e.Alarmed {
			alarms++
		}
	}
	return Summary{
		Episodes: len(episodes), Goals: outcomes[Goal], Crashes: outcomes[Crash], Timeouts: outcomes[Timeout],
		Flagged: flagged, Alarms: alarms, GuardedSteps: guarded,
		MeanSteps: float64(steps) / float64(max(1, len(episodes))),
	}
}
