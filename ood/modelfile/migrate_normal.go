package modelfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// These name the old parameters in their order. Brackets mark a list that is gone.
const (
	oldBudget = "budget.per_hour budget.low budget.high"
	oldSignal = "gain delay time_constant slew ensemble[] bend[] doubt[] offset min_command max_command max_step " +
		"horizon noise jitter vibration[] limits[] brake brake_is_signed brakes[] motion scale tolerance wander gusts " +
		"constant echo"
	oldCorrection = "scales low high weights points spacing ratio_spacing"
	oldSlowTest   = "alarm_limit quieter sigma averages floor usual_low usual_high usual_weights " +
		"tilt[] repeats resolution[]"
)

const (
	// A signal had seven limits. The first was for a weaker response, and the last for less vibration.
	oldLimits = 7
	// The slow test had three bands, and gave each signal three scores. A misfit comes after each.
	oldScores = 3
	// sweepPoints are tried across each command's range.
	sweepPoints = 64
	// wide is beyond any distance that can occur.
	wide = 1e3
)

// normalsTable takes what it can from the present table of a dynamics model.
func (m *migration) normalsTable(present param.Table) (old param.Table) {
	m.numbers, m.lists = map[string]*float64{}, map[string]*[]float64{}
	add := func(group, keys string) {
		for key := range strings.FieldsSeq(keys) {
			name, isList := strings.CutSuffix(group+key, "[]")
			p, kept := present.Find(name)
			if isList {
				m.lists[name] = new([]float64)
				p = param.Bind(name, m.lists[name], nil, "")
			} else if !kept {
				m.numbers[name] = new(float64)
				p = param.Bind(name, m.numbers[name], 0, "")
			}
			old = append(old, p)
		}
	}
	for k := range m.Normals {
		group := normalGroup(k)
		add(group, "covariance")
		if k == 0 {
			add(prefix, oldBudget)
			old = append(old, param.Require(prefix+"budget.extrapolated", new(bool), ""))
			add(prefix, "modes")
		}
		for _, s := range m.signals {
			add(group+s.Name+".", oldSignal)
		}
		add(group+"correction.", oldCorrection)
		add(group+"slow_test.", oldSlowTest)
	}
	return old
}

// upgradeNormal brings one normal up to date. A file of format 2 that was taught from one of format 1
// holds normals of both kinds. Those of format 1 have no scales, no correction and no slow test.
func (m *migration) upgradeNormal(normal *evidence.Model, group string) error {
	first, n := len(normal.Correction.Scales) == 0, len(normal.Signals)
	normal.Positions = make([]bool, n+len(m.controls))
	for i, signal := range normal.Signals {
		own := group + m.signals[i].Name
		if err := stats.CheckArray("list of limits", *m.lists[own+".limits"], oldLimits); err != nil {
			return fmt.Errorf("the model of %s: %w", m.signals[i].Name, err)
		}
		if first != (signal.Scale == 0) {
			return errors.New("the model has a signal's scale without its correction, or the reverse")
		}
	}
	normal.Slow.Bands = evidence.LowerBands()
	if first {
		addCorrection(normal)
		m.addSlowTest(normal, group)
	}
	err := cmp.Or(normal.Check(m.names()), stats.CheckArray("covariance", normal.Covariance, n*n))
	if err != nil {
		return err
	}
	m.addBends(normal, group)
	m.setLimits(normal, group)
	normal.Positions = nil
	return addMisfits(&normal.Slow, n)
}

// addCorrection makes each command an input that corrects nothing, and that is familiar wherever it stands.
func addCorrection(normal *evidence.Model) {
	c := &normal.Correction
	c.Scales = make([]float64, len(normal.Positions)+len(normal.Signals))
	for i := range normal.Signals {
		signal := &normal.Signals[i]
		signal.Scale = math.Abs(signal.Offset) + signal.Jitter.Base
		if signal.Commanded() {
			c.Scales[i] = max(signal.MaxCommand, -signal.MinCommand)
			signal.Scale = cmp.Or(signal.TopSpeed(), 1)
		}
	}
	c.Regression = stats.ZeroRegression(predict.RegressorCount(normal.Inputs()), len(normal.Signals))
	c.Familiar = predict.Familiar{Points: make([]float64, 2*normal.Inputs()), Spacing: wide}
}

// addBends has the regression do what each signal's curve did, which bent the gain at even steps across its commands.
func (m *migration) addBends(normal *evidence.Model, group string) {
	c := &normal.Correction
	for i, signal := range normal.Signals {
		bend := *m.lists[group+m.signals[i].Name+".bend"]
		if len(bend) == 0 || c.Scales[i] <= 0 {
			continue
		}
		input := floats.Count(stats.Positive, c.Scales[:i])
		first, terms := predict.SteadyTerms(&normal.Model, input, 0)
		sums := stats.NewLeastSquares(len(terms), 1)
		for k, u := range floats.Span(make([]float64, sweepPoints), signal.MinCommand, signal.MaxCommand) {
			_, terms = predict.SteadyTerms(&normal.Model, input, u/c.Scales[i])
			sums.Add(terms, []float64{signal.Response.Gain * u * bend[(2*k*(len(bend)-1)/(sweepPoints-1)+1)/2]}, 1)
		}
		curve, whole := sums.Solve(1/wide), stats.ZeroRegression(len(c.Regression.Low), len(normal.Signals))
		copy(whole.Low[first:], curve.Low)
		copy(whole.High[first:], curve.High)
		copy(whole.Row(i)[1+first:], curve.Weights[1:])
		whole.Row(i)[0] = curve.Weights[0]
		c.Regression = c.Regression.Plus(whole)
	}
}

