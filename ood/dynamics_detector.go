package ood

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/infer"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// These bound the memory and the time that a model file can ask for.
const (
	maxRate    = 100_000
	maxNormals = 32
)

// dynamicsDetector asks whether the robot responds to its commands as it did. It predicts each
// signal from the commands alone, and alarms when a sequential test finds a lasting change in
// the residual. It does so for each normal of a model.
type dynamicsDetector struct {
	model   *model `state:"-"`
	normals []normalDetector
	chosen  int                            // the normal that the robot is judged by
	proven  float64                        // seconds of driving that a current normal has fitted
	notices [][evidence.Rounded + 1]string // by signal, worded ahead so that a step does not allocate

	signatures []signature      // by signal
	estimator  *infer.Estimator // or nil
}

type normalDetector struct {
	*evidence.Detector
	*fitted.Normal `state:"-"`
	match
	evidence float64
}

// complete adds to a normal what follows from the rest of the model.
func (m *model) complete(normal evidence.Model) *evidence.Model {
	normal.Rate, normal.Positions = m.Rate, positions(m.Signals, m.Controls)
	normal.Motion, normal.Holds = make([]bool, len(m.Signals)), make([]bool, len(m.Signals))
	for i, signal := range m.Signals {
		normal.Motion[i] = signal.Motion
		normal.Holds[i] = signal.Kind == KindPosition || signal.Kind == KindEffort
	}
	return &normal
}

// watch returns the detector of one normal.
func (m *model) watch(normal *evidence.Model) (*evidence.Detector, error) {
	return evidence.New(m.complete(*normal), Names(m.Signals))
}

func (m *model) prepareDynamics() error {
	if m.Rate > maxRate {
		return fmt.Errorf("the model's rate of %g readings a second is above %d", m.Rate, maxRate)
	}
	if n := len(m.Normals); n < 1 || n > maxNormals {
		return fmt.Errorf("the model has %d normals, and may have %d: fit a new one on all the logs", n, maxNormals)
	}
	m.Normals = slices.Clone(m.Normals)
	for k := range m.Normals {
		m.Normals[k].Model = *m.complete(m.Normals[k].Model)
		if err := m.Normals[k].Prepare(Names(m.Signals)); err != nil {
			return err
		}
	}
	if m.Estimator == nil {
		return nil
	}
	return m.Estimator.Check(len(m.Signals), len(m.Controls))
}

func newDynamicsDetector(m *model) detector {
	detector := &dynamicsDetector{model: m, signatures: make([]signature, len(m.Signals))}
	for k := range m.Normals {
		watcher, _ := evidence.New(&m.Normals[k].Model, Names(m.Signals)) // it is prepared
		detector.normals = append(detector.normals, normalDetector{Detector: watcher, Normal: &m.Normals[k]})
	}
	if m.Estimator != nil {
		detector.estimator = infer.New(m.Estimator, len(m.Signals), m.Rate)
	}
	for _, name := range Names(m.Signals) {
		const consequence = ". Fit again if that is to stay"
		detector.notices = append(detector.notices, [...]string{
			evidence.Filtered: "the signal " + name + " has changed: it is smoother, as behind a new filter" + consequence,
			evidence.Rounded:  "the signal " + name + " has changed: it repeats itself, as if rounded or frozen" + consequence,
		})
	}
	return detector
}

func (d *dynamicsDetector) current() *normalDetector { return &d.normals[d.chosen] }

func (d *dynamicsDetector) step(s Sample, dt float64, suspended bool, status *Status) {
	reading := s.reading()
	for k := range d.normals {
		n := &d.normals[k]
		n.Step(&reading, dt, suspended)
		n.evidence = n.Evidence()
	}
	if len(d.normals) > 1 {
		status.ModeUncertain = d.match(s.Mode, dt)
	}
	status.Evidence = d.current().evidence
	d.remember(dt)
	n := d.current()
	status.Mode, status.Driving, status.Unfamiliar, status.Score = n.Mode, n.Driving, n.Unfamiliar(), n.Score
	copy(status.Shares, n.Shares)
	if e := d.estimator; e != nil {
		e.Step(&reading, n.Driving)
		status.Evidence, status.Estimates = max(status.Evidence, e.Evidence), e.Estimates
	}
	for i := range n.Expected {
		e, r := &n.Expected[i], &n.Residuals[i]
		status.Predictions[i], status.Residuals[i], status.Noise[i] = e.Value, r.Raw, r.Sigma
		if status.Ignorance[i] = n.Ignorance(i); !stats.Finite(status.Ignorance[i] + r.Sigma) {
			status.Score = math.NaN() // a command so large that the prediction overflowed
		}
	}
	// A stalled signal is smooth too.
	if signal, change := n.Sensor(); status.Evidence <= CautionEvidence || change == evidence.Unchanged {
		status.Notice = d.notices[signal][change]
	}
}

func (d *dynamicsDetector) resync() {
	for _, n := range d.normals {
		n.Resync()
	}
	if d.estimator != nil {
		d.estimator.Resync()
	}
}

func (d *dynamicsDetector) forget() {
	for _, n := range d.normals {
		n.Limit(0)
	}
	clear(d.signatures)
	if d.estimator != nil {
		d.estimator.Forget()
	}
}

func (d *dynamicsDetector) abrupt() bool { return d.current().Abrupt() }

func (d *dynamicsDetector) window() int {
	if d.estimator == nil {
		return d.current().Window()
	}
	return max(d.current().Window(), int(d.estimator.Window()*d.model.Rate))
}

// explain names a parameter if one is to blame, since that says more than the signal in which it shows.
func (d *dynamicsDetector) explain(*Status) (Cause, Symptom) {
	parameter, estimate := d.blame()
	if parameter == nil {
		return d.explainSignal()
	}
	cause := parameterCause(parameter, estimate.Value)
	if d.current().evidence <= CautionEvidence {
		return cause, Symptom{}
	}
	seen, symptom := d.explainSignal()
	cause.Signal, cause.Text = seen.Signal, cause.Text+"; "+seen.Text
	return cause, symptom
}

func (d *dynamicsDetector) explainSignal() (Cause, Symptom) {
	found := d.current().Explain()
	signal := d.model.Signals[found.Signal]
	cause := Cause{Signal: signal.Name, Text: signal.Name + " " + found.Change.String()}
	switch {
	case found.Size == 0:
	case found.Change.OfVibration():
		cause.Text += fmt.Sprintf(": %.2g times normal", found.Size)
	case found.Size < 0:
		cause.Size, cause.Text = found.Size, cause.Text+": "+quantity(-found.Size, signal.Unit)+" below normal"
	default:
		cause.Size, cause.Text = found.Size, cause.Text+": "+quantity(found.Size, signal.Unit)+" above normal"
	}
	return cause, d.symptom(found)
}

// quantity rounds a number other than zero to two digits, without an exponent, and adds its unit.
func quantity(x float64, unit string) string {
	decimals := max(0, 1-int(math.Floor(math.Log10(math.Abs(x)))))
	return strings.TrimSpace(fmt.Sprintf("%.*f %s", decimals, x, unit))
}
