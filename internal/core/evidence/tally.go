package evidence

import (
	"cmp"
	"slices"
)

const (
	// keptPeaks bounds the memory of each test's record, however long the log.
	keptPeaks = 1024
	// windowBlocks make one window: the unit in which the slow test's peaks are taken,
	// and within which the peaks of several tests are one false alarm.
	windowBlocks = 10
)

// peak is the top of one excursion of a test. An excursion is at most one false alarm
// however many readings it spans, which is how calibration respects correlation in time.
type peak struct {
	height float64
	window int
}

// excursions collects the highest peaks of one test.
type excursions struct {
	peaks   []peak
	count   int // of all peaks
	current peak
}

func (e *excursions) observe(sum float64, window int) {
	if sum > e.current.height {
		e.current = peak{sum, window}
	} else if sum == 0 && e.current.height > 0 {
		e.peaks, e.count, e.current = append(e.peaks, e.current), e.count+1, peak{}
		if len(e.peaks) == 2*keptPeaks {
			e.sort()
		}
	}
}

// sort leaves the highest peaks, highest first.
func (e *excursions) sort() {
	slices.SortStableFunc(e.peaks, func(a, b peak) int { return cmp.Compare(b.height, a.height) })
	e.peaks = e.peaks[:min(len(e.peaks), keptPeaks)]
}

// heightAt returns the height of the rank-th highest of sorted peaks, or zero.
func heightAt(peaks []peak, rank int) float64 {
	if rank > len(peaks) {
		return 0
	}
	return peaks[rank-1].height
}

// Tally records how high a detector's tests rise on healthy driving.
type Tally struct {
	// Readings counts those that were evidence.
	Readings int

	fast [][changes]excursions // by signal
	slow []float64             // the greatest distance in each window
	// The sums, over so many blocks, of the squares of that distance and of each average.
	blocks, squared float64
	power           []float64
}

// Observe takes the state of a detector that has just stepped.
func (t *Tally) Observe(d *Detector) {
	if !d.Driving {
		return
	}
	if t.fast == nil {
		t.fast = make([][changes]excursions, len(d.tests))
		t.power = make([]float64, len(d.slow.average))
	}
	window := t.Readings / (windowBlocks * d.slow.blocker.length)
	if t.Readings++; window == len(t.slow) {
		t.slow = append(t.slow, 0)
	}
	t.slow[window] = max(t.slow[window], d.slow.distance)
	if t.Readings%d.slow.blocker.length == 0 {
		t.blocks, t.squared = t.blocks+1, t.squared+d.slow.distance*d.slow.distance
		for j, average := range d.slow.average {
			t.power[j] += average * average
		}
	}
	for i := range d.tests {
		for k, sum := range &d.tests[i].sums {
			t.fast[i][k].observe(sum, window)
		}
	}
}

// EndRun closes the excursions that are under way.
func (t *Tally) EndRun() {
	for i := range t.fast {
		for k := range changes {
			t.fast[i][k].observe(0, 0)
		}
	}
}

func (t *Tally) finish() {
	t.EndRun()
	for i := range t.fast {
		for k := range changes {
			t.fast[i][k].sort()
		}
	}
}

// fastPeaks returns, highest first, the greatest share of its limit that any fast test
// reached in each window.
func (t *Tally) fastPeaks(limits [][]float64) []float64 {
	shares, noisiest := make([]float64, len(t.slow)), make([][2]float64, len(t.slow))
	for i := range t.fast {
		for k := range changes {
			seen := map[int]bool{}
			for _, p := range t.fast[i][k].peaks {
				share := p.height / limits[i][k]
				if two := &noisiest[p.window]; k == Noisier && !seen[p.window] {
					seen[p.window], two[0], two[1] = true, max(two[0], share), max(two[1], min(two[0], share))
					share = two[0] + corroboration*two[1]
				}
				shares[p.window] = max(shares[p.window], share)
			}
		}
	}
	return descending(shares)
}

func descending(values []float64) []float64 {
	return slices.SortedFunc(slices.Values(values), func(a, b float64) int { return cmp.Compare(b, a) })
}

// Restart clears the fast tests for a new run. The slow one goes on, since runs may be
// too short to show how far it strays in a working day.
func (d *Detector) Restart() {
	for i := range d.tests {
		clear(d.tests[i].sums[:])
	}
}

// Continue takes over the tests' state from the detector of another fold.
func (d *Detector) Continue(from *Detector) {
	for i := range d.tests {
		d.tests[i].sums = from.tests[i].sums
	}
	d.Resync()
	copy(d.sensors, from.sensors)
	d.slow.distance = from.slow.distance
	copy(d.slow.average, from.slow.average)
}
