package fleet

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// precision is the least scatter that a relative value is taken to have, so
	// that logs without noise prove nothing.
	precision = 1e-4
	// priorFreedom is how many degrees of freedom the fleet's variance is worth
	// beside a robot's own.
	priorFreedom = 4
	// leastPast is the share of a period's weight below which a mode has no past.
	leastPast = 0.1
	// maxFreedom keeps the tails of Student's t heavy, as those of real days are.
	maxFreedom = 30
)

// shape is a change that begins after the onset, and is complete at the end: at
// once for a step, and otherwise evenly.
type shape struct {
	onset, end int
	step       bool
}

func (s shape) at(period int) float64 {
	switch {
	case period <= s.onset || s.end == s.onset:
		return 0
	case s.step:
		return 1
	}
	return float64(period-s.onset) / float64(s.end-s.onset)
}

// trend is a least-squares fit of one shape, with an intercept for each mode.
type trend struct {
	shape
	change     float64
	intercepts map[string]float64
	// leverage is the weighted sum of squares of the shape, which is 0 where the
	// points cannot show a change. Flat and residual are those of the values,
	// without the shape and with it.
	leverage, flat, residual float64
	// flatFreedom is the periods less the modes, and tried the number of shapes.
	flatFreedom, tried int

	// standardError is the change's, with freedom degrees of freedom.
	standardError, freedom float64
}

// moments are weighted sums over points: of 1, the period t, t², the value y and ty.
type moments struct{ w, t, tt, y, ty float64 }

func (m moments) with(p point, y float64) moments {
	t := float64(p.period)
	return moments{m.w + p.weight, m.t + p.weight*t, m.tt + p.weight*t*t, m.y + p.weight*y, m.ty + p.weight*t*y}
}

// sums returns the weighted sums of the shape x, of x² and of xy, from the moments
// of the points after its onset.
func (s shape) sums(m moments) (x, xx, xy float64) {
	if s.step {
		return m.w, m.w, m.y
	}
	onset, length := float64(s.onset), float64(s.end-s.onset)
	return (m.t - onset*m.w) / length, (m.tt - 2*onset*m.t + onset*onset*m.w) / (length * length), (m.ty - onset*m.y) / length
}

// fitTrend tries a ramp and a step from every period, and returns the one that
// explains the points best. It walks backwards, so that each costs only a sum over
// the modes.
func fitTrend(points []point) trend {
	whole, later := map[string]moments{}, map[string]moments{}
	for _, p := range points {
		whole[p.mode] = whole[p.mode].with(p, p.value)
	}
	centred := func(p point) float64 { return p.value - whole[p.mode].y/whole[p.mode].w }
	modes, periods := slices.Sorted(maps.Keys(whole)), byPeriod(points)
	best := trend{intercepts: map[string]float64{}, flatFreedom: max(len(periods)-len(modes), 1), tried: 2 * (len(periods) - 1)}
	var explained float64
	for k := len(periods) - 1; k > 0; k-- {
		for _, p := range periods[k] {
			later[p.mode] = later[p.mode].with(p, centred(p))
		}
		for _, step := range []bool{true, false} {
			s := shape{periods[k-1][0].period, points[len(points)-1].period, step}
			var leverage, cross, witnesses float64
			for _, mode := range modes {
				x, xx, xy := s.sums(later[mode])
				leverage, cross = leverage+xx-x*x/whole[mode].w, cross+xy
				if whole[mode].w-later[mode].w > leastPast {
					witnesses += later[mode].w
				}
			}
			// Points of a mode with no past show nothing. One odd day is no change,
			// unless it is the latest.
			if (witnesses > 1+leastPast || k == len(periods)-1) && leverage > precision && cross*cross/leverage >= explained {
				best.shape, best.change, best.leverage, explained = s, cross/leverage, leverage, cross*cross/leverage
			}
		}
	}
	for _, p := range points {
		best.flat += p.weight * centred(p) * centred(p)
		best.intercepts[p.mode] += p.weight * (p.value - best.change*best.at(p.period)) / whole[p.mode].w
	}
	best.residual = max(best.flat-explained, 0)
	return best
}

// scatter returns the sum of squares that is left after the change and its onset,
// and its degrees of freedom. Too short a past has none.
func (t trend) scatter() (squares, freedom float64) {
	if t.flatFreedom < 4 {
		return 0, 0
	}
	return t.residual, float64(t.flatFreedom - 2)
}

// fitTrends fits each robot's points. A robot's variance from period to period is
// the fleet's, or its own where that is larger, moderated by the fleet's.
func fitTrends(robots [][]point) []trend {
	trends := make([]trend, len(robots))
	var variances []float64
	var pooledFreedom float64
	for i, points := range robots {
		if trends[i] = fitTrend(points); trends[i].leverage == 0 {
			continue
		}
		squares, freedom := trends[i].scatter()
		if freedom == 0 {
			squares, freedom = trends[i].flat, float64(trends[i].flatFreedom)
		}
		variances = append(variances, squares/distuv.ChiSquared{K: freedom}.Quantile(0.5))
		pooledFreedom += freedom
	}
	if variances == nil {
		return trends
	}
	pooled := max(stats.Median(variances), precision*precision)
	for i := range trends {
		t := &trends[i]
		squares, freedom := t.scatter()
		t.standardError = math.Sqrt(max(pooled, (priorFreedom*pooled+squares)/(priorFreedom+freedom)) / t.leverage)
		// A median makes about half as much of its data as a mean.
		t.freedom = min(max(freedom, pooledFreedom/2, 1), maxFreedom)
	}
	return trends
}

// critical returns the size of Student's t that is exceeded with a probability.
func critical(probability, freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1 - probability/2)
}

// slope is the size that the trend's shape has in other points of the same periods.
func (t trend) slope(points []point) float64 {
	column := func(of func(*point) float64) []float64 { return stats.Column(points, of) }
	_, slope := stat.LinearRegression(column(func(p *point) float64 { return t.at(p.period) }),
		column(func(p *point) float64 { return p.value }), column(func(p *point) float64 { return p.weight }), false)
	return slope
}