// setLimits puts each alarm where the old one was, and the caution a little below.
func (m *migration) setLimits(normal *evidence.Model, group string) {
	const (
		// The old CUSUMs gathered evidence beyond one standard deviation, and this share of the top speed.
		tolerance = 0.02
		// Driving was familiar within so many spacings, or this distance.
		spacingFactor, leastSpacing = 1.5, 0.15
		// The slow test's memory lay between the two of today. A shorter one is noisier.
		shortFactor  = 1.4
		cautionShare = 0.75
	)
	n, slow := len(normal.Signals), cmp.Or(*m.numbers[group+"slow_test.alarm_limit"], firstSlowLimit)
	var limits []float64
	for i := range normal.Signals {
		signal, own := &normal.Signals[i], group+m.signals[i].Name
		signal.Noise.Speed = math.Hypot(signal.Noise.Speed, stats.Quantile(*m.lists[own+".doubt"], 0))
		excused := (tolerance + *m.numbers[own+".tolerance"]/2) * signal.TopSpeed() / math.Sqrt(normal.Covariance[i*n+i])
		normal.Allowances = append(normal.Allowances, 1+*m.numbers[own+".wander"]+excused)
		limits = append(limits, slices.Min((*m.lists[own+".limits"])[:oldLimits-1]))
	}
	familiar := &normal.Correction.Familiar
	familiar.Spacing = max(spacingFactor*familiar.Spacing, leastSpacing)
	// A fit's limits serve the indirect test, which the old CUSUMs all but left to the slow one.
	normal.Calibrate(evidence.Record{Seconds: float64(m.Samples) / m.Rate / float64(len(m.Normals))}, m.Budget)
	for test, alarm := range map[int]float64{0: stats.Median(limits), 2: shortFactor * slow, 3: slow} {
		normal.Limits[test] = evidence.Limit{Caution: cautionShare * alarm, Alarm: alarm}
	}
	normal.Record.Seen = normal.Limits
}

// addMisfits makes room in a slow test for the misfits, and leaves them out. Both memories get its covariance.
func addMisfits(s *evidence.Slow, n int) error {
	size := oldScores * n
	if err := stats.CheckArray("covariance of the averages", s.Covariances[0], size*size); err != nil {
		return err
	}
	covariance := mat.DenseCopyOf(mat.NewDiagDense(size+n, slices.Repeat([]float64{1}, size+n)))
	covariance.Copy(mat.NewDense(size, size, s.Covariances[0]))
	s.Covariances[0], s.Covariances[1] = covariance.RawMatrix().Data, covariance.RawMatrix().Data
	s.Sigma, s.Floor = append(s.Sigma, make([]float64, n)...), append(s.Floor, slices.Repeat([]float64{1}, n)...)
	s.Usual.Weights = append(s.Usual.Weights, make([]float64, n*(1+len(s.Usual.Low)))...)
	return nil
}

// firstSlowLimit is that of the slow test which addSlowTest makes.
const firstSlowLimit = 2

// addSlowTest gives a normal of format 1 a slow test that watches what its fast tests of vibration did.
func (m *migration) addSlowTest(normal *evidence.Model, group string) {
	const (
		// The highest band is about this many times the second difference: 1.55 for white noise, and 1 behind a filter.
		bandRatio = 1.25
		// The old test watched no vibration below least, and gathered evidence below this share of the usual.
		least, share = 0.003, 0.6
		// A signal whose vibration was unsteady in training got a limit above the usual.
		usualLimit = 10
		// A loss of vibration counted so many times as much as a gain.
		quieter = 2
	)
	n, s := len(normal.Signals), &normal.Slow
	ones := slices.Repeat([]float64{1}, oldScores*n)
	s.Usual = stats.ZeroRegression(predict.ContextTerms*normal.Inputs(), oldScores*n)
	s.Floor, s.Sigma, s.Bands, s.Quieter = slices.Clone(ones), make([]float64, oldScores*n), [...]float64{1, 0, 0}, quieter
	s.Repeats = ones[:n]
	s.Covariances[0] = stats.Flatten(mat.NewDiagDense(oldScores*n, ones))
	for i, signal := range normal.Signals {
		// The second difference had this level at this speed, and less by slope times the share of speed that was missing.
		own := group + m.signals[i].Name
		v := *m.lists[own+".vibration"]
		if len(v) != 3 || v[0] <= 0 || !signal.Commanded() {
			continue
		}
		level, speed, slope := v[0], v[1], v[2]
		speedTerm := predict.ContextTerms*floats.Count(stats.Positive, normal.Correction.Scales[:i]) + 1
		usualSpeed := math.Sqrt(speed / signal.TopSpeed())
		// The context is the root of the speed. The logarithm is right at the usual speed, and at half of it.
		restFall := -math.Log(1-slope/2) / (1 - math.Sqrt(0.5))
		row := s.Usual.Row(i)
		row[0], row[1+speedTerm] = math.Log(bandRatio*level)-restFall, restFall/usualSpeed
		s.Usual.High[speedTerm], s.Floor[i] = usualSpeed, least/3
		s.Sigma[(oldScores-1)*n+i] = -math.Log(share) * (*m.lists[own+".limits"])[oldLimits-1] / usualLimit
	}
}
