package evidence

import (
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// A departure that lasts for lastingShare of its run is taken to go on, since a black box ends soon after its alarm.
const lastingShare = 1.0 / 15

// Teach returns a model for which a drive is normal too, and which still lacks its limits. The parent counts
// as so many readings. The predictions move towards the drive, and each test is then widened in
// just the directions in which the drive departs from them. A test is as wide on the other
// side, so the parent's driving stays normal if it counts for as much as the drive. The drive is left as one fold.
func Teach(d *predict.Drive, parent *Model, readings int, signals []string) (*Model, error) {
	m := *parent
	m.Metrics = nil
	whole, folds := predict.Teach(d, parent.Model, readings)
	m.Model = whole
	m.Allowances, m.Covariance = slices.Clone(m.Allowances), slices.Clone(m.Covariance)
	m.Slow.Sigma, m.Slow.Repeats = slices.Clone(m.Slow.Sigma), slices.Clone(m.Slow.Repeats)
	// Models that never saw each fold show what more such driving would bring. But they excuse
	// what is new to them, which the whole model no longer does.
	for _, predictors := range [][]predict.Model{folds, {whole}} {
		h, err := holdOut(d, predictors)
		if err == nil {
			err = m.widen(h, parent, readings, signals)
		}
		if err != nil {
			return nil, err
		}
		for k := range d.Rows {
			d.Rows[k].Fold = 0
		}
	}
	for k := range m.Limits {
		m.Limits[k] = unlimited
	}
	return &m, nil
}

// widen makes the tests hold a drive's residuals.
func (m *Model) widen(h *heldOut, parent *Model, readings int, signals []string) error {
	lasting := map[int]float64{} // seconds, by run
	for _, k := range h.driving {
		lasting[h.Rows[k].Run] += lastingShare / h.Rate
	}
	for i := range m.Signals {
		m.widenSignal(i, h, lasting)
	}
	blocks := h.cutBlocks(&m.Model)
	m.Slow.Usual = parent.Slow.Usual
	m.Slow.refitUsual(blocks, &m.Model, float64(readings/blockReadings(h.Rate)))
	for k := range blocks {
		blocks[k].judge(&m.Slow)
	}
	for j, sigma := range m.Slow.Sigma {
		if sigma > 0 {
			m.Slow.Sigma[j] = max(sigma, robustDeviation(blocks, j))
		}
	}
	for _, b := range blocks {
		m.Slow.standardise(b.scores, b.trust)
	}
	return m.cover(blocks, func(run int) float64 { return lasting[run] }, signals)
}

// widenSignal makes one signal's spreads hold its residuals, and its CUSUM their lasting departures.
func (m *Model) widenSignal(i int, h *heldOut, lasting map[int]float64) {
	signal := &m.Signals[i]
	before := typical(h.smooth(i, signal, nil))
	residuals := h.refitSpreads(i, signal, signal.Noise, signal.Jitter)
	if signal.Commanded() { // a lasting departure is then one of the gain, and grows with the speed
		share := h.highest(lasting, func(n int) float64 {
			if response := h.expected[i][h.driving[n]].Response; math.Abs(response) > runawayShare*signal.TopSpeed() {
				return residuals[n].Clean / response
			}
			return 0
		})
		signal.Noise.Speed = max(signal.Noise.Speed, share/(coverShare*m.Allowances[i]))
		residuals = h.smooth(i, signal, residuals)
		for _, j := range []int{levelScore*len(m.Signals) + i, gainScore*len(m.Signals) + i} {
			if m.Slow.Sigma[j] > 0 {
				m.Slow.Sigma[j] = max(m.Slow.Sigma[j], share*signal.TopSpeed())
			}
		}
	}
	z := h.highest(lasting, func(n int) float64 { return residuals[n].Average / residuals[n].Sigma })
	// A wide allowance, such as a simulator's, already holds much of the lesson, and need not widen with the spread.
	growth := typical(residuals) / before
	m.Allowances[i] = max(min(m.Allowances[i], outlierJitter), m.Allowances[i]/growth, z/coverShare)
	m.Slow.Repeats[i] = max(m.Slow.Repeats[i], h.repeats(i))
	m.rescale(i, growth)
}

// rescale multiplies one signal's standard deviation in the Covariance.
func (m *Model) rescale(signal int, factor float64) {
	n := len(m.Signals)
	for other := range n {
		m.Covariance[signal*n+other] *= factor
		m.Covariance[other*n+signal] *= factor
	}
}

// highest returns the greatest size that some measure of each driving reading keeps for a lasting time. Most
// readings of that time must show it on one side of zero, so that noise does not pass for it.
func (h *heldOut) highest(lasting map[int]float64, measure func(n int) float64) (size float64) {
	values := make([]float64, len(h.driving))
	for n := range values {
		values[n] = measure(n)
	}
	for from, half := 0, 0; from == 0 || from+half < len(values); from += half {
		seconds := stats.Clamp(lasting[h.Rows[h.driving[from]].Run], causeSeconds, memories[0])
		half = int(math.Ceil(seconds * h.Rate / 2))
		window := slices.Clone(values[from:min(len(values), from+2*half)])
		size = max(size, stats.Quantile(window, 1-mostShare), -stats.Quantile(window, mostShare))
	}
	return size
}

// refitUsual moves the usual sizes towards those of some blocks. It counts as so many blocks itself.
func (s *Slow) refitUsual(blocks []heldBlock, m *predict.Model, weight float64) {
	sums, none := s.gather(blocks, m, -1), make([]float64, len(s.Floor))
	m.EachContext(func(context []float64, share float64) {
		sums.Add(stats.Column(context, func(x *float64) float64 { return math.Sqrt(*x) }), none, weight*share)
	})
	s.Usual = s.Usual.Plus(sums.Solve(shrinkage))
}
