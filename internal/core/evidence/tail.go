package evidence

import "math"

// leastFreedom is the fewest peaks that a tail's scale counts as known from.
const leastFreedom = 20

// priorPeaks is how many excursions of an ideal CUSUM, whose tail is exp(-S),
// are added to the ones seen. They steady a tail that is fitted to a few.
const priorPeaks = 5

// tail models the highest peaks of a CUSUM as exponential above a base, which
// is their limiting law. It averages over what the peaks leave unknown about the
// scale, so a short log gets a wider margin by itself.
type tail struct {
	base   float64
	count  float64 // peaks above base
	excess float64 // the sum of their heights above base
}

// fitTail takes the top 2√n of n peaks. Where draws is not nil,
// each peak counts as often as its window was drawn.
func fitTail(e *excursions, draws []int) tail {
	peaks := e.peaks
	top := max(0, min(len(peaks), keptPeaks-1, int(2*math.Sqrt(float64(e.count)))))
	t := tail{base: heightAt(peaks, top+1)}
	for _, p := range peaks[:top] {
		weight := 1.0
		if draws != nil {
			weight = float64(draws[p.window])
		}
		t.count += weight
		t.excess += weight * (p.height - t.base)
	}
	return t
}

// scale is the mean excess, and freedom the number of peaks that it counts as known from.
// Few peaks mostly mean a quiet test, and no wider doubt.
func (t tail) scale() float64   { return (t.excess + priorPeaks) / (t.count + priorPeaks) }
func (t tail) freedom() float64 { return max(t.count+priorPeaks, leastFreedom) }

// above is the number of peaks above limit to expect in a log of the same length.
func (t tail) above(limit float64) float64 {
	return max(1, t.count) * math.Pow(1+max(0, limit-t.base)/(t.scale()*t.freedom()), -t.freedom())
}

// likelyAbove is the same for the likeliest scale alone.
func (t tail) likelyAbove(limit float64) float64 {
	return t.count * math.Exp(-max(0, limit-t.base)/t.scale())
}

// limit is the inverse of above.
func (t tail) limit(count float64) float64 {
	return t.base + t.scale()*t.freedom()*(math.Pow(max(1, t.count)/count, 1/t.freedom())-1)
}
