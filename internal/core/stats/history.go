package stats

import "math/bits"

// History remembers the latest values of one signal. It starts as zeros.
type History struct {
	ring   []float64 // a power of two long, so that a mask wraps an index
	newest int
}

// NewHistory has room for values up to oldest steps ago.
func NewHistory(oldest int) History {
	return History{ring: make([]float64, 1<<bits.Len(uint(oldest)))}
}

// Push adds a value.
func (h *History) Push(x float64) {
	h.newest = (h.newest + 1) & (len(h.ring) - 1)
	h.ring[h.newest] = x
}

// Ago returns the value of so many steps before the latest.
func (h *History) Ago(steps int) float64 { return h.ring[(h.newest-steps)&(len(h.ring)-1)] }

// Fill makes it as if the signal had always been x.
func (h *History) Fill(x float64) {
	for i := range h.ring {
		h.ring[i] = x
	}
}
