package ood

import (
	"errors"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
)

const (
	// echoTolerance, as a share of a large command, is finer than any sensor, and coarser than a float32.
	echoTolerance = 2e-6
	// echoSeconds is how old a command an echo may repeat.
	echoSeconds = 1.0
	// An echo matches this share of all readings. Behind an acceleration limit it
	// matches fewer, but then nearly all of those under a steady command.
	echoShare       = 0.9
	steadyEchoShare = 0.98
)

// checkEcho refuses odometry that is computed from the commands, which would
// fit perfectly and never alarm. Where other signals remain, it marks and names the echoes.
func (d *drive) checkEcho(m *predict.Model, of *model) (notices []string, err error) {
	measured := 0
	for i, signal := range of.Signals {
		modelled, judged := &m.Signals[i], false
		if modelled.Commanded() {
			modelled.Echo, judged = d.echoes(i, max(modelled.MaxCommand, -modelled.MinCommand))
		}
		if modelled.Echo {
			notices = append(notices,
				signal.Name+" only echoes its command (open_loop), so it will show no change of the floor")
		} else if judged || (!signal.Motion && !modelled.Constant) {
			measured++
		}
	}
	if len(notices) > 0 && measured == 0 {
		return nil, errors.New("the readings only echo the commands (open_loop odometry), so no change could ever show: " +
			"set open_loop to false in the base's controller, or fit on a gyro or on lidar odometry")
	}
	return notices, nil
}

// echoes reports whether a signal repeats its commands, and whether it was
// commanded enough to tell.
func (d *drive) echoes(i int, reach float64) (echo, judged bool) {
	var all, matched, steady, steadyMatched float64
	memory, held := int(echoSeconds*d.Rate)+1, 0
	for k, r := range d.Rows {
		u := r.Command[i]
		if held++; k == 0 || u != d.Rows[k-1].Command[i] {
			held = 0
		}
		if math.Abs(u) <= restCommand*reach {
			continue
		}
		// One reading ahead too, for a log that pairs each reading with its own command.
		nearby := d.Rows[max(0, k-memory):min(k+2, len(d.Rows))]
		match := 0.0
		if slices.ContainsFunc(nearby, func(n predict.Row) bool { return math.Abs(n.Command[i]-r.Values[i]) <= echoTolerance*reach }) {
			match = 1
		}
		all, matched = all+1, matched+match
		if held > 2*memory {
			steady, steadyMatched = steady+1, steadyMatched+match
		}
	}
	judged = all >= minDrivingReadings
	return judged && (matched >= echoShare*all || (steady >= minDrivingReadings && steadyMatched >= steadyEchoShare*steady)), judged
}
