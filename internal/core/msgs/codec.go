// Package msgs holds the ROS 2 messages and services that ood_monitor speaks,
// and their serialisation. Each type lists its fields once, in a walk method
// that both encodes and decodes.
package msgs

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// Message is a pointer to one of this package's message types.
type Message interface {
	// TypeName is the ROS 2 name, such as "nav_msgs/msg/Odometry".
	TypeName() string
	walk(*Codec)
}

// ErrMalformed is wrapped by every decoding error.
var ErrMalformed = errors.New("malformed message")

const (
	// HeaderSize is the length of the encapsulation header that opens every CDR
	// payload. Values are aligned from its end.
	HeaderSize = 4

	// The header's first two bytes name the encoding.
	cdrBigEndian    = 0x0000
	cdrLittleEndian = 0x0001

	// maxPadding is what may trail a message: DDS pads to 4 bytes, and a sample
	// sent as a C struct to 8. More than that means another type's payload.
	maxPadding = 7
)

// Codec encodes and decodes messages. With a Codec and a message that are both
// reused, neither direction allocates unless a string changes or a sequence
// grows. The zero value is ready to use. It is not safe for concurrent use.
type Codec struct {
	out []byte // the payload being encoded

	decoding  bool
	in        []byte // the body being decoded
	pos       int
	bigEndian bool
	err       error
}

// Encode returns m as little-endian CDR, header included. The bytes are valid
// until the next call of Encode.
func (c *Codec) Encode(m Message) []byte {
	*c = Codec{out: append(c.out[:0], 0, cdrLittleEndian, 0, 0)}
	m.walk(c)
	return c.out
}

// Decode fills m from a CDR payload of either byte order, reusing m's slices and
// keeping no reference to the payload. After an error m is partly filled.
func (c *Codec) Decode(payload []byte, m Message) error {
	if len(payload) < HeaderSize {
		return fmt.Errorf("%w: %d bytes are too few for a %s", ErrMalformed, len(payload), m.TypeName())
	}
	encoding := binary.BigEndian.Uint16(payload)
	if encoding != cdrBigEndian && encoding != cdrLittleEndian {
		return fmt.Errorf("%w: %s has encoding %#04x, not plain CDR", ErrMalformed, m.TypeName(), encoding)
	}
	*c = Codec{out: c.out, decoding: true, in: payload[HeaderSize:], bigEndian: encoding == cdrBigEndian}
	m.walk(c)
	if left := len(c.in) - c.pos; left > maxPadding {
		c.fail("%d bytes follow its last field", left)
	}
	c.in = nil
	if c.err != nil {
		return fmt.Errorf("%w: %s: %w", ErrMalformed, m.TypeName(), c.err)
	}
	return nil
}

// fail keeps the first error and makes every later read fail too.
func (c *Codec) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
	c.in, c.pos = nil, 0
}

// take returns the next size bytes of the input, or false if it ends first.
// align is a power of two.
func (c *Codec) take(size, align int) ([]byte, bool) {
	start := c.pos + -c.pos&(align-1)
	if size > len(c.in)-start {
		c.fail("it ends after %d bytes, and the next field needs %d", len(c.in), start+size)
		return nil, false
	}
	c.pos = start + size
	return c.in[start:c.pos], true
}

// pad aligns the output to a power of two.
func (c *Codec) pad(align int) {
	for (len(c.out)-HeaderSize)&(align-1) != 0 {
		c.out = append(c.out, 0)
	}
}
