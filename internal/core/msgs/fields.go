package msgs

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Each method here writes the field it is given when encoding, and fills it
// when decoding. Encoding never modifies a message.

func (c *Codec) uint8(v *uint8) {
	if !c.decoding {
		c.out = append(c.out, *v)
	} else if b, ok := c.take(1, 1); ok {
		*v = b[0]
	}
}

func (c *Codec) bool(v *bool) {
	var b uint8
	if *v {
		b = 1
	}
	c.uint8(&b)
	if c.decoding {
		*v = b != 0
	}
}

func (c *Codec) uint32(v *uint32) {
	if !c.decoding {
		c.pad(4)
		c.out = binary.LittleEndian.AppendUint32(c.out, *v)
	} else if b, ok := c.take(4, 4); ok {
		*v = binary.LittleEndian.Uint32(b)
		if c.bigEndian {
			*v = bits.ReverseBytes32(*v)
		}
	}
}

func (c *Codec) int32(v *int32) {
	u := uint32(*v)
	c.uint32(&u)
	if c.decoding {
		*v = int32(u)
	}
}

func (c *Codec) float32(v *float32) {
	u := math.Float32bits(*v)
	c.uint32(&u)
	if c.decoding {
		*v = math.Float32frombits(u)
	}
}

func (c *Codec) uint64(v *uint64) {
	if !c.decoding {
		c.pad(8)
		c.out = binary.LittleEndian.AppendUint64(c.out, *v)
	} else if b, ok := c.take(8, 8); ok {
		*v = binary.LittleEndian.Uint64(b)
		if c.bigEndian {
			*v = bits.ReverseBytes64(*v)
		}
	}
}

func (c *Codec) int64(v *int64) {
	u := uint64(*v)
	c.uint64(&u)
	if c.decoding {
		*v = int64(u)
	}
}

func (c *Codec) float64(v *float64) {
	u := math.Float64bits(*v)
	c.uint64(&u)
	if c.decoding {
		*v = math.Float64frombits(u)
	}
}

// float64Array walks a fixed-size array, which has no count. Covariances are
// most of an Odometry, so the usual byte order is decoded in one pass.
func (c *Codec) float64Array(v []float64) {
	if !c.decoding || c.bigEndian {
		for i := range v {
			c.float64(&v[i])
		}
	} else if b, ok := c.take(8*len(v), 8); ok {
		for i := range v {
			v[i] = math.Float64frombits(binary.LittleEndian.Uint64(b[8*i : 8*i+8]))
		}
	}
}

// string walks a length and the bytes. CDR counts a final NUL; ROS 1 has none.
func (c *Codec) string(v *string) {
	n := c.count(len(*v) + 1)
	if !c.decoding {
		c.out = append(append(c.out, *v...), 0)
		return
	}
	b, _ := c.take(n, 1)
	b = bytes.TrimSuffix(b, []byte{0})
	if *v != string(b) { // a frame name rarely changes, and comparing does not allocate
		*v = string(b)
	}
}

// count walks a length prefix. It refuses one that the rest of the input could
// not hold at a byte an item.
func (c *Codec) count(n int) int {
	u := uint32(n)
	c.uint32(&u)
	if left := len(c.in) - c.pos; c.decoding && uint64(u) > uint64(left) {
		c.fail("it declares a length of %d with %d bytes left", u, left)
		return 0
	}
	return int(u)
}

// sequence walks a count and the items. The slice grows only as items are
// really decoded, so a false count cannot reserve memory.
func sequence[T any](c *Codec, v *[]T, item func(*Codec, *T)) {
	n := c.count(len(*v))
	if c.decoding {
		*v = (*v)[:0]
	}
	for i := 0; i < n && c.err == nil; i++ {
		if c.decoding {
			*v = slices.Grow(*v, 1)[:i+1]
		}
		item(c, &(*v)[i])
	}
}

// empty walks the placeholder byte of a message that has no fields.
func (c *Codec) empty() {
	var placeholder uint8
	c.uint8(&placeholder)
}
