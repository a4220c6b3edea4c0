package warehouse

import (
	"errors"
	"math"
	"strconv"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/ood"
)

// ErrNotFinite ends the episode of a policy that asks for NaN or infinity.
var ErrNotFinite = errors.New("the policy's command is not finite")

// Guard stands between the policy and the wheels.
type Guard interface {
	// Start begins an episode, whose samples have the features of robot.
	Start(robot ood.Log, rate float64) error
	// Pass takes a reading and the policy's answer, and returns what the robot gets.
	Pass(reading ood.Sample, command r2.Vec) (r2.Vec, ood.Status)
}

// Trial is a series of episodes. Trials of one robot meet the same picks, days
// and noise, whatever else differs.
type Trial struct {
	Robot  Robot
	Policy Policy
	// Guard is nil where nothing watches.
	Guard Guard
	// OpenFloor, if set, removes the shelves and the goal, and is the length of an
	// episode in seconds. A guard watches there without taking over.
	OpenFloor float64
	// Record keeps each episode's samples and poses.
	Record bool
}

// Episode is one drive from the start.
type Episode struct {
	// Outcome stays Running on an open floor. Err says why it is Failed.
	Outcome sim.Outcome
	Err     error
	Steps   int
	Seconds float64
	// Clearance is the least room that was left to a shelf, in metres.
	Clearance float64
	// Alarmed says whether the monitor alarmed. It first did so at AlarmTime, for this Cause.
	Alarmed   bool
	AlarmTime float64
	Cause     string
	// Run and Poses hold, if the trial records, the start and each step.
	Run   ood.Run
	Poses []Pose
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

// Episode drives the numbered episode. The error is the guard's; a policy's
// error is the episode's outcome.
func (t Trial) Episode(number int) (Episode, error) {
	if t.Guard != nil {
		if err := t.Guard.Start(t.Log(nil), t.Robot.Rate()); err != nil {
			return Episode{}, err
		}
	}
	t.Robot.Start(number)
	e := Episode{Run: ood.Run{Name: strconv.Itoa(number)}}
	if e.Err = t.Policy.Start(number); e.Err == nil {
		e.Err = t.drive(NewCourse(number, t.Robot.Rate()), &e)
	}
	if e.Err != nil {
		e.Outcome = sim.Failed
	}
	return e, nil
}

func (t Trial) drive(course *Course, e *Episode) error {
	var issued r2.Vec
	for {
		command, err := t.Policy.Command(course.Observe(t.Robot.Read()))
		if err != nil {
			return err
		}
		if !(r2.Norm2(command) < math.Inf(1)) {
			return ErrNotFinite
		}
		issued = t.watch(issued, command, e)
		if e.Outcome != sim.Running || t.OpenFloor > 0 && e.Seconds >= t.OpenFloor {
			return nil
		}
		t.Robot.Step(issued)
		if outcome := course.Advance(t.Robot.Pose()); t.OpenFloor == 0 {
			e.Outcome, e.Clearance = outcome, course.clearance
		}
		e.Steps, e.Seconds = course.steps, course.Seconds()
	}
}

// watch shows the latest reading to the record and the guard, and returns the next command.
func (t Trial) watch(issued, command r2.Vec, e *Episode) r2.Vec {
	if !t.Record && t.Guard == nil {
		return command
	}
	sample := sim.Sample(t.Robot, e.Steps, issued)
	if policy, ok := t.Policy.(Uncertain); ok {
		sample.Values, sample.Command = append(sample.Values, policy.Uncertainty()), append(sample.Command, 0)
	}
	if t.Record {
		e.Run.Samples, e.Poses = append(e.Run.Samples, sample), append(e.Poses, t.Robot.Pose())
	}
	if t.Guard == nil {
		return command
	}
	passed, status := t.Guard.Pass(sample, command)
	if status.Alarm && !e.Alarmed {
		e.Alarmed, e.AlarmTime, e.Cause = true, e.Seconds, status.Cause
	}
	if t.OpenFloor > 0 {
		return command
	}
	return passed
}

// Log gathers the samples of recorded episodes, one run each.
func (t Trial) Log(episodes []Episode) ood.Log {
	log := t.Robot.Describe()
	if _, ok := t.Policy.(Uncertain); ok {
		log.Features = append(log.Features, "uncertainty")
		log.Signals = append(log.Signals, ood.Signal{Name: "uncertainty", Role: ood.RoleMeasured})
	}
	for _, e := range episodes {
		log.Runs = append(log.Runs, e.Run)
	}
	return log
}

// Summarize counts outcomes and alarms.
func Summarize(episodes []Episode) sim.Summary {
	plain := make([]sim.Episode, len(episodes))
	for i, e := range episodes {
		plain[i] = sim.Episode{Outcome: e.Outcome, Steps: e.Steps, Alarmed: e.Alarmed}
	}
	return sim.Summarize(plain)
}
