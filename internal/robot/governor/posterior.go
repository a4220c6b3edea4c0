package governor

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// The grid of hypotheses: every whole tick of delay up to 1 s, time constants up to
// 2.2 s, and decelerations from 0.05 to 6 m/s². All are equally likely at first.
const (
	delays                 = 26
	brakes                 = 28
	leastBrake, brakeRatio = 0.05, 1.195
)

var timeConstants = [...]float64{0.02, 0.08, 0.18, 0.35, 0.7, 1.05, 1.5, 2.2}

const (
	// memory is the seconds of braking that the evidence rests on: three or four stops.
	memory = 6.0
	// leastEvidence is the seconds of braking that it takes to say anything.
	leastEvidence = 0.8
	// correlation is the seconds over which errors count as one observation.
	correlation = 0.2
	// resolution, in m/s, is how well the grid can match a noiseless robot.
	resolution = 0.01
	// surprise, in standard deviations, is an error that means the robot has become worse again.
	surprise = 4.0
	// misfit is the largest error that still counts as a fit, as a share of the fastest speed.
	misfit = 0.15
	// reach bounds the limit, as a multiple of the fastest speed that braking was seen from.
	reach = 3.0
	// negligible is a weight, as a share of the risk, that is not worth its logarithm.
	negligible = 1e-5
)

// hypothesis is one way to slow down, as in response.Response: a dead time, then a
// first-order lag whose rate is limited.
type hypothesis struct {
	delay               int // ticks
	timeConstant, brake float64
	approach            float64
	// safeSpeed is the highest from which it stops within the distance.
	safeSpeed float64
}

// grid holds the hypotheses for one stopping distance. Neighbours are alike, which lets the
// processor predict its way through them.
type grid struct {
	hypotheses []hypothesis
	// bySafeSpeed lists their indices, from the lowest safe speed up.
	bySafeSpeed []int
}

// posterior is a multiple-model estimate: it runs every hypothesis beside the
// robot, and weighs each by its errors.
type posterior struct {
	*grid
	risk float64
	// For each hypothesis: the speed that it predicts, its fading sum of squared errors, and its weight.
	speeds, squares, weights []float64

	// ticks is their fading count, and fastest the highest speed among them.
	ticks, fastest float64
	best           int
	leastSquares   float64
	// quantile is that of safeSpeed, or NaN where it must be worked out again.
	quantile float64
}

// grids keeps the grid of each stopping distance. Making one takes milliseconds, which
// the scoring loop would otherwise spend at every change of models.
var grids sync.Map

func newPosterior(c Config) posterior {
	shared, known := grids.Load(c.Distance)
	if !known {
		shared, _ = grids.LoadOrStore(c.Distance, newGrid(c.Distance))
	}
	p := posterior{grid: shared.(*grid), risk: 1 - c.Probability}
	n := len(p.hypotheses)
	p.speeds, p.squares, p.weights = make([]float64, n), make([]float64, n), make([]float64, n)
	return p
}

func newGrid(distance float64) *grid {
	g := new(grid)
	for delay := range delays {
		for j, timeConstant := range timeConstants {
			for k := range brakes {
				h := hypothesis{delay: delay, timeConstant: timeConstant, approach: -math.Expm1(-tick / timeConstant)}
				h.brake = leastBrake * math.Pow(brakeRatio, float64(k))
				// A point of the grid stands for its cell, so it stops like the cell's worst corner.
				// A cell on a slow edge holds every slower robot too, and so has no safe speed.
				if delay < delays-1 && j < len(timeConstants)-1 && k > 0 {
					h.safeSpeed = stoppingSpeed(distance, (float64(delay)+0.5)*tick, timeConstant, h.brake/math.Sqrt(brakeRatio))
				}
				g.bySafeSpeed = append(g.bySafeSpeed, len(g.hypotheses))
				g.hypotheses = append(g.hypotheses, h)
			}
		}
	}
	slices.SortStableFunc(g.bySafeSpeed, func(a, b int) int {
		return cmp.Compare(g.hypotheses[a].safeSpeed, g.hypotheses[b].safeSpeed)
	})
	return g
}

