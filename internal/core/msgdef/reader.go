package msgdef

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

// reader moves through one serialised message. After a failure it stays at the end.
type reader struct {
	in        []byte
	pos       int
	bigEndian bool
	ros1      bool // which has no alignment
	// slack is how much may follow the message, beyond its padding.
	slack int
	err   error
}

func (r *reader) open(t *Type, payload []byte) {
	*r = reader{in: payload, ros1: t.ros1}
	switch {
	case t.ros1:
	case len(payload) < msgs.HeaderSize:
		r.fail("%d bytes are too few", len(payload))
	case payload[0] != 0 || payload[1] > 1:
		r.fail("its encoding is %#x, not plain CDR", payload[:2])
	default:
		r.in, r.bigEndian = payload[msgs.HeaderSize:], payload[1] == 0
	}
}

// close checks the length, which is all that shows a type that changed under its
// name. DDS pads a message to 4 bytes, and one that is sent as a C struct to 8.
func (r *reader) close(t *Type) error {
	rest := r.in[r.pos:]
	padding := len(rest) < 4+r.slack || len(rest) < 8 && len(r.in)%8 == 0 && bytes.Count(rest, []byte{0}) == len(rest)
	if len(rest) > 0 && (r.ros1 || !padding) {
		r.fail("%d bytes follow its last field", len(rest))
	}
	if r.in = nil; r.err != nil {
		return fmt.Errorf("%w: %s: %w", msgs.ErrMalformed, t.Name, r.err)
	}
	return nil
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
	r.in, r.pos = nil, 0
}

// take returns the next bytes, or nil. Align is a power of two.
func (r *reader) take(size, align int) []byte {
	start := r.pos
	if !r.ros1 {
		start += -start & (align - 1)
	}
	if size > len(r.in)-start {
		r.fail("it ends after %d bytes, and the next field needs %d", len(r.in), start+size)
		return nil
	}
	r.pos = start + size
	return r.in[start:r.pos]
}

// unsigned reads an integer of len(b) bytes.
func (r *reader) unsigned(b []byte) (u uint64) {
	switch len(b) {
	case 8:
		u = binary.LittleEndian.Uint64(b)
	case 4:
		u = uint64(binary.LittleEndian.Uint32(b))
	case 2:
		u = uint64(binary.LittleEndian.Uint16(b))
	case 1:
		u = uint64(b[0])
	}
	if r.bigEndian {
		u = bits.ReverseBytes64(u) >> (64 - 8*len(b))
	}
	return u
}

func (r *reader) number(k kind, b []byte) float64 {
	u := r.unsigned(b)
	switch k {
	case kindFloat64:
		return math.Float64frombits(u)
	case kindFloat32:
		return float64(math.Float32frombits(uint32(u)))
	case kindInt8, kindInt16, kindInt32, kindInt64:
		unused := 64 - 8*k.size()
		return float64(int64(u<<unused) >> unused)
	case kindBool:
		return float64(min(u, 1))
	default:
		return float64(u)
	}
}

// count reads a length prefix. It refuses one that the rest could not hold at a byte an item.
func (r *reader) count() int {
	n := r.unsigned(r.take(4, 4))
	if left := len(r.in) - r.pos; n > uint64(left) {
		r.fail("it declares a length of %d with %d bytes left", n, left)
		return 0
	}
	return int(n)
}

// length returns the number of a field's items. In sizing a message, Humble's
// rmw_fastrtps aligns even an empty sequence, so a bag that a program wrote through
// it has up to 8 spare bytes for each one of 8-byte items.
func (r *reader) length(length int, k kind) int {
	if length != sequence {
		return max(length, 1)
	}
	n := r.count()
	if n == 0 && k.size() == 8 {
		r.slack += 8
	}
	return n
}

// text reads a string. CDR counts a final NUL, and gives a wide character four bytes.
func (r *reader) text(k kind) []byte {
	if k == kindWString {
		return r.take(4*r.count(), 1)
	}
	b := r.take(r.count(), 1)
	if n := len(b); n > 0 && b[n-1] == 0 && !r.ros1 {
		return b[:n-1]
	}
	return b
}
