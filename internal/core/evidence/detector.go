// Package evidence turns residuals into tests, and sets the tests' limits.
//
// A CUSUM for each signal finds abrupt changes. Two moving averages over all signals find small lasting ones.
package evidence

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// runawayShare of its top speed is more than a nudge gives a parked robot.
	runawayShare = 0.25
	// In unfamiliar driving the evidence rises only to newEvidence, unless the robot stalls. Half a response
	// there may be a fault or the robot's way, so it holds a caution and does not latch.
	newEvidence = 0.6
	// The regression's errors count half where the novelty squared is halfTrust.
	halfTrust = 5
	// A gross score must last for grossSeconds and grossReadings more, which a glitch does not.
	grossSeconds, grossReadings = 0.1, 3
	// longestWindow, in seconds, bounds the wait after a reset.
	longestWindow = 15
)

// Model is one normal: what to expect, and how far from it a healthy robot strays.
type Model struct {
	predict.Model
	// Covariance, row-major, is that of the residuals in typical driving.
	Covariance []float64
	// Allowances holds, for each signal, the standard deviations that its CUSUM lets pass.
	Allowances []float64
	Slow       Slow
	Limits     [tests]Limit
	Record     Record
	// Gross is the score that raises a caution at once, or zero for none.
	Gross float64
	// Metrics is nil until Prepare.
	Metrics *Metrics
}

// Metrics are a model's covariances, factorised.
type Metrics struct {
	score *stats.Metric
	slow  [len(memories)]*stats.Metric
}

// Prepare checks the model and factorises it, once for all its detectors. It must not be changed afterwards.
func (m *Model) Prepare(signals []string) (err error) {
	if err := m.check(signals); err != nil {
		return err
	}
	m.Metrics = new(Metrics)
	m.Metrics.score, err = stats.NewMetric(signals, m.Covariance)
	for k := 0; k < len(memories) && err == nil; k++ {
		m.Metrics.slow[k], err = stats.NewMetric(slices.Repeat(signals, scoreKinds), m.Slow.Covariances[k])
	}
	return err
}

func (m *Model) check(signals []string) error {
	if err := m.Check(signals); err != nil {
		return err
	}
	for _, l := range m.Limits {
		if !(l.Caution > 0 && l.Alarm > l.Caution && stats.Finite(l.Alarm)) {
			return errors.New("each test's limit must be positive for a caution, and higher for an alarm")
		}
	}
	if !(m.Gross >= 0) {
		return errors.New("the gross score must not be negative")
	}
	return errors.Join(stats.CheckArray("covariance", m.Covariance, len(signals)*len(signals)),
		stats.CheckArray("list of allowances", m.Allowances, len(signals)), m.Slow.check(&m.Model))
}

// Detector weighs readings against a Model. It does not allocate after New.
type Detector struct {
	*predict.Predictor
	// Residuals and Typical, their standard deviations in the Covariance, hold one entry per signal.
	Residuals []Residual
	Typical   []float64
	// Score is the Mahalanobis distance of the last residuals, and Shares splits it among the signals.
	Score  float64
	Shares []float64
	// Driving says that the last reading was evidence.
	Driving bool

	model      *Model `state:"-"`
	smoothings []float64
	cusums     []cusum
	blocker    blocker
	slow       [len(memories)]mewma
	statistics [tests]float64
	// gross holds the latest scores, as far as they are trusted, and lasting is the least of them.
	gross   stats.History
	lasting float64

	// These remember the last seconds, for the cause and for a notice about a sensor.
	departures                    []departure
	shaking, tilts, repeats, last []float64
	fading                        float64

	scaled, scores, excess []float64 // scratch
}

// New checks a model, and returns a detector that starts from its first reading.
func New(m *Model, signals []string) (d *Detector, err error) {
	if m.Metrics == nil {
		m = new(*m)
		if err := m.Prepare(signals); err != nil {
			return nil, err
		}
	}
	n := len(signals)
	vector := func(perSignal int) []float64 { return make([]float64, perSignal*n) }
	d = &Detector{
		Predictor: predict.New(&m.Model), Residuals: make([]Residual, n), model: m, blocker: newBlocker(&m.Model),
		departures: make([]departure, n), shaking: vector(1), tilts: vector(1), repeats: vector(1), last: vector(1),
		fading: stats.Approach(causeSeconds, m.Rate),
		Shares: vector(1), gross: stats.NewHistory(int(grossSeconds*m.Rate) + grossReadings),
		scaled: vector(1), scores: vector(scoreKinds), excess: vector(sizes),
	}
	for k, seconds := range memories {
		d.slow[k] = mewma{metric: m.Metrics.slow[k], smoothing: blockSmoothing(seconds, m.Rate), average: vector(scoreKinds)}
	}
	for i, signal := range m.Signals {
		smoothing, test := stats.Approach(signal.Horizon, m.Rate), testOf(&signal)
		d.smoothings = append(d.smoothings, smoothing)
		d.cusums = append(d.cusums, cusum{
			weight: smoothing / (2 - smoothing), allowance: m.Allowances[i],
			ceiling: ceiling(test, m.Limits[test]),
		})
		d.Typical = append(d.Typical, math.Sqrt(m.Covariance[i*n+i]))
	}
	return d, nil
}

