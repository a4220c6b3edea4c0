// Package advice tells a person what a fitted model can and cannot yet do.
package advice

import (
	"fmt"
	"math"
	"strings"

	"github.com/ood-monitor/ood_monitor/ood"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

const (
	// A direction's range of commands is judged in this many bands, each of
	// which should be held for enoughSeconds.
	bands         = 3
	enoughSeconds = 5.0
	// A start or a stop is a change of half the largest command within stepSeconds.
	stepSeconds = 1.0
	enoughSteps = 6
	// slightShare of the largest command is a correction and no manoeuvre.
	slightShare = 0.03
)

// exercise counts how each signal was commanded.
type exercise struct {
	model   dynamics
	signals []signalExercise
}

type signalExercise struct {
	// reach and seconds are for the positive commands, and then the negative ones.
	reach   [2]float64
	seconds [2][bands]float64
	largest float64
	steps   int
	recent  []float64 // the commands of the last stepSeconds, or since the last step
}

func newExercise(model dynamics) exercise {
	c := exercise{model: model}
	for i, signal := range model.Normals[0].Signals {
		if model.Signals[i].Kind == ood.KindPosition { // it has no speeds to hold
			signal.MinCommand, signal.MaxCommand = 0, 0
		}
		c.signals = append(c.signals, signalExercise{reach: [2]float64{signal.MaxCommand, signal.MinCommand},
			largest: max(signal.MaxCommand, -signal.MinCommand)})
	}
	return c
}

// manoeuvres reports whether any signal is commanded by more than a correction.
func (c *exercise) manoeuvres(r reading) bool {
	for i, u := range r.Command[:min(len(r.Command), len(c.signals))] {
		if largest := c.signals[i].largest; !r.Inhibited && largest > 0 && math.Abs(u) >= slightShare*largest {
			return true
		}
	}
	return false
}

func (c *exercise) add(r reading) {
	for i, u := range r.Command[:min(len(r.Command), len(c.signals))] {
		a := &c.signals[i]
		if r.first {
			a.recent = nil
		}
		if r.Inhibited || a.largest == 0 {
			continue
		}
		for side, reach := range a.reach {
			if u*reach > 0 {
				a.seconds[side][int(min(u/reach*bands, bands-1))] += 1 / c.model.Rate
			}
		}
		if a.recent = append(a.recent, u); float64(len(a.recent)) > stepSeconds*c.model.Rate+1 {
			a.recent = a.recent[1:]
		}
		if math.Abs(u-a.recent[0]) >= a.largest/2 {
			a.steps, a.recent = a.steps+1, a.recent[len(a.recent)-1:]
		}
	}
}

// missing lists the speeds and turns that the log lacks.
func (c *exercise) missing() []string {
	var gaps []string
	twist := false
	for _, a := range c.signals {
		twist = twist || a.largest > 0
	}
	for i, a := range c.signals {
		name := c.model.Signals[i].Name
		directions, usual := signal.Directions(name)
		if a.largest == 0 && (!usual || !twist || len(c.model.Controls) > 0) {
			continue // the robot cannot be told to move that way
		}
		for side, direction := range directions {
			gaps = append(gaps, a.missingBands(side, direction, c.model.Signals[i].Unit)...)
		}
		if a.largest > 0 && a.steps < enoughSteps {
			gaps = append(gaps, fmt.Sprintf("brisk starts and stops in %s (%d so far)", name, a.steps))
		}
	}
	return gaps
}

// missingBands judges the commands from zero to one side's reach.
func (a *signalExercise) missingBands(side int, direction, unit string) []string {
	width := math.Abs(a.reach[side]) / bands
	if width*bands <= slightShare*a.largest {
		return []string{direction + ", at any speed"}
	}
	var gaps []string
	for band := 0; band < bands; band++ {
		from, held := band, 0.0
		for ; band < bands && a.seconds[side][band] < enoughSeconds; band++ {
			held += a.seconds[side][band]
		}
		if band > from {
			speeds := strings.TrimSpace(fmt.Sprintf("%.2g to %.2g %s", float64(from)*width, float64(band)*width, unit))
			gaps = append(gaps, fmt.Sprintf("%s at %s (%.0f s so far)", direction, speeds, held))
		}
	}
	return gaps
}
