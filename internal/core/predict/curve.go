package predict

import (
	"errors"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// curveKnots span the familiar commands.
	curveKnots = 13
	// curvePrior is the standard deviation of the gain, as a share of it, at a
	// speed that the log never held. Friction, dead bands and a motor's speed
	// steps bend a real response by about this much.
	curvePrior = 0.15
	// curveSeconds at a speed halve its variance at best, however clean the sensor:
	// a ramp that passes through says little about holding it.
	curveSeconds = 0.5
)

// Curve is how the gain varies with the command. It is a Bayesian regression on
// evenly spaced knots from MinCommand to MaxCommand. An empty Curve is flat.
type Curve struct {
	// Bend is the relative change of the gain at each knot, and Doubt its
	// posterior standard deviation.
	Bend, Doubt []float64
}

func (c Curve) check() error {
	if len(c.Bend) != len(c.Doubt) || len(c.Bend) == 1 || !stats.AllFinite(c.Bend) || !stats.AllFinite(c.Doubt) {
		return errors.New("the curve's bend and doubt must be finite, and have the same two or more knots")
	}
	return nil
}

// knotAt returns the knot below the command x, and how far x is towards the next.
func (a *Signal) knotAt(x float64, knots int) (int, float64) {
	position := (x - a.MinCommand) / a.span() * float64(knots-1)
	if !(position > 0) {
		return 0, 0
	}
	position = min(position, float64(knots-1))
	knot := min(int(position), knots-2)
	return knot, position - float64(knot)
}

// curveAt interpolates the curve at the command x.
func (a *Signal) curveAt(x float64) (bend, doubt float64) {
	c := &a.Curve
	if len(c.Bend) == 0 {
		return 0, 0
	}
	k, t := a.knotAt(x, len(c.Bend))
	return (1-t)*c.Bend[k] + t*c.Bend[k+1], (1-t)*c.Doubt[k] + t*c.Doubt[k+1]
}

// fitCurve regresses the residuals of the signal's response on its prediction, knot
// by knot, over the rows that use allows.
func fitCurve(d *Drive, i int, signal Signal, use func(*Row) bool) Curve {
	signal.Curve, signal.Ensemble = Curve{}, nil
	l := newLag(&signal, d.Rate)
	type point struct{ x, response, off float64 }
	var points []point
	var sizes []float64
	var clock response.Metronome
	var e Expectation
	for k := range d.Rows {
		r := &d.Rows[k]
		if r.Broken {
			l.resync(r.command(i))
		}
		l.step(r.command(i), r.Values[i], clock.Steps(r.Interval*d.Rate), &e)
		if !e.Fresh && use(r) && r.Active {
			points = append(points, point{l.fitted.State, e.Response, r.Values[i] - e.Value})
			sizes = append(sizes, math.Abs(r.Values[i]-e.Value))
		}
	}
	if len(points) == 0 {
		return Curve{}
	}
	leastNoise := LeastNoise * signal.Scale
	// Nine in ten Gaussian errors lie within 1.645 standard deviations.
	sigma := max(leastNoise, stats.Quantile(sizes, 0.9)/1.645)
	var cross, power [curveKnots]float64
	var average, variance float64
	for _, p := range points {
		k, t := signal.knotAt(p.x, curveKnots)
		off := stats.Clamp(p.off, -outlierFactor*sigma, outlierFactor*sigma)
		average += l.smoothing * (off - average)
		variance += average * average / float64(len(points))
		for side, weight := range [2]float64{1 - t, t} {
			cross[k+side] += weight * p.response * off
			power[k+side] += weight * p.response * p.response
		}
	}
	curve := Curve{Bend: slices.Clone(cross[:]), Doubt: make([]float64, curveKnots)}
	// The average over a horizon is one observation in about two horizons' readings.
	noisePrior := max(variance, leastNoise*leastNoise) * max(1, 2*signal.Horizon*d.Rate) / (curvePrior * curvePrior)
	for k := range curveKnots {
		response := signal.Response.Gain * (signal.MinCommand + signal.span()*float64(k)/(curveKnots-1))
		prior := max(noisePrior, curveSeconds*d.Rate*response*response)
		curve.Bend[k] /= power[k] + prior
		curve.Doubt[k] = curvePrior * math.Sqrt(prior/(power[k]+prior))
	}
	return curve
}
