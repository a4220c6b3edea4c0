package ood

import (
	"fmt"
	"math"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
)

// dynamicsDetector runs a detector for each normal of a Dynamics model.
type dynamicsDetector struct {
	model   *Dynamics `state:"-"`
	normals []normalDetector
	chosen  int                            // the normal that the robot is judged by
	proven  float64                        // seconds of driving that a current normal has fitted
	notices [][evidence.Rounded + 1]string // by feature, worded ahead so that a step does not allocate

	signatures []signature // by feature
	remembered float64     // the evidence that they account for
	lateness   lateness
}

type normalDetector struct {
	*evidence.Detector
	Normal `state:"-"`
	match
	evidence   float64
	yardsticks []float64 // a size for each feature that all normals share
}

func (d *Dynamics) newDetector() (detector, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	detector := &dynamicsDetector{model: d, signatures: make([]signature, len(d.Features)), lateness: newLateness(d.Info())}
	for _, normal := range d.Normals() {
		watcher, err := d.watch(normal.model(d.Rate))
		if err != nil {
			return nil, err
		}
		detector.normals = append(detector.normals, normalDetector{Detector: watcher, Normal: normal})
		detector.normals[len(detector.normals)-1].yardsticks = detector.normals[0].Typical
	}
	for _, name := range d.Features {
		const consequence = ", so its vibration is not watched: fit again if that is to stay"
		detector.notices = append(detector.notices, [...]string{
			evidence.Filtered: "the signal " + name + " has changed: it is smoother, as behind a new filter" + consequence,
			evidence.Rounded:  "the signal " + name + " has changed: it repeats itself, as if rounded or frozen" + consequence,
		})
	}
	return detector, nil
}

func (d *dynamicsDetector) current() *normalDetector { return &d.normals[d.chosen] }

func (d *dynamicsDetector) step(s Sample, dt float64, suspended bool, status *Status) {
	reading := s.reading()
	for k := range d.normals {
		n := &d.normals[k]
		n.Step(&reading, dt, suspended)
		n.evidence = n.Evidence()
	}
	status.Evidence = d.current().evidence
	if len(d.normals) > 1 {
		status.Evidence, status.ModeUncertain = d.match(s.Mode, dt)
	}
	d.remember(status.Evidence)
	n := d.current()
	status.Mode, status.Driving, status.Unfamiliar, status.Score = n.Mode, n.Driving, n.Unfamiliar, n.Score(status.Shares)
	for i := range n.Expected {
		e, r := &n.Expected[i], &n.Residuals[i]
		status.Predictions[i], status.Residuals[i], status.Noise[i] = e.Value, r.Raw, r.Noise
		if status.Ignorance[i] = math.Sqrt(e.Doubt*e.Doubt + e.Slack*e.Slack); !finite(status.Ignorance[i]) {
			status.Score = math.NaN() // a command so large that the prediction overflowed
		}
	}
	if !suspended {
		d.lateness.step(s.Values, dt, n.Detector, status.Evidence)
	}
	feature, change := n.Sensor()
	status.Notice = d.notices[feature][change]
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
	d.remembered = 0
}

func (d *dynamicsDetector) excuse() bool {
	if !d.lateness.excuse() {
		return false
	}
	for _, n := range d.normals {
		n.Limit(quietEvidence)
	}
	return true
}

func (d *dynamicsDetector) window() int { return d.current().Window() }

func (d *dynamicsDetector) explain(status *Status) (string, Symptom) {
	found := d.current().Explain(status.Shares)
	status.Culprit = d.model.Features[found.Feature]
	return d.cause(found), d.symptom(found)
}

func (d *dynamicsDetector) cause(found evidence.Finding) string {
	name := d.model.Features[found.Feature]
	cause := name + " " + found.Change.String()
	switch {
	case d.current().Axes[found.Feature].Scale == 0 || found.Size == 0: // a version-1 model keeps its words
		return cause
	case found.Change.OfVibration():
		return fmt.Sprintf("%s: %.2g times normal", cause, found.Size)
	}
	size, side := quantity(math.Abs(found.Size), d.model.Signals.Find(name).Unit), "above"
	if found.Size < 0 {
		side = "below"
	}
	return fmt.Sprintf("%s: %s %s normal", cause, size, side)
}

// quantity rounds a number other than zero to two digits, without an exponent, and adds its unit.
func quantity(x float64, unit string) string {
	decimals := max(0, 1-int(math.Floor(math.Log10(math.Abs(x)))))
	return strings.TrimSpace(fmt.Sprintf("%.*f %s", decimals, x, unit))
}