// trust is how much the regression's errors count, in driving of some novelty.
func trust(novelty float64) float64 { return 1 / (1 + novelty*novelty/halfTrust) }

// testOf says which test a signal's CUSUM belongs to.
func testOf(signal *predict.Signal) int {
	if signal.Commanded() || signal.Constant {
		return direct
	}
	return indirect
}

// Step takes a reading dt seconds after the last. A suspended one is no evidence.
func (d *Detector) Step(r *predict.Reading, dt float64, suspended bool) {
	driving, before := d.Predictor.Step(r, dt), d.statistics
	for i := range d.Residuals {
		d.Residuals[i].step(r.Values[i], &d.Expected[i], &d.model.Signals[i], d.smoothings[i])
		driving = driving || d.runsAway(i)
	}
	d.measure()
	d.Driving = driving && !suspended
	if !suspended && d.blocker.add(d.Residuals, d.Predictor, driving) {
		d.addBlock(&d.blocker.block)
	}
	if !d.Driving {
		return
	}
	d.countRepeats(r.Values)
	trusts := [...]float64{direct: 1, indirect: trust(d.Novelty)}
	d.statistics[direct], d.statistics[indirect] = 0, 0
	d.watchGross(trusts[indirect] * d.Score)
	for i, value := range r.Values {
		r, e, test := &d.Residuals[i], &d.Expected[i], testOf(&d.model.Signals[i])
		if z := r.Raw / r.Sigma; !e.Fresh && stats.Finite(z) {
			d.cusums[i].add(z, trusts[test])
			d.departures[i].add(d.fading, z*trusts[test], value-e.Value, e)
		}
		if sum := d.cusums[i].sum; sum > d.statistics[test] {
			d.statistics[test] = sum
		}
	}
	if d.Unfamiliar() && !d.stalls(r) && d.Evidence() > newEvidence {
		d.Limit(max(newEvidence, d.evidenceOf(&before)))
	}
}

// watchGross is a Shewhart chart of the score: a gross change shows in it sooner than in any sum.
func (d *Detector) watchGross(score float64) {
	d.gross.Push(score)
	d.lasting = score
	for ago := range int(grossSeconds*d.model.Rate) + grossReadings {
		d.lasting = min(d.lasting, d.gross.Ago(ago))
	}
}

func (d *Detector) addBlock(b *block) {
	d.model.Slow.score(b, d.scores, d.excess)
	n := len(d.tilts)
	for i := range n {
		d.shaking[i] += blockSeconds / causeSeconds * (d.scores[vibrationScore*n+i] - d.shaking[i])
		if d.model.Slow.Sigma[vibrationScore*n+i] > 0 && d.model.Slow.Bands[0] == 0 {
			d.tilts[i] += d.slow[0].smoothing / 2 * (b.trust*(d.excess[i]-d.scores[vibrationScore*n+i]) - d.tilts[i])
		}
	}
	d.model.Slow.standardise(d.scores, b.trust)
	for k := range d.slow {
		d.slow[k].add(d.scores)
		d.statistics[slowTests+k] = d.slow[k].distance
	}
}

// stalls reports whether no commanded signal shows more than a trace of its response.
func (d *Detector) stalls(r *predict.Reading) bool {
	for i, value := range r.Values {
		trace := outlierJitter * d.model.Signals[i].Jitter.Base
		if d.model.Signals[i].Commanded() && math.Abs(value) > trace {
			return false
		}
	}
	return d.statistics[direct] > 0
}

// runsAway reports whether a signal that should be at rest plainly is not. The robot is
// then not parked: it runs away, or takes commands that the monitor does not hear.
func (d *Detector) runsAway(i int) bool {
	signal, size := &d.model.Signals[i], math.Abs(d.Residuals[i].Average)
	return size > largestResidual*d.Residuals[i].Sigma && testOf(signal) == direct && size > runawayShare*signal.TopSpeed()
}

