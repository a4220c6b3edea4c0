package sim

import "math/rand/v2"

// Dice give each episode random numbers of its own.
type Dice struct {
	*rand.Rand
	source *rand.PCG
	seed   uint64
}

// NewDice returns the dice of a seed. Start them before use.
func NewDice(seed uint64) Dice {
	source := new(rand.PCG)
	return Dice{rand.New(source), source, seed}
}

// Start rewinds to the first number of an episode.
func (d Dice) Start(episode int) {
	// Seeds and episodes are small neighbouring numbers. One draw apiece
	// scatters them over the generator's states.
	d.source.Seed(d.seed, uint64(episode))
	d.source.Seed(d.source.Uint64(), d.source.Uint64())
}

// Between draws uniformly from low to high.
func (d Dice) Between(low, high float64) float64 {
	return low + (high-low)*d.Float64()
}
