package sim

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Trial is a series of episodes. Two trials with one seed meet the same starts
// and the same noise, whatever else differs.
type Trial struct {
	World  World
	Policy Policy
	Seed   uint64
	// Model, if set, is watched by a fresh monitor in each episode. The cautious
	// policy drives while its flag is up, and nothing drives while it asks to stop.
	Model ood.Model
	// Monitor holds the monitor's options. The zero value means the defaults.
	Monitor ood.Options
	// Lookahead, if set, takes over from the policy ahead of danger. It has no
	// say while the monitor's flag is up, so it cannot undo an alarm.
	Lookahead *Lookahead
	// Excitation, if set, replaces the policies and the corridor.
	Excitation *Excitation
	// Record keeps each episode's samples.
	Record bool
}

// Excitation drives on open ground with uniformly random commands, which reveal
// the dynamics better than any policy's. A monitor watches without taking over.
type Excitation struct {
	// Hold is the number of steps that each command lasts.
	Hold int
	// Steps is the length of an episode.
	Steps int
}

// Episode is one drive from the start line.
type Episode struct {
	// Outcome stays Running under an Excitation, which has nothing to reach or hit.
	Outcome Outcome
	Steps   int
	// Alarmed says whether the monitor alarmed. It first did so at the reading
	// taken after AlarmStep steps, for this Cause.
	Alarmed   bool
	AlarmStep int
	Cause     string
	// Guarded counts the steps in which the look-ahead overruled the policy.
	Guarded int
	// Run holds, if the trial records, the reading at rest and one for each step.
	Run ood.Run
}

// Run drives episodes 0 to n-1.
func (t Trial) Run(n int) ([]Episode, error) {
	if n < 1 {
		return nil, cli.Usagef("the number of episodes must be at least 1, not %d", n)
	}
	if err := t.validate(); err != nil {
		return nil, err
	}
	var episodes []Episode
	robot := NewRobot(t.World, t.Seed)
	for number := range n {
		episode, err := t.drive(robot, number)
		if err != nil {
			return nil, err
		}
		episodes = append(episodes, episode)
	}
	return episodes, nil
}

func (t Trial) validate() error {
	if e := t.Excitation; e != nil && (e.Hold < 1 || e.Steps < 1) {
		return cli.Usagef("an excitation needs a hold and a length of at least 1 step, not %d and %d", e.Hold, e.Steps)
	}
	if t.Lookahead != nil {
		if err := t.Lookahead.Validate(); err != nil {
			return err
		}
	}
	return errors.Join(t.World.Validate(), t.Policy.Validate())
}

func (t Trial) drive(robot *Robot, number int) (Episode, error) {
	var watcher *watcher
	if t.Model != nil {
		var err error
		if watcher, err = newWatcher(t.Model, cmp.Or(t.Monitor, ood.DefaultOptions())); err != nil {
			return Episode{}, err
		}
	}
	robot.Start(number)
	var (
		episode Episode
		issued  r2.Vec
		status  ood.Status
	)
	pilot := t.pilot(robot, number, &episode)
	for {
		time, seen := float64(robot.Steps())*Period, robot.Observe()
		if t.Record {
			episode.record(number, time, seen.Velocity, issued)
		}
		if watcher != nil {
			status = watcher.watch(time, seen.Velocity, issued, t.Policy.Command(seen))
		}
		if status.Alarm && !episode.Alarmed {
			episode.Alarmed, episode.AlarmStep, episode.Cause = true, robot.Steps(), status.Cause
		}
		if t.ends(robot, &episode) {
			return episode, nil
		}
		issued = pilot(&status)
		robot.Step(issued)
	}
}

// ends brings the episode's result up to date, and reports whether it is final.
func (t Trial) ends(robot *Robot, episode *Episode) bool {
	episode.Steps = robot.Steps()
	if t.Excitation != nil {
		return episode.Steps >= t.Excitation.Steps
	}
	episode.Outcome = robot.Outcome()
	return episode.Outcome != Running
}

// pilot returns what chooses each command of an episode.
func (t Trial) pilot(robot *Robot, number int, episode *Episode) func(*ood.Status) r2.Vec {
	if t.Excitation != nil {
		// The complement keeps the commands' stream apart from the robot's noise.
		return t.Excitation.pilot(robot, rand.New(rand.NewPCG(^t.Seed, uint64(number))))
	}
	return func(status *ood.Status) r2.Vec {
		switch {
		case status.Stop:
			return r2.Vec{}
		case status.Fallback:
			return Cautious().Command(robot.Observe())
		}
		command, guarded := t.Lookahead.Command(robot, t.Policy)
		if guarded {
			episode.Guarded++
		}
		return command
	}
}

func (e Excitation) pilot(robot *Robot, random *rand.Rand) func(*ood.Status) r2.Vec {
	var held r2.Vec
	return func(*ood.Status) r2.Vec {
		if robot.Steps()%e.Hold == 0 {
			held = r2.Vec{X: 2*random.Float64() - 1, Y: 2*random.Float64() - 1}
		}
		return held
	}
}

func (e *Episode) record(number int, time float64, reading, issued r2.Vec) {
	if e.Run.Name == "" {
		e.Run.Name = strconv.Itoa(number)
	}
	both := []float64{reading.X, reading.Y, issued.X, issued.Y}
	e.Run.Samples = append(e.Run.Samples, ood.Sample{Time: time, Values: both[:2:2], Command: both[2:]})
}

// Log gathers the samples of recorded episodes, one run each.
func Log(episodes []Episode) ood.Log {
	log := ood.Log{Features: Features()}
	for _, e := range episodes {
		log.Runs = append(log.Runs, e.Run)
	}
	return log
}

// Summary counts what happened in some episodes.
type Summary struct {
	Episodes int `json:"episodes"`
	Goals    int `json:"goals"`
	Crashes  int `json:"crashes"`
	Timeouts int `json:"timeouts"`
	// Alarms counts the episodes with an alarm.
	Alarms int `json:"alarms"`
	// GuardedSteps counts the steps in which the look-ahead overruled the policy.
	GuardedSteps int `json:"guarded_steps"`
	// MeanSteps is over all episodes, however they ended.
	MeanSteps float64 `json:"mean_steps"`
}

// Summarize counts outcomes and alarms.
func Summarize(episodes []Episode) Summary {
	var outcomes [Failed + 1]int
	var alarms, steps, guarded int
	for _, e := range episodes {
		outcomes[e.Outcome]++
		steps += e.Steps
		guarded += e.Guarded
		if e.Alarmed {
			alarms++
		}
	}
	return Summary{
		Episodes: len(episodes), Goals: outcomes[Goal], Crashes: outcomes[Crash], Timeouts: outcomes[Timeout],
		Alarms: alarms, GuardedSteps: guarded, MeanSteps: float64(steps) / float64(max(1, len(episodes))),
	}
}
