package adapt

import (
	"github.com/ood-monitor/ood_monitor/internal/desk/identify"
	"github.com/ood-monitor/ood_monitor/internal/lab/train"
)

// UpdateDrive is the Update of a differential drive's ranges. Its gap is the larger
// of the two signals'.
func UpdateDrive(r train.DriveRanges, seen identify.Result) (train.DriveRanges, float64, error) {
	forward, err := updateSignal(&r.Forward, seen, "vx")
	if err != nil {
		return r, 0, err
	}
	turn, err := updateSignal(&r.Turn, seen, "wz")
	return r, max(forward, turn), err
}

// updateSignal moves the parameters that the log pins down, and those that it rules
// out where they are. The rest stay: gentle driving says nothing of the brakes.
func updateSignal(ranges *train.SignalRanges, seen identify.Result, name string) (gap float64, err error) {
	signal := seen.Signals[name]
	if gap, err = seen.Gap(ranges.Centre(), signal.Fit, name); err != nil || signal.Response == nil {
		return gap, err // a fit without even a gain is nothing to move towards
	}
	around := train.AroundResponse(signal.Fit, 1)
	for i, p := range signal.Posterior.Parameters() {
		from, to := ranges.List()[i], *around.List()[i]
		if e := p.Estimate; e != nil {
			to = train.Range{min(to[0], e.Low), max(to[1], e.High)}
		} else {
			kept := train.AroundResponse(signal.Fit, 0)
			*kept.List()[i] = *from
			if harm, err := seen.Gap(kept.Centre(), signal.Fit, name); err != nil || harm < Agreement/2 {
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
