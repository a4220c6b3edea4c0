package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// blockSeconds of driving make one observation of the slow test.
	blockSeconds = 0.5
	// Vibration is measured in so many bands. The highest, by the sixth difference, lies
	// where any filter shows most. The others are over bandSeconds, and over twice that.
	bands, bandSeconds = 3, 0.1
	// A block has so many sizes for each signal: the bands, and then the misfit.
	sizes = bands + 1
	// wildScales keeps a glitch from ruining a running sum.
	wildScales = 100
)

// block sums up about half a second of driving.
type block struct {
	// level holds each signal's mean residual, and then its mean in the direction of the response.
	level []float64
	// sizes holds each signal's vibration in one band after another, from the highest, and then its misfit.
	// A lower band is the mean size of the second difference of means over its span. The misfit is that of the residual.
	sizes []float64
	// context is the root of the mean of predict.Predictor.Context, and trust how much its errors count.
	context []float64
	trust   float64
}

func (b *block) clone() block {
	return block{slices.Clone(b.level), slices.Clone(b.sizes), slices.Clone(b.context), b.trust}
}

// blocker cuts residuals into blocks.
type blocker struct {
	block
	signals []predict.Signal `state:"-"`
	length  int              // readings in a block
	spans   [2]int           // and in each band's sums
	count   int

	recent stats.History // the residuals of all signals, reading after reading
	needed int           // the readings that the bands reach over,
	known  int           // and those of them since the last break
	second []float64     // the running second differences, like bands
}

func newBlocker(m *predict.Model) blocker {
	n, span := len(m.Signals), max(2, int(math.Round(bandSeconds*m.Rate)))
	b := blocker{
		block: block{level: make([]float64, 2*n), sizes: make([]float64, sizes*n),
			context: make([]float64, predict.ContextTerms*m.Inputs())},
		signals: m.Signals, length: blockReadings(m.Rate), spans: [2]int{span, 2 * span},
		needed: 6*span + 1, second: make([]float64, 2*n),
	}
	b.recent = stats.NewHistory(b.needed * n)
	return b
}

func blockReadings(rate float64) int { return max(1, int(math.Round(blockSeconds*rate))) }

// resync marks a break in the residuals.
func (b *blocker) resync() { b.known = 0 }

// add takes one reading, and reports whether it completes the block. Only driving counts.
func (b *blocker) add(residuals []Residual, p *predict.Predictor, driving bool) bool {
	if p.Steps == 2 { // a lost reading would pass for a jolt
		b.push(residuals, 0.5)
	}
	b.push(residuals, 1)
	if !driving || !p.Warm() || b.known < b.needed {
		return false
	}
	if b.count == b.length {
		b.count, b.trust = 0, 0
		clear(b.level)
		clear(b.sizes)
		clear(b.context)
	}
	b.gather(residuals, p)
	if b.count++; b.count < b.length {
		return false
	}
	b.finish()
	return true
}

// push remembers a point that lies so far from the last towards the residuals.
func (b *blocker) push(residuals []Residual, share float64) {
	b.known = min(b.known+1, b.needed)
	h, n := &b.recent, len(residuals)
	for i := range residuals {
		wild := wildScales * b.signals[i].Scale
		now := (1-share)*h.Ago(n-1) + share*stats.Clamp(residuals[i].Clean, -wild, wild)
		h.Push(now)
		for band, span := range &b.spans {
			b.second[band*n+i] += now - 3*h.Ago(span*n) + 3*h.Ago(2*span*n) - h.Ago(3*span*n)
		}
	}
}

func (b *blocker) gather(residuals []Residual, p *predict.Predictor) {
	n := len(b.signals)
	for i := range n {
		e := &p.Expected[i]
		ago := func(readings int) float64 { return b.recent.Ago(readings*n + n - 1 - i) }
		off := e.Unexplained(ago(0))
		// An excused error counts as a usual one, and not as none.
		b.sizes[bands*n+i] += max(math.Abs(off), min(math.Abs(ago(0)), residuals[i].jitter))
		b.level[i] += off
		b.level[n+i] += off * stats.Clamp(e.Response/b.signals[i].Scale, -1, 1)
		b.sizes[i] += math.Abs(ago(0) + ago(6) - 6*(ago(1)+ago(5)) + 15*(ago(2)+ago(4)) - 20*ago(3))
	}
	for j, second := range b.second {
		b.sizes[n+j] += math.Abs(second)
	}
	for j, term := range p.Context() {
		b.context[j] += term
	}
	b.trust += trust(p.Novelty)
}

// finish turns the sums into means.
func (b *blocker) finish() {
	n, count := len(b.signals), float64(b.count)
	b.trust /= count
	floats.Scale(1/count, b.level)
	// On white noise these divisors give each band about the size of a reading's jitter.
	for band, divisor := range [sizes]int{8, b.spans[0], b.spans[1], 1} {
		floats.Scale(1/(count*float64(divisor)), b.sizes[band*n:][:n])
	}
	for j, sum := range b.context {
		b.context[j] = math.Sqrt(sum / count)
	}
}
