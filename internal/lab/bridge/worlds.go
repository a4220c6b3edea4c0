package bridge

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// worlds knows which world is in force. The world parameter and the schedule both
// set it, and the later of the two wins.
type worlds struct {
	name     string
	loaded   map[string]*world
	read     func(name string) (*world, error)
	schedule []change // still to come, soonest first
	// refuse is told why a world was refused. It is nil until open has run.
	refuse func(error)
}

// world is one that has been loaded for the robot.
type world struct {
	description string
	enter       func()
}

type change struct {
	seconds float64
	name    string
}

// check loads a world when it is set, so that a bad one is refused and an edited
// file is read again. The first is left to open, whose error can give the cause.
func (w *worlds) check() param.Check[string] {
	return param.Check[string]{
		Rule: "a valid world file or one of " + strings.Join(toy.WorldNames(), ", ") + "; for MuJoCo, " +
			strings.Join(mujoco.WorldNames(), ", "),
		OK: func(name string) bool {
			if w.refuse == nil {
				return true
			}
			err := w.load(name)
			if err != nil {
				w.refuse(err)
			}
			return err == nil
		},
	}
}

// open loads the first world and all the scheduled ones.
func (w *worlds) open(read func(string) (*world, error), schedule []string, refuse func(error)) error {
	w.loaded, w.read, w.refuse = map[string]*world{}, read, refuse
	for _, entry := range schedule {
		when, name, found := strings.Cut(entry, ":")
		seconds, err := strconv.ParseFloat(when, 64)
		if valid := found && err == nil && seconds >= 0; !valid {
			return fmt.Errorf("parameter world_schedule: %q is not SECONDS:WORLD, such as \"30:floor\"", entry)
		}
		if err := w.load(name); err != nil {
			return fmt.Errorf("parameter world_schedule: %w", err)
		}
		w.schedule = append(w.schedule, change{seconds, name})
	}
	slices.SortStableFunc(w.schedule, func(a, b change) int { return cmp.Compare(a.seconds, b.seconds) })
	return w.load(w.name)
}

func (w *worlds) load(name string) error {
	world, err := w.read(name)
	if err == nil {
		w.loaded[name] = world
	}
	return err
}

// at returns the world in force, seconds after the robot set off.
func (w *worlds) at(seconds float64) *world {
	for len(w.schedule) > 0 && w.schedule[0].seconds <= seconds {
		w.name, w.schedule = w.schedule[0].name, w.schedule[1:]
	}
	return w.loaded[w.name]
}
