// Package advice tells a person what a fitted model can and cannot yet do.
package advice

import (
	"fmt"
	"math"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// A direction's range of commands is judged in this many bands, each of
	// which should be held for enoughSeconds.
	bands         = 3
	enoughSeconds = 5.0
	// A start or a stop is a change of half the largest command within stepSeconds.
	stepSeconds = 1.0
	enoughSteps = 6
	// slightCommand, in m/s or rad/s, is a correction and no manoeuvre.
	slightCommand = 0.02
)

// missing lists the speeds and turns that the log lacks. The log has the
// model's features.
func missing(model *ood.Dynamics, log ood.Log) []string {
	var gaps []string
	for i, axis := range model.Axes {
		name := model.Features[i]
		if !axis.Commanded() && name != "vx" && name != "wz" {
			continue // most bases cannot be told to move that way
		}
		negative, positive := directions(name)
		gaps = append(gaps, missingBands(model, log, i, positive, axis.MaxCommand)...)
		gaps = append(gaps, missingBands(model, log, i, negative, axis.MinCommand)...)
		largest := max(axis.MaxCommand, -axis.MinCommand)
		if steps := countSteps(log, i, largest/2, int(math.Ceil(stepSeconds*model.Rate))); largest >= slightCommand && steps < enoughSteps {
			gaps = append(gaps, fmt.Sprintf("brisk starts and stops in %s (%d so far)", name, steps))
		}
	}
	return gaps
}

func directions(feature string) (negative, positive string) {
	switch feature {
	case "vx":
		return "reversing", "driving forward"
	case "vy":
		return "moving right", "moving left"
	case "wz":
		return "turning right", "turning left"
	}
	return "negative " + feature, "positive " + feature
}

// missingBands judges the commands from zero to reach, which may be negative.
func missingBands(model *ood.Dynamics, log ood.Log, i int, direction string, reach float64) []string {
	if math.Abs(reach) < slightCommand {
		return []string{direction + ", at any speed"}
	}
	var seconds [bands]float64
	for _, run := range log.Runs {
		for _, s := range run.Samples {
			if share := s.Command[i] / reach; !s.Inhibited && share > 0 {
				seconds[int(min(share*bands, bands-1))] += 1 / model.Rate
			}
		}
	}
	var gaps []string
	for band := 0; band < bands; band++ {
		from, held := band, 0.0
		for ; band < bands && seconds[band] < enoughSeconds; band++ {
			held += seconds[band]
		}
		if band > from {
			width := math.Abs(reach) / bands
			gaps = append(gaps, fmt.Sprintf("%s at %.2g to %.2g %s (%.0f s so far)",
				direction, float64(from)*width, float64(band)*width, model.Signals.Find(model.Features[i]).Unit, held))
		}
	}
	return gaps
}

// countSteps counts changes of the command by size within so many readings.
func countSteps(log ood.Log, i int, size float64, within int) int {
	steps := 0
	for _, run := range log.Runs {
		for k, since := 0, 0; k < len(run.Samples); k++ {
			now, then := run.Samples[k], run.Samples[max(since, k-within)]
			if !now.Inhibited && math.Abs(now.Command[i]-then.Command[i]) >= size {
				steps, since = steps+1, k
			}
		}
	}
	return steps
}
