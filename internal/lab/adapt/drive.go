package adapt

import (
	"github.com/ood-monitor/ood_monitor/internal/desk/identify"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/ood"
)

// A probe is probeSeconds of random commands, each held for holdSeconds.
const probeSeconds, holdSeconds = 30, 2

// DriveTarget is a differential drive among the shelves, made anew for each seed.
// Its record ends with a probe on open floor, since a policy that crashes before
// the bend shows too little of how the robot turns.
func DriveTarget(robot func(seed uint64) (warehouse.Robot, error)) Target[warehouse.Follower] {
	return func(policy warehouse.Follower, seed uint64, episodes int, record bool) (log ood.Log, goals int, err error) {
		trial := warehouse.Trial{Policy: policy, Record: record}
		if trial.Robot, err = robot(seed); err != nil {
			return log, 0, err
		}
		driven, err := trial.Run(episodes)
		if goals = warehouse.Summarize(driven).Goals; err != nil || !record {
			return log, goals, err
		}
		trial.Policy, trial.OpenFloor = warehouse.NewRandom(int(holdSeconds*trial.Robot.Rate()), seed), probeSeconds
		probe, err := trial.Episode(episodes)
		return trial.Log(append(driven, probe)), goals, err
	}
}

// UpdateDrive is the Update of a differential drive's ranges. Its gap is the larger
// of the two axes'.
func UpdateDrive(r train.DriveRanges, seen identify.Result) (train.DriveRanges, float64, error) {
	forward, err := updateAxis(&r.Forward, seen, "vx")
	if err != nil {
		return r, 0, err
	}
	turn, err := updateAxis(&r.Turn, seen, "wz")
	return r, max(forward, turn), err
}

// updateAxis moves the parameters that the log pins down, and those that it rules
// out where they are. The rest stay: gentle driving says nothing of the brakes.
func updateAxis(ranges *train.AxisRanges, seen identify.Result, name string) (gap float64, err error) {
	axis := seen.Axes[name]
	if gap, err = seen.Gap(ranges.Centre(), axis.Fit, name); err != nil || axis.Response == nil {
		return gap, err // a fit without even a gain is nothing to move towards
	}
	around := train.AroundResponse(axis.Fit, 1)
	for i, p := range axis.Posterior.Parameters() {
		from, to := ranges.List()[i], *around.List()[i]
		if e := p.Estimate; e != nil {
			to = train.Range{min(to[0], e.Low), max(to[1], e.High)}
		} else {
			kept := train.AroundResponse(axis.Fit, 0)
			*kept.List()[i] = *from
			if harm, err := seen.Gap(kept.Centre(), axis.Fit, name); err != nil || harm < Agreement/2 {
				continue
			}
		}
		if from == &ranges.Slew || from == &ranges.Brake {
			*from = reciprocal(towards(reciprocal(*from), reciprocal(to)))
		} else {
			*from = towards(*from, to)
		}
	}
	return gap, nil
}

// reciprocal turns limits into the times that they take, in which no limit lies
// next to a high one, and back.
func reciprocal(r train.Range) train.Range {
	for i, x := range r {
		if x != 0 {
			r[i] = 1 / x
		}
	}
	return r
}
