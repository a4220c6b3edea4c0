package ood

import (
	"math"
	"slices"
	"strings"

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

// gauge tells from one feature whether the robot moves. One that grows with the speed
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

// motion tells from all features whether the robot moves.
type motion struct {
	gauges  []gauge
	started bool
	// share is the greatest that any gauge shows, and leader that gauge's feature.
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

// isRate reports whether a signal is known to read zero at rest.
func (s Signal) isRate() bool { return s.Role == RoleVelocity || strings.HasSuffix(s.Unit, "/s") }

// isPosition reports whether a signal is known to keep any value at rest.
func (s Signal) isPosition() bool { return slices.Contains([]string{"m", "rad", "deg"}, s.Unit) }

func (d *Dynamics) gauges() []gauge {
	smoothing := stats.Approach(smoothingSeconds, d.Rate)
	fastest := 0.0
	for i, name := range d.Features {
		if d.Signals.Find(name).Role == RoleVelocity {
			fastest = max(fastest, d.Axes[i].TopSpeed())
		}
	}
	rests, reaches := predict.SteadyStates(&d.Normals()[0].model(d.Rate).Model)
	gauges := make([]gauge, len(d.Features))
	for i, name := range d.Features {
		signal, axis := d.Signals.Find(name), &d.Axes[i]
		g := gauge{rest: math.Abs(rests[i]), scale: axis.TopSpeed(), smoothing: smoothing}
		g.trailing = stats.Approach(trailSeconds, d.Rate)
		jitter := axis.Jitter.Base * math.Sqrt(smoothing/(2-smoothing))
		g.noise = noiseSigmas * math.Hypot(axis.Noise.Base, jitter)
		follows := reaches[i] > g.scale/2
		g.byLevel = !signal.isPosition() && (follows || signal.Role == RoleVelocity)
		switch {
		case follows && signal.isRate(): // the model's errors say nothing of what it reads at rest
			g.rest, g.noise = 0, min(noiseSigmas*jitter, largestNoise*g.scale)
		case g.byLevel && follows:
			g.noise = min(g.noise, largestNoise*g.scale)
		case g.byLevel: // a velocity that nobody commands may show only its bias, and so no scale
			g.scale = fastest
		default:
			g.noise = noiseSigmas * axis.Jitter.Base
		}
		if !signal.isRate() && !axis.Commanded() {
			g.scale *= indirectFactor
		}
		g.scale = max(g.scale, axis.Noise.Base)
		gauges[i] = g
	}
	return gauges
}

func (g *Gaussian) gauges() []gauge {
	gauges := make([]gauge, len(g.Features))
	for i, name := range g.Features {
		sigma := math.Sqrt(g.Covariance[i*len(g.Features)+i])
		gauges[i] = gauge{byLevel: true, noise: gaussianSigmas * sigma, scale: math.Abs(g.Mean[i]) + sigma, smoothing: 1}
		if !g.Signals.Find(name).isRate() {
			gauges[i].byLevel = false
			gauges[i].smoothing = stats.Approach(smoothingSeconds, g.Rate)
			gauges[i].trailing = stats.Approach(trailSeconds, g.Rate)
			gauges[i].scale *= indirectFactor
		}
	}
	return gauges
}
