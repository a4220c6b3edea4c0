package ood

import (
	"math"
	"math/rand/v2"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// A simulator's sensors are perfect, and a robot's are not. So a fit gives each simulated episode other sensors.
const (
	// Their noise and their bias go up to these shares of a signal's scale.
	mostNoise, mostBias = 0.05, 0.03
	// An encoder, which gives a velocity or a position, has encoderShare of that noise.
	encoderShare = 0.3
	// Their filter's time constant goes up to longestFilter seconds, and differs between them by filterShare.
	longestFilter, filterShare = 0.03, 0.2
	// Each of the imperfections is absent in absentShare of the episodes.
	absentShare = 0.2
)

// sensor is one signal's imperfections in one episode.
type sensor struct {
	noise, bias, step, smoothing float64
	reading                      float64
}

func (s *sensor) read(value float64, first bool, random *rand.Rand) float64 {
	value += s.bias + s.noise*random.NormFloat64()
	if s.step > 0 {
		value = s.step * math.Round(value/s.step)
	}
	if first || !stats.Finite(s.reading) {
		s.reading = value
	}
	s.reading += s.smoothing * (value - s.reading)
	return s.reading
}

// drawSensors gives signals of these scales their imperfections.
func drawSensors(signals []Signal, scales []float64, rate float64, random *rand.Rand) (sensors []sensor) {
	level := func() float64 { return max(0, random.Float64()-absentShare) / (1 - absentShare) }
	noise, bias, steps, filter := mostNoise*level(), mostBias*level(), mostNoise*level(), longestFilter*level()
	for i, signal := range signals {
		size := scales[i] * random.Float64()
		if signal.Motion || signal.Kind == KindPosition {
			size *= encoderShare
		}
		s := sensor{noise: noise * size, step: steps * size * random.Float64()}
		if s.smoothing = stats.Approach(filter*(1+filterShare*(2*random.Float64()-1)), rate); !signal.Motion {
			s.bias = bias * scales[i] * random.NormFloat64()
		}
		sensors = append(sensors, s)
	}
	return sensors
}

// imperfect returns the log as real sensors might have read it. The same log always gets the same ones.
func (l Log) imperfect(scales []float64, rate float64) Log {
	return l.through(func() func(*Sample, bool) bool {
		var sensors []sensor
		var random *rand.Rand
		values, run := make([]float64, len(scales)), uint64(0)
		return func(s *Sample, first bool) bool {
			if first = first || random == nil; l.check(s) != nil {
				return true
			}
			if first { // its parameters tell an episode from those of other streams
				run++
				random = rand.New(rand.NewPCG(run, math.Float64bits(s.Parameters[0])))
				sensors = drawSensors(l.Signals, scales, rate, random)
			}
			for i := range values {
				values[i] = sensors[i].read(s.Values[i], first, random)
			}
			s.Values = values
			return true
		}
	})
}
