package evidence

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/ood/internal/num"
	"github.com/ood-monitor/ood_monitor/ood/internal/predict"
)

const (
	// blockSeconds of driving make one observation of the slow test.
	blockSeconds = 0.5
	// Vibration is measured in so many bands. The highest, by the sixth difference, lies
	// where any filter shows most. The others are over bandSeconds, and over twice that.
	bands, bandSeconds = 3, 0.1
	// wildScales keeps a glitch from ruining a running sum.
	wildScales = 100
)

// block sums up about half a second of driving.
type block struct {
	// level holds each feature's mean residual, and then its mean in the direction of the response.
	level []float64
	// bands holds each feature's vibration in one band after another, from the highest.
	// Below that, it is the mean size of the second difference of means over the band's span.
	bands []float64
	// context is the root of the mean of predict.Predictor.Context, and weight how familiar it was.
	context []float64
	weight  float64
}

func (b *block) clone() block {
	return block{slices.Clone(b.level), slices.Clone(b.bands), slices.Clone(b.context), b.weight}
}

// blocker cuts residuals into blocks.
type blocker struct {
	block
	axes   []predict.Axis
	length int            // readings in a block
	spans  [bands - 1]int // and in each band's sums
	count  int

	ring   int       // readings that recent has room for,
	known  int       // and that it holds since the last break
	newest int       // the place of the last of them
	recent []float64 // a ring of residuals, all features side by side
	second []float64 // the running second differences, like bands
}

func newBlocker(m *predict.Model) blocker {
	n, span := len(m.Axes), max(2, int(math.Round(bandSeconds*m.Rate)))
	return blocker{
		block: block{level: make([]float64, 2*n), bands: make([]float64, bands*n), context: make([]float64, predict.ContextTerms*m.Inputs())},
		axes:  m.Axes, length: blockReadings(m.Rate), spans: [bands - 1]int{span, 2 * span},
		ring: 6*span + 1, recent: make([]float64, n*(6*span+1)), second: make([]float64, (bands-1)*n),
	}
}

func blockReadings(rate float64) int { return max(1, int(math.Round(blockSeconds*rate))) }

// resync marks a break in the residuals.
func (b *blocker) resync() { b.known = 0 }

// ago returns the residuals of so many readings ago.
func (b *blocker) ago(readings int) []float64 {
	n := len(b.axes)
	at := (b.newest - readings) * n
	if at < 0 {
		at += len(b.recent)
	}
	return b.recent[at:][:n]
}

// add takes one reading, and reports whether it completes the block. Only driving counts.
func (b *blocker) add(residuals []Residual, p *predict.Predictor, driving bool) bool {
	if p.Steps == 2 { // a lost reading would pass for a jolt
		b.push(residuals, 0.5)
	}
	b.push(residuals, 1)
	if !driving || !p.Warm() || b.known < b.ring {
		return false
	}
	if b.count == b.length {
		b.count, b.weight = 0, 0
		clear(b.level)
		clear(b.bands)
		clear(b.context)
	}
	b.gather(p)
	if b.count++; b.count < b.length {
		return false
	}
	b.finish()
	return true
}

// push adds to the ring a point that lies so far from the last towards the residuals.
func (b *blocker) push(residuals []Residual, share float64) {
	n, last := len(residuals), b.ago(0)
	if b.newest, b.known = b.newest+1, min(b.known+1, b.ring); b.newest == b.ring {
		b.newest = 0
	}
	now := b.ago(0)
	for i := range residuals {
		wild := wildScales * b.axes[i].Scale
		now[i] = (1-share)*last[i] + share*num.Clamp(residuals[i].Clean, -wild, wild)
	}
	for band, span := range b.spans {
		one, two, three, second := b.ago(span), b.ago(2*span), b.ago(3*span), b.second[band*n:][:n]
		for i := range second {
			second[i] += now[i] - 3*one[i] + 3*two[i] - three[i]
		}
	}
}

func (b *blocker) gather(p *predict.Predictor) {
	n := len(b.axes)
	r0, r1, r2, r3, r4, r5, r6 := b.ago(0), b.ago(1), b.ago(2), b.ago(3), b.ago(4), b.ago(5), b.ago(6)
	for i := range n {
		e := &p.Expected[i]
		off := e.Unexplained(r0[i])
		b.level[i] += off
		b.level[n+i] += off * num.Clamp(e.Response/b.axes[i].Scale, -1, 1)
		b.bands[i] += math.Abs(r0[i] + r6[i] - 6*(r1[i]+r5[i]) + 15*(r2[i]+r4[i]) - 20*r3[i])
	}
	for j, second := range b.second {
		b.bands[n+j] += math.Abs(second)
	}
	floats.Add(b.context, p.Context())
	b.weight += p.Familiarity
}

// finish turns the sums into means.
func (b *blocker) finish() {
	n, count := len(b.axes), float64(b.count)
	b.weight /= count
	floats.Scale(1/count, b.level)
	// On white noise these divisors give each band about the size of a reading's jitter.
	for band, divisor := range [bands]int{8, b.spans[0], b.spans[1]} {
		floats.Scale(1/(count*float64(divisor)), b.bands[band*n:][:n])
	}
	for j, sum := range b.context {
		b.context[j] = math.Sqrt(sum / count)
	}
}
