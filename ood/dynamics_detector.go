package ood

import (
	"fmt"
	"math"
	"strings"

	"github.com/ood-monitor/ood_monitor/ood/internal/evidence"
)

// With several normals, the robot is judged by the one that fits best.
const (
	// The others keep at most this much more evidence than it, so that one of them can
	// take over at once when the mode changes, and still alarm as soon on a fault.
	rivalLead = 0.3
	// Another takes over when its evidence is less by this much. Until each of
	// another name has this much more, the mode is uncertain.
	switchMargin = 0.1
)

// dynamicsDetector runs a detector for each normal of a Dynamics model.
type dynamicsDetector struct {
	model   *Dynamics
	normals []normalDetector
	current *normalDetector
	notices [][evidence.Rounded + 1]string // by feature, worded ahead so that a step does not allocate
}

type normalDetector struct {
	*evidence.Detector
	Normal
	evidence float64
}

func (d *Dynamics) newDetector() (detector, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	detector := &dynamicsDetector{model: d}
	for _, normal := range d.Normals() {
		watcher, err := d.watch(normal.model(d.Rate))
		if err != nil {
			return nil, err
		}
		detector.normals = append(detector.normals, normalDetector{Detector: watcher, Normal: normal})
	}
	detector.current = &detector.normals[0]
	for _, name := range d.Features {
		const consequence = ", so its vibration is not watched: fit again if that is to stay"
		detector.notices = append(detector.notices, [...]string{
			evidence.Filtered: "the signal " + name + " has changed: it is smoother, as behind a new filter" + consequence,
			evidence.Rounded:  "the signal " + name + " has changed: it repeats itself, as if rounded or frozen" + consequence,
		})
	}
	return detector, nil
}

func (d *dynamicsDetector) step(s Sample, dt float64, suspended bool, status *Status) {
	reading := s.reading()
	for k := range d.normals {
		n := &d.normals[k]
		n.Step(&reading, dt, suspended)
		n.evidence = n.Evidence()
	}
	status.Evidence = d.current.evidence
	if len(d.normals) > 1 {
		status.Evidence, status.ModeUncertain = d.match(s.Mode)
	}
	n := d.current
	status.Mode, status.Driving, status.Unfamiliar, status.Score = n.Mode, n.Driving, n.Unfamiliar, n.Score(status.Shares)
	for i := range n.Expected {
		e, r := &n.Expected[i], &n.Residuals[i]
		status.Predictions[i], status.Residuals[i], status.Noise[i] = e.Value, r.Raw, r.Noise
		if status.Ignorance[i] = math.Sqrt(e.Doubt*e.Doubt + e.Slack*e.Slack); !finite(status.Ignorance[i]) {
			status.Score = math.NaN() // a command so large that the prediction overflowed
		}
	}
	feature, change := n.Sensor()
	status.Notice = d.notices[feature][change]
}

// match chooses the current normal, among those of the given mode if there are any.
// It returns the least evidence of those that can vouch for the robot. One that is
// unfamiliar with the commands cannot, unless it was chosen before.
func (d *dynamicsDetector) match(mode string) (least float64, uncertain bool) {
	told := false
	for k := range d.normals {
		if n := &d.normals[k]; mode != "" && n.Mode == mode {
			if told = true; d.current.Mode != mode {
				d.current = n
			}
		}
	}
	least = d.current.evidence
	for k := range d.normals {
		n := &d.normals[k]
		if (told && n.Mode != mode) || (n.Unfamiliar && !d.current.Unfamiliar) {
			continue
		}
		margin := switchMargin
		if d.current.Unfamiliar && !n.Unfamiliar {
			margin = -switchMargin
		}
		if least = min(least, n.evidence); n.evidence+margin < d.current.evidence {
			d.current = n
		}
	}
	for k := range d.normals {
		n := &d.normals[k]
		uncertain = uncertain || (!told && n.Mode != d.current.Mode && n.evidence < d.current.evidence+switchMargin)
		if n.evidence > least+rivalLead {
			n.Limit(least + rivalLead)
		}
	}
	return least, uncertain
}

func (d *dynamicsDetector) resync() {
	for _, n := range d.normals {
		n.Resync()
	}
}

func (d *dynamicsDetector) forget() {
	for _, n := range d.normals {
		n.Limit(0)
	}
}

func (d *dynamicsDetector) window() int { return d.current.Window() }

func (d *dynamicsDetector) cause(status *Status) string {
	found := d.current.Explain(status.Shares)
	name := d.model.Features[found.Feature]
	cause := name + " " + found.Change.String()
	switch {
	case d.current.Axes[found.Feature].Scale == 0 || found.Size == 0: // a version-1 model keeps its words
		return cause
	case found.Change.OfVibration():
		return fmt.Sprintf("%s: %.2g times normal", cause, found.Size)
	}
	size, side := strings.TrimSpace(twoDigits(math.Abs(found.Size))+" "+d.model.Signals.Find(name).Unit), "above"
	if found.Size < 0 {
		side = "below"
	}
	return fmt.Sprintf("%s: %s %s normal", cause, size, side)
}

// twoDigits rounds a positive number for people, without an exponent.
func twoDigits(x float64) string {
	return fmt.Sprintf("%.*f", max(0, 1-int(math.Floor(math.Log10(x)))), x)
}
