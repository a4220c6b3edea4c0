package fleet

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// leastPeers is how many robots it takes for their median to stand for the fleet.
const leastPeers = 5

// point is one measure of one robot, in one period and mode.
type point struct {
	period int
	mode   string
	// value is relative: 0.01 is 1%.
	value float64
	// weight is how much driving is behind it. A usual period's add up to 1.
	weight float64
}

// series is one measure of one signal, for every robot.
type series struct {
	// robots holds each one's points, in order of period.
	robots [][]point
	// baselines holds each robot's usual value, by mode.
	baselines []map[string]float64
	// common is what all robots share in a period. The points are net of it.
	common []point
}

// newSeries returns nil for a measure that says nothing: the gain of a signal
// whose predictions are smaller than its noise.
func newSeries(robots []Robot, c calendar, signal int, measure Measure) *series {
	s := &series{robots: make([][]point, len(robots))}
	var weight, predicted, readings float64
	var usual []float64
	for i, robot := range robots {
		periods := map[int]map[string]ratio{}
		for k, log := range robot.Logs {
			for _, mode := range slices.Sorted(maps.Keys(log.sums)) {
				sums, period := log.sums[mode][signal], c.period(k, log)
				weight, predicted, readings = weight+sums.w, predicted+sums.pp, readings+sums.steps.weight
				if periods[period] == nil {
					periods[period] = map[string]ratio{}
				}
				merged := periods[period][mode]
				merged.add(sums.ratio(measure))
				periods[period][mode] = merged
			}
		}
		for _, period := range slices.Sorted(maps.Keys(periods)) {
			for _, mode := range slices.Sorted(maps.Keys(periods[period])) {
				if r := periods[period][mode]; r.weight > 0 {
					s.robots[i] = append(s.robots[i], point{period, mode, r.sum / r.weight, r.weight})
				}
			}
		}
		for _, period := range byPeriod(s.robots[i]) {
			usual = append(usual, totalWeight(period))
		}
	}
	if len(usual) == 0 || measure == Gain && predicted < readings {
		return nil
	}
	s.normalise(measure, stats.Median(usual), math.Sqrt((predicted+readings)/weight))
	s.polish()
	return s
}

// normalise makes values relative, an offset to the signal's usual size. It caps
// the weights, since a long day is still only one day.
func (s *series) normalise(measure Measure, usualWeight, size float64) {
	for _, points := range s.robots {
		for _, period := range byPeriod(points) {
			full := max(usualWeight, totalWeight(period))
			for i := range period {
				p := &period[i]
				p.weight /= full
				switch measure {
				case Offset:
					p.value /= size
				case Vibration:
					p.value = math.Log(p.value/size + precision)
				}
			}
		}
	}
}

// polish splits the values into robots' baselines and periods' common parts, by
// Tukey's median polish, and takes the common parts out.
func (s *series) polish() {
	common := map[int]float64{}
	s.baselines = make([]map[string]float64, len(s.robots))
	for range 2 {
		departures := map[int][]float64{}
		for i, points := range s.robots {
			byMode := map[string][]float64{}
			for _, p := range points {
				byMode[p.mode] = append(byMode[p.mode], p.value-common[p.period])
			}
			s.baselines[i] = medians(byMode)
			for _, period := range byPeriod(points) {
				departures[period[0].period] = append(departures[period[0].period], mean(period, s.baselines[i]))
			}
		}
		// A period with few robots keeps the common part of the one before.
		s.common = nil
		var latest float64
		for _, period := range slices.Sorted(maps.Keys(departures)) {
			if len(departures[period]) >= leastPeers {
				latest = stats.Median(departures[period])
				s.common = append(s.common, point{period: period, value: latest, weight: 1})
			}
			common[period] = latest
		}
	}
	for _, points := range s.robots {
		for i := range points {
			points[i].value -= common[points[i].period]
		}
	}
}

// A signal has a partner if their steps from period to period correlate by leastCorrelation, over leastSteps of them.
const leastCorrelation, leastSteps = 0.7, 20

// apartFrom returns the series less what it shares with its closest partner among some others, or nil. A day's
// loads move both motors' currents, and a brake only one.
func (s *series) apartFrom(others []*series) *series {
	var partner *series
	closest, slope := leastCorrelation, 0.0
	aligned := func(a, b []point) bool {
		return slices.EqualFunc(a, b, func(p, q point) bool { return p.period == q.period && p.mode == q.mode })
	}
	for _, other := range others {
		if other == nil || other == s || !slices.EqualFunc(s.robots, other.robots, aligned) {
			continue
		}
		x, y := other.steps(), s.steps()
		if together := math.Abs(stat.Correlation(x, y, nil)); len(x) >= leastSteps && together > closest {
			_, slope = stat.LinearRegression(x, y, nil, true)
			partner, closest = other, together
		}
	}
	if partner == nil {
		return nil
	}
	own := &series{baselines: s.baselines}
	for i, points := range s.robots {
		own.robots = append(own.robots, slices.Clone(points))
		for k, p := range partner.robots[i] {
			own.robots[i][k].value -= slope * (p.value - partner.baselines[i][p.mode])
		}
	}
	return own
}

// steps returns how each point differs from the one before it in its mode.
func (s *series) steps() (steps []float64) {
	for _, points := range s.robots {
		last := map[string]float64{}
		for _, p := range points {
			if before, seen := last[p.mode]; seen {
				steps = append(steps, p.value-before)
			}
			last[p.mode] = p.value
		}
	}
	return steps
}

// levels returns how far each robot lies from the fleet's median, mode for mode.
// It is NaN for a robot with no points.
func (s *series) levels() []float64 {
	byMode := map[string][]float64{}
	var all []float64
	for _, baselines := range s.baselines {
		for mode, baseline := range baselines {
			byMode[mode], all = append(byMode[mode], baseline), append(all, baseline)
		}
	}
	for mode, baselines := range byMode {
		if len(baselines) < 3 {
			byMode[mode] = all // A robot must not be its own yardstick.
		}
	}
	fleet := medians(byMode)
	levels := make([]float64, len(s.robots))
	for i, points := range s.robots {
		levels[i] = mean(points, fleet)
	}
	return levels
}

// byPeriod cuts points, in order of period, into those of each.
func byPeriod(points []point) [][]point {
	var periods [][]point
	for from, i := 0, 1; i <= len(points); i++ {
		if i == len(points) || points[i].period != points[from].period {
			periods, from = append(periods, points[from:i]), i
		}
	}
	return periods
}

func totalWeight(points []point) (total float64) {
	for _, p := range points {
		total += p.weight
	}
	return total
}

// mean returns the weighted mean of the points, each less its mode's baseline.
func mean(points []point, baselines map[string]float64) float64 {
	var sum float64
	for _, p := range points {
		sum += p.weight * (p.value - baselines[p.mode])
	}
	return sum / totalWeight(points)
}

func medians(lists map[string][]float64) map[string]float64 {
	result := map[string]float64{}
	for key, values := range lists {
		result[key] = stats.Median(values)
	}
	return result
}