// Resync forgets the robot's motion, after a break in the readings.
func (d *Detector) Resync() {
	d.Predictor.Resync()
	d.blocker.resync()
}

// Restart forgets everything, for another run.
func (d *Detector) Restart() {
	d.Predictor.Restart()
	d.blocker.resync()
	d.Limit(0)
}

// measure finds the Score and the Shares.
func (d *Detector) measure() {
	for i := range d.Residuals {
		d.scaled[i] = d.Residuals[i].Raw * d.Typical[i] / d.Residuals[i].Sigma
	}
	d.Score = d.model.Metrics.score.Distance(d.scaled, d.Shares)
}

// Ignorance is how far a signal may be off because the log had no driving like this. For one that only the
// regression predicts, it includes half the share of the response that is no longer trusted.
func (d *Detector) Ignorance(signal int) float64 {
	e := &d.Expected[signal]
	if testOf(&d.model.Signals[signal]) == direct {
		return e.Slack()
	}
	return e.Slack() + (1-trust(d.Novelty))*math.Abs(e.Response)/2
}

// Surprise is the negative log-likelihood of the last residuals and of their jitter, but for a constant.
// Misfit is the worst residual, over its allowance.
func (d *Detector) Surprise() (surprise, misfit float64) {
	for i := range d.Residuals {
		r := &d.Residuals[i]
		z, jump := min(math.Abs(r.Average)/r.Sigma, largestResidual), min(math.Abs(r.jump)/r.jitter, outlierJitter)
		surprise += (z*z+jump*jump)/2 + math.Log((r.Sigma+d.Expected[i].Slack())*r.jitter)
		misfit = max(misfit, math.Abs(r.Average)/r.Sigma/d.model.Allowances[i])
	}
	return surprise, min(misfit, largestResidual)
}

// Evidence is that of the test which has come furthest.
func (d *Detector) Evidence() float64 {
	evidence := d.evidenceOf(&d.statistics)
	if d.model.Gross > 0 && d.lasting > d.model.Gross {
		return max(evidence, newEvidence)
	}
	return evidence
}

func (d *Detector) evidenceOf(statistics *[tests]float64) (evidence float64) {
	for k, statistic := range statistics {
		if e := d.model.Limits[k].Evidence(statistic); e > evidence {
			evidence = e
		}
	}
	return evidence
}

// Abrupt reports whether a signal has lately failed to follow its own command.
func (d *Detector) Abrupt() bool { return d.statistics[direct] > d.model.Limits[direct].Caution }

// Limit lowers every test to at most the given evidence. Zero forgets all of it.
func (d *Detector) Limit(evidence float64) {
	if evidence < newEvidence {
		d.gross.Fill(0)
		d.lasting = 0
	}
	for k, statistic := range d.statistics {
		most := d.model.Limits[k].statistic(evidence)
		if statistic <= most {
			continue
		}
		d.statistics[k] = most
		if k >= slowTests {
			floats.Scale(most/statistic, d.slow[k-slowTests].average)
		}
	}
	for i := range d.cusums {
		d.cusums[i].sum = min(d.cusums[i].sum, d.statistics[testOf(&d.model.Signals[i])])
	}
}

// Window is twice the readings in which a gross fault raises a caution.
func (d *Detector) Window() int {
	var readings [slowTests]float64
	for i, c := range d.cusums {
		test := testOf(&d.model.Signals[i])
		needed := d.model.Limits[test].Caution/(c.weight*largestResidual) + d.model.Signals[i].Horizon*d.model.Rate
		readings[test] = max(readings[test], needed)
	}
	if readings[direct] == 0 {
		readings[direct] = readings[indirect]
	}
	return int(math.Ceil(min(2*readings[direct], longestWindow*d.model.Rate)))
}

// Offsets returns, for each signal, the least lasting offset of it alone that raises the flag, in typical
// driving with familiar commands. It is +Inf for a signal that serves only to explain the others.
func (d *Detector) Offsets() []float64 {
	offsets := make([]float64, len(d.Typical))
	for i, typical := range d.Typical {
		offsets[i] = d.model.Allowances[i] * typical
		if d.model.Explanatory(i) || d.model.Signals[i].Supply {
			offsets[i] = math.Inf(1)
		}
		unit, sigma := make([]float64, len(d.scores)), d.model.Slow.Sigma[i]
		unit[i] = 1
		for k := range d.slow {
			if z := d.model.Limits[slowTests+k].Caution / d.slow[k].metric.Distance(unit, nil); z < largestScore && sigma > 0 {
				offsets[i] = min(offsets[i], z*sigma)
			}
		}
	}
	return offsets
}