// stoppingSpeed inverts the stopping distance, which for a speed v, a delay T, a
// time constant τ and a deceleration b is
//
//	v (T + τ)                 up to v = b τ
//	v T + v²/2b + b τ²/2      above
func stoppingSpeed(distance, delay, timeConstant, brake float64) float64 {
	knee := brake * timeConstant
	if speed := distance / (delay + timeConstant); speed <= knee {
		return speed
	}
	lost := brake * delay
	return math.Sqrt(lost*lost+2*brake*distance-knee*knee) - lost
}

func (p *posterior) forget() {
	if p.ticks == 0 {
		return
	}
	clear(p.squares)
	p.ticks, p.fastest, p.leastSquares = 0, 0, 0
}

// anchor starts every prediction at the robot's speed.
func (p *posterior) anchor(speed float64) {
	for i := range p.speeds {
		p.speeds[i] = speed
	}
}

// update takes one tick of braking. Commands are newest first.
func (p *posterior) update(commands *[delays]float64, gain, speed float64) {
	const kept = 1 - tick/memory
	least, best, expected := math.Inf(1), p.best, p.best
	speeds, squares := p.speeds[:len(p.hypotheses)], p.squares[:len(p.hypotheses)]
	for i := range p.hypotheses {
		h := &p.hypotheses[i]
		predicted := h.follow(speeds[i], gain*commands[h.delay], speed)
		sum := kept*squares[i] + (speed-predicted)*(speed-predicted)
		speeds[i], squares[i] = predicted, sum
		if sum < least {
			least, best = sum, i
		}
	}
	p.best = best
	// The robot is faster than expected, and no one response explains both that and the earlier braking.
	changed := p.tested() && math.Abs(speed) > math.Abs(speeds[expected]) &&
		least-kept*p.leastSquares > surprise*surprise*p.variance()
	p.ticks, p.fastest, p.leastSquares, p.quantile = kept*p.ticks+1, max(p.fastest, math.Abs(speed)), least, math.NaN()
	if changed {
		p.forget()
	}
}

// follow moves the prediction towards a target. How the robot gains speed has no
// bearing on a stop, so there the prediction goes along with what is measured.
func (h *hypothesis) follow(speed, target, measured float64) float64 {
	gap := target - speed
	if gap*speed >= 0 {
		return between(measured, speed, target)
	}
	return speed + math.Copysign(min(h.approach*math.Abs(gap), h.brake*tick), gap)
}

// between returns the value nearest to x from a to b, in either order.
func between(x, a, b float64) float64 {
	if a > b {
		a, b = b, a
	}
	switch {
	case x < a:
		return a
	case x > b:
		return b
	}
	return x
}

func (p *posterior) likeliest() *hypothesis { return &p.hypotheses[p.best] }

func (p *posterior) tested() bool { return p.ticks*tick >= leastEvidence }

func (p *posterior) variance() float64 { return p.leastSquares/p.ticks + resolution*resolution }

// fits reports whether some hypothesis follows the robot, and the robot lies within the grid.
func (p *posterior) fits() bool {
	return math.Sqrt(p.variance()) <= misfit*p.fastest && p.safeSpeed() > 0
}

// safeSpeed is the speed that is too high for hypotheses with no more than the
// risk between them.
func (p *posterior) safeSpeed() float64 {
	if math.IsNaN(p.quantile) {
		left := p.risk * p.weigh()
		for i := 0; left >= 0; i++ {
			left -= p.weights[p.bySafeSpeed[i]]
			p.quantile = p.hypotheses[p.bySafeSpeed[i]].safeSpeed
		}
	}
	return min(p.quantile, reach*p.fastest)
}

// weigh gives each hypothesis its likelihood relative to the best, and returns their
// sum. For n normal errors of unknown variance with a sum of squares S, that is
// S^(-n/2), so a poor fit widens the posterior by itself.
func (p *posterior) weigh() (total float64) {
	exponent, floor := -p.ticks*tick/correlation/2, p.ticks*resolution*resolution
	best := p.leastSquares + floor
	hopeless := best * math.Pow(negligible*p.risk, 1/exponent)
	clear(p.weights)
	for i, squares := range p.squares {
		if squares+floor < hopeless {
			p.weights[i] = math.Exp(exponent * math.Log((squares+floor)/best))
			total += p.weights[i]
		}
	}
	return total
}
