package blackbox

import (
	"encoding/binary"
	"iter"
	"slices"
	"time"
)

const (
	// segmentSize is the step in which a tape takes and frees memory.
	segmentSize = 16 << 10
	// entryHead is the time and the length that stand before each payload.
	entryHead = 8 + 4
	// maxMessage bounds the time that copying one message takes from the monitor.
	maxMessage = 1 << 20
)

// tape holds one topic's latest messages, within a budget of bytes. Once it spans
// the time that is wanted it reuses its memory.
type tape struct {
	budget   int
	size     int       // the capacity of the segments
	segments []segment // oldest first
	spare    []byte
	// lost is the time of the latest message for which there was no room.
	lost    time.Duration
	hasLost bool
}

// segment is a series of messages. It only ever grows.
type segment struct {
	entries     []byte
	first, last time.Duration
	lent        bool // to the writer, so it cannot be reused
}

// add copies a message. It may drop those before the last one that precedes horizon.
func (t *tape) add(payload []byte, at, horizon time.Duration) {
	need := entryHead + len(payload)
	if len(payload) > maxMessage || max(need, segmentSize) > t.budget {
		t.lost, t.hasLost = at, true
		return
	}
	if n := len(t.segments); n == 0 || len(t.segments[n-1].entries)+need > cap(t.segments[n-1].entries) {
		t.grow(max(need, segmentSize), at, horizon)
	}
	s := &t.segments[len(t.segments)-1]
	s.entries = binary.LittleEndian.AppendUint64(s.entries, uint64(at))
	s.entries = binary.LittleEndian.AppendUint32(s.entries, uint32(len(payload)))
	s.entries, s.last = append(s.entries, payload...), at
}

func (t *tape) grow(size int, at, horizon time.Duration) {
	for len(t.segments) > 1 && t.segments[1].first <= horizon {
		t.dropOldest()
	}
	for t.size+size > t.budget {
		t.lost, t.hasLost = t.segments[0].last, true
		t.dropOldest()
	}
	entries := t.spare
	if t.spare = nil; cap(entries) < size || t.size+cap(entries) > t.budget {
		entries = make([]byte, 0, size)
	}
	t.segments, t.size = append(t.segments, segment{entries: entries[:0], first: at}), t.size+cap(entries)
}

func (t *tape) dropOldest() {
	oldest := t.segments[0]
	if !oldest.lent {
		t.spare = oldest.entries
	}
	t.segments, t.size = slices.Delete(t.segments, 0, 1), t.size-cap(oldest.entries)
}

// lend returns a tape that shares the messages, and that t will leave alone.
func (t *tape) lend() tape {
	for i := range t.segments {
		t.segments[i].lent = true
	}
	return tape{segments: slices.Clone(t.segments), lost: t.lost, hasLost: t.hasLost}
}

// all yields the messages, oldest first.
func (t *tape) all() iter.Seq2[time.Duration, []byte] {
	return func(yield func(time.Duration, []byte) bool) {
		for _, s := range t.segments {
			for rest := s.entries; len(rest) > 0; {
				end := entryHead + binary.LittleEndian.Uint32(rest[8:])
				if !yield(time.Duration(binary.LittleEndian.Uint64(rest)), rest[entryHead:end]) {
					return
				}
				rest = rest[end:]
			}
		}
	}
}
