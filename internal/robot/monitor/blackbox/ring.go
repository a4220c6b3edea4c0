package blackbox

import (
	"math"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/ood"
)

// ring holds the latest samples in memory that is allocated once.
type ring struct {
	signals, controls int
	entries           []entry   // the k-th sample is at k % len(entries)
	numbers           []float64 // each entry's values, command and controls
	// The samples from first up to count, of all that were ever added, are wanted.
	first, count int

	latest entry
	broken bool // the next sample begins a run
}

type entry struct {
	time float64
	// elapsed is time without its jumps and restarts.
	elapsed  float64
	received time.Duration // on the tapes' clock
	wall     int64         // nanoseconds since 1970
	run      int
	mode     string

	inhibited, unaligned bool
}

// entryNumbers is the memory of an entry, in numbers.
const entryNumbers = 8

// newRing holds size samples, or as many as fit in mostNumbers.
func newRing(size float64, signals, controls int) ring {
	width := 2*signals + controls
	n := int(min(size, float64(mostNumbers/(width+entryNumbers))))
	return ring{signals: signals, controls: controls, entries: make([]entry, n), numbers: make([]float64, n*width),
		broken: true}
}

func (r *ring) add(s *ood.Sample, received time.Duration, wall time.Time) {
	if step := s.Time - r.latest.time; r.broken || step < 0 {
		r.latest.run++
	} else {
		r.latest.elapsed += step
	}
	r.latest.inhibited, r.latest.unaligned, r.latest.mode, r.broken = s.Inhibited, s.Unaligned, s.Mode, false
	r.latest.time, r.latest.received, r.latest.wall = s.Time, received, wall.UnixNano()
	entry, kept := r.at(r.count)
	*entry = r.latest
	copy(kept.Values, s.Values)
	copy(kept.Command, s.Command)
	r.count++
	r.first = max(r.first, r.count-len(r.entries))
}

// at returns the k-th sample, which shares the ring's memory.
func (r *ring) at(k int) (*entry, ood.Sample) {
	i, n := k%len(r.entries), r.signals
	e, row := &r.entries[i], r.numbers[i*(2*n+r.controls):][:2*n+r.controls]
	return e, ood.Sample{
		Time: e.time, Values: row[:n], Command: row[n:],
		Inhibited: e.inhibited, Unaligned: e.unaligned, Mode: e.mode,
	}
}

func (r *ring) held() int { return r.count - r.first }

// forget lets go of the samples before an elapsed time, and of all but so many.
func (r *ring) forget(before float64, most int) {
	r.first = max(r.first, r.count-max(1, most))
	for r.first < r.count-1 && r.entries[r.first%len(r.entries)].elapsed < before {
		r.first++
	}
}

// horizon is when the first wanted sample was received. With none, no message is wanted.
func (r *ring) horizon() time.Duration {
	if r.count == 0 {
		return math.MaxInt64
	}
	return r.entries[r.first%len(r.entries)].received
}

func (r *ring) clone() ring {
	c := *r
	c.entries, c.numbers = slices.Clone(r.entries), slices.Clone(r.numbers)
	return c
}
