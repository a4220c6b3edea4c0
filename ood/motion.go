package ood

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// As shares of its usual speed, a robot moves beyond movingShare, which no sensor's
	// bias reaches, and creeps beyond creepingShare, which any cautious speed does.
	movingShare   = 0.1
	creepingShare = 0.02
	// A signal that is no rate, such as a current, strays this much further at rest.
	indirectFactor = 2.5
	// noiseSigmas standard deviations of a signal at rest are no motion. They are at most
	// largestNoise of a signal that follows the commands, however poorly it is predicted.
	noiseSigmas  = 4
	largestNoise = 0.25
	// A Gaussian model's deviations span all of its driving, so a part of one is motion.
	gaussianSigmas = 0.5
	// Readings are averaged over smoothingSeconds, and compared with their mean over trailSeconds.
	smoothingSeconds = 0.2
	trailSeconds     = 1.0
	// wildScales keeps a glitch from lingering in those averages.
	wildScales = 3
)

// gauge tells from one signal whether the robot moves. One that grows with the speed
// shows motion by its level. Any other, such as a position, shows it by changing.
type gauge struct {
	byLevel bool
	// rest is the size of a reading at rest, noise how far it strays there, and scale
	// how much more it reads at the usual speed.
	rest, noise, scale float64
	// The weights of a new reading in the two averages.
	smoothing, trailing float64

	mean, trail float64
}

// step returns the share of the usual speed that a reading shows.
func (g *gauge) step(value float64, first bool) float64 {
	if first {
		g.mean, g.trail = value, value
	}
	if g.byLevel {
		wild := g.rest + g.noise + wildScales*g.scale
		g.mean = stats.Clamp(g.mean+g.smoothing*(value-g.mean), -wild, wild)
		return g.share(math.Abs(g.mean) - g.rest)
	}
	wild := g.noise + wildScales*g.scale
	g.mean += g.smoothing * stats.Clamp(value-g.mean, -wild, wild)
	g.trail += g.trailing * (g.mean - g.trail)
	return g.share(math.Abs(g.mean - g.trail))
}

func (g *gauge) share(size float64) float64 {
	if size <= g.noise {
		return 0
	}
	return size / g.scale
}

// motion tells from all signals whether the robot moves.
type motion struct {
	gauges  []gauge
	started bool
	// share is the greatest that any gauge shows, and leader that gauge's signal.
	share  float64
	leader int
}

func (m *motion) step(values []float64) {
	m.share = math.Inf(-1)
	for i, value := range values {
		if share := m.gauges[i].step(value, !m.started); share > m.share {
			m.share, m.leader = share, i
		}
	}
	m.started = true
}

func (m *motion) moving() bool { return m.share > movingShare }

func (m *motion) creeping() bool { return m.share > creepingShare }

func (d *dynamicsDetector) gauges() []gauge {
	m, signals := d.model, d.normals[0].Signals
	smoothing := stats.Approach(smoothingSeconds, m.Rate)
	fastest := 0.0
	for i, signal := range m.Signals {
		if signal.Motion {
			fastest = max(fastest, signals[i].TopSpeed())
		}
	}
	rests, reaches := predict.SteadyStates(&m.complete(m.Normals[0].Model).Model)
	gauges := make([]gauge, len(signals))
	for i, signal := range m.Signals {
		modelled := &signals[i]
		g := gauge{rest: math.Abs(rests[i]), scale: modelled.TopSpeed(), smoothing: smoothing}
		g.trailing = stats.Approach(trailSeconds, m.Rate)
		jitter := modelled.Jitter.Base * math.Sqrt(smoothing/(2-smoothing))
		g.noise = noiseSigmas * math.Hypot(modelled.Noise.Base, jitter)
		follows := reaches[i] > g.scale/2
		g.byLevel = signal.Kind != KindPosition && (follows || signal.Motion)
		switch {
		case follows && signal.Kind == KindRate: // the model's errors say nothing of what it reads at rest
			g.rest, g.noise = 0, min(noiseSigmas*jitter, largestNoise*g.scale)
		case g.byLevel && follows:
			g.noise = min(g.noise, largestNoise*g.scale)
		case g.byLevel: // a velocity that nobody commands may show only its bias, and so no scale
			g.scale = fastest
		default:
			g.noise = noiseSigmas * modelled.Jitter.Base
		}
		if signal.Kind != KindRate && !modelled.Commanded() {
			g.scale *= indirectFactor
		}
		g.scale = max(g.scale, modelled.Noise.Base)
		gauges[i] = g
	}
	return gauges
}

func (d *gaussianDetector) gauges() []gauge {
	m, g := d.model, d.model.Gaussian
	gauges := make([]gauge, len(m.Signals))
	for i, signal := range m.Signals {
		sigma := math.Sqrt(g.Covariance[i*len(m.Signals)+i])
		gauges[i] = gauge{byLevel: true, noise: gaussianSigmas * sigma, scale: math.Abs(g.Mean[i]) + sigma, smoothing: 1}
		if signal.Kind != KindRate {
			gauges[i].byLevel = false
			gauges[i].smoothing = stats.Approach(smoothingSeconds, m.Rate)
			gauges[i].trailing = stats.Approach(trailSeconds, m.Rate)
			gauges[i].scale *= indirectFactor
		}
	}
	return gauges
}
