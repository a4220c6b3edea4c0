package ood_test

import (
	"math"
	"math/rand/v2"

	"github.com/ood-monitor/ood_monitor/ood"
)

// cart is a base with speed loops and a current for each wheel. Its fields are the
// ways in which real bases depart from a lag for each signal.
type cart struct {
	random *rand.Rand
	// slowest and fastest bound the forward commands, and turn the others.
	slowest, fastest, turn float64
	// steered takes the second command as a steering angle.
	steered bool
	// clip is the top speed. Rise and fall limit the acceleration, signed or in size.
	clip, rise, fall float64
	signed           bool
	// gain and turnGain are shares of the healthy response, mass of the empty cart's, and
	// drag is a current that the left wheel needs besides.
	gain, turnGain, mass, drag float64

	time              float64
	hold              int
	command, velocity [2]float64
}

const cartRate = 20

func newCart(seed uint64) *cart {
	return &cart{
		random: rand.New(rand.NewPCG(seed, 11)), slowest: 0.1, fastest: 0.9, turn: 0.8,
		clip: math.Inf(1), rise: 3, fall: 3, gain: 1, turnGain: 1, mass: 1,
	}
}

func (c *cart) next() ood.Sample {
	if c.hold--; c.hold <= 0 {
		c.hold = 2*cartRate + c.random.IntN(4*cartRate)
		c.command = [2]float64{c.slowest + (c.fastest-c.slowest)*c.random.Float64(), c.turn * (2*c.random.Float64() - 1)}
		if c.random.IntN(8) == 0 {
			c.command = [2]float64{}
		}
	}
	target := [2]float64{min(c.command[0], c.clip), c.turnGain * c.command[1]}
	if c.steered {
		target[1] = c.velocity[0] * math.Tan(target[1]) / 0.33
	}
	change, limit := 0.25*(target[0]-c.velocity[0]), c.rise/cartRate
	if (c.signed && change < 0) || (!c.signed && change*c.velocity[0] < 0) {
		limit = c.fall / cartRate
	}
	change, spin := max(-limit, min(change, limit)), 0.25*(target[1]-c.velocity[1])
	c.velocity[0], c.velocity[1], c.time = c.velocity[0]+change, c.velocity[1]+spin, c.time+1.0/cartRate
	noisy := func(x, deviation float64) float64 { return x + deviation*c.random.NormFloat64() }
	current := func(side float64) float64 {
		speed := c.velocity[0] + side*0.2*c.velocity[1]
		return c.mass*((change+side*0.2*spin)*cartRate+0.6*math.Tanh(20*speed)) + 0.3*speed
	}
	return ood.Sample{
		Time: c.time, Command: []float64{c.command[0], c.command[1], 0, 0},
		Values: []float64{
			noisy(c.gain*c.velocity[0], 0.006), noisy(c.velocity[1], 0.012),
			noisy(current(-1)+c.drag*math.Tanh(20*c.velocity[0]), 0.06), noisy(current(1), 0.06),
		},
	}
}

func (c *cart) drive(seconds float64) []ood.Sample {
	samples := make([]ood.Sample, int(seconds*cartRate))
	for k := range samples {
		samples[k] = c.next()
	}
	return samples
}

func cartLog(runs ...[]ood.Sample) ood.Log {
	signals := append(ood.Velocities("vx", "wz"),
		ood.Signal{Name: "left", Unit: "A", Kind: ood.KindEffort}, ood.Signal{Name: "right", Unit: "A", Kind: ood.KindEffort})
	signals[1].KeepConstant = true
	return ood.NewLog(signals, runs...)
}

// each edits samples in place, and returns them.
func each(samples []ood.Sample, edit func(k int, s *ood.Sample)) []ood.Sample {
	for k := range samples {
		edit(k, &samples[k])
	}
	return samples
}

// velocities leaves the currents out.
func velocities(samples []ood.Sample) []ood.Sample {
	return each(samples, func(_ int, s *ood.Sample) { s.Values, s.Command = s.Values[:2], s.Command[:2] })
}
