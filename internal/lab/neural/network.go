package neural

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A network has two hidden layers of rectifiers. Each neuron's weights end with its bias.
const (
	inputs, hidden, outputs = 8, 16, 2

	firstWeights  = hidden * (inputs + 1)
	secondWeights = hidden * (hidden + 1)
	weightCount   = firstWeights + secondWeights + outputs*(hidden+1)

	// dropout is the chance that a neuron of the last hidden layer is left out.
	dropout = 0.02
)

// The training: Adam with its usual constants, at a rate that falls to zero.
const (
	updates, batchSize = 2500, 24
	learningRate       = 0.01
	momentum, memory   = 0.9, 0.999
)

// network holds the three layers' weights, one layer after another.
type network []float64

func (n network) layers() (first, second, last []float64) {
	return n[:firstWeights], n[firstWeights : firstWeights+secondWeights], n[firstWeights+secondWeights:]
}

// activations are the layers' values. Each ends with a 1, for the next one's biases.
type activations struct {
	first, second [hidden + 1]float64
}

type (
	input  [inputs + 1]float64
	output [outputs]float64
)

// example is an observation, and what the teacher made of it.
type example struct {
	x input
	y output
}

func affine(to, weights, from []float64) {
	for i := range to {
		to[i] = floats.Dot(weights[i*len(from):][:len(from)], from)
	}
}

func rectify(layer *[hidden + 1]float64) {
	for i, x := range layer {
		if x < 0 {
			layer[i] = 0
		}
	}
	layer[hidden] = 1
}

// forward fills the hidden layers.
func (n network) forward(a *activations, x *input) {
	first, second, _ := n.layers()
	affine(a.first[:hidden], first, x[:])
	rectify(&a.first)
	affine(a.second[:hidden], second, a.first[:])
	rectify(&a.second)
}

func (n network) read(layer *[hidden + 1]float64) (y output) {
	_, _, last := n.layers()
	affine(y[:], last, layer[:])
	return y
}

// drop leaves neurons out at random, and scales the rest to keep the mean.
func drop(layer *[hidden + 1]float64, random *rand.Rand) {
	for i := range hidden {
		if layer[i] /= 1 - dropout; random.Float64() < dropout {
			layer[i] = 0
		}
	}
}

// backward adds to gradient that of half the squared error, under dropout.
func (n network) backward(gradient network, a *activations, e *example, random *rand.Rand) {
	n.forward(a, &e.x)
	drop(&a.second, random)
	y := n.read(&a.second)
	floats.Sub(y[:], e.y[:])

	_, second, last := n.layers()
	toFirst, toSecond, toLast := gradient.layers()
	var atSecond, atFirst [hidden + 1]float64
	propagate(toLast, last, y[:], &a.second, &atSecond)
	floats.Scale(1/(1-dropout), atSecond[:])
	propagate(toSecond, second, atSecond[:hidden], &a.first, &atFirst)
	for i, slope := range atFirst[:hidden] {
		floats.AddScaled(toFirst[i*len(e.x):][:len(e.x)], slope, e.x[:])
	}
}

// propagate takes the slopes at a layer's outputs to its weights and to its rectified inputs.
func propagate(gradient, weights, slopes []float64, from, atFrom *[hidden + 1]float64) {
	for i, slope := range slopes {
		if slope != 0 {
			floats.AddScaled(gradient[i*len(from):][:len(from)], slope, from[:])
			floats.AddScaled(atFrom[:], slope, weights[i*len(from):][:len(from)])
		}
	}
	for i, x := range from {
		if x == 0 {
			atFrom[i] = 0
		}
	}
}

// fit trains a network from random weights.
func fit(examples []example, random *rand.Rand) network {
	n := make(network, weightCount)
	for i := range n {
		n[i] = random.NormFloat64() / math.Sqrt(hidden)
	}
	gradient, mean, square := make(network, weightCount), make(network, weightCount), make(network, weightCount)
	var a activations
	for update := 1.0; update <= updates; update++ {
		clear(gradient)
		for range batchSize {
			n.backward(gradient, &a, &examples[random.IntN(len(examples))], random)
		}
		rate := learningRate * (1 - update/updates) * math.Sqrt(1-math.Pow(memory, update)) / (1 - math.Pow(momentum, update))
		for i, g := range gradient {
			mean[i] += (1 - momentum) * (g - mean[i])
			square[i] += (1 - memory) * (g*g - square[i])
			n[i] -= rate * mean[i] / (math.Sqrt(square[i]) + 1e-8)
		}
	}
	for i, w := range n {
		n[i] = math.Round(w*1e5) / 1e5 // keeps the file short
	}
	return n
}
