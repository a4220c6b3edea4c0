package digest

import "math/rand/v2"

// Reservoir draws a uniform sample of fixed size from a stream of unknown
// length (Vitter's algorithm R). The same stream gives the same sample.
type Reservoir[T any] struct {
	// Items is the sample, in no order.
	Items []T
	seen  int
	rng   *rand.Rand
}

// NewReservoir returns a reservoir that keeps up to size items.
func NewReservoir[T any](size int) *Reservoir[T] {
	return &Reservoir[T]{Items: make([]T, 0, size), rng: rand.New(rand.NewPCG(1, 1))}
}

// Next counts one more item of the stream. It returns the slot to store it in,
// whose buffers may be reused, or nil if the item is passed over.
func (r *Reservoir[T]) Next() *T {
	r.seen++
	if r.seen <= cap(r.Items) {
		r.Items = r.Items[:r.seen]
		return &r.Items[r.seen-1]
	}
	if i := r.rng.IntN(r.seen); i < len(r.Items) {
		return &r.Items[i]
	}
	return nil
}

// Seen returns the length of the stream so far.
func (r *Reservoir[T]) Seen() int { return r.seen }
