// Package digest condenses a stream of any length into something small enough to draw, in constant memory.
package digest

const (
	// binsPerThreshold is the finest resolution. The threshold is always the
	// edge of a bin, so no bin mixes readings under it and over it.
	binsPerThreshold = 24
	// maxThresholds is the reach of the bins. Beyond it, how far is no news.
	maxThresholds = 48
	// bulk is the share of the scores that a histogram must reach, which
	// leaves the odd glitch to the last bin.
	bulk = 0.99
	// shownBins is how many bins Bins returns: two thresholds at the finest.
	shownBins = 2 * binsPerThreshold
)

// Histogram counts scores in bins that are scaled to their threshold.
type Histogram struct {
	threshold float64
	counts    [binsPerThreshold * maxThresholds]int
	total     int
}

// NewHistogram returns an empty histogram of scores with a positive threshold.
func NewHistogram(threshold float64) *Histogram {
	return &Histogram{threshold: threshold}
}

// Add counts a score. One that is not a number counts as the highest.
func (h *Histogram) Add(score float64) {
	bin := len(h.counts) - 1
	if position := score / h.threshold * binsPerThreshold; position < float64(bin) {
		bin = int(max(position, 0))
	}
	if score <= h.threshold {
		bin = min(bin, binsPerThreshold-1)
	}
	h.counts[bin]++
	h.total++
}

// Bins are the counts of equal intervals from zero. The last also counts every
// score beyond it.
type Bins struct {
	Width  float64 `json:"bin_width"`
	Counts []int   `json:"counts"`
}

// Shares returns each count as a share of all.
func (b Bins) Shares() []float64 {
	total := 0
	for _, count := range b.Counts {
		total += count
	}
	shares := make([]float64, len(b.Counts))
	for i, count := range b.Counts {
		shares[i] = float64(count) / float64(max(total, 1))
	}
	return shares
}

// Bins returns the finest bins that reach the bulk of the scores of h and of
// the others, which share its threshold, so that they can be compared.
func (h *Histogram) Bins(others ...*Histogram) Bins {
	reach := h.reach()
	for _, other := range others {
		reach = max(reach, other.reach())
	}
	merge := 1
	for merge*shownBins < reach || binsPerThreshold%merge != 0 {
		merge++
	}
	bins := Bins{Width: h.threshold * float64(merge) / binsPerThreshold, Counts: make([]int, shownBins)}
	for i, count := range h.counts {
		bins.Counts[min(i/merge, shownBins-1)] += count
	}
	return bins
}

// reach returns how many of the finest bins hold the bulk of the scores.
func (h *Histogram) reach() int {
	bins := 0
	for sum := 0; float64(sum) < bulk*float64(h.total); bins++ {
		sum += h.counts[bins]
	}
	return bins
}
