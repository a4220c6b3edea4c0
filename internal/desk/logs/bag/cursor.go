package bag

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// cursorBuffer is large enough to make system calls rare, and small enough to
// stay in the processor's cache.
const cursorBuffer = 64 << 10

// cursor reads records in sequence, from a file or from a decompressor. Its
// methods return io.ErrUnexpectedEOF where the input ends early.
type cursor struct {
	buffer  *bufio.Reader
	file    *io.SectionReader // set where skipping can seek
	pos     int64
	scratch []byte
}

func (c *cursor) reset(r io.Reader) {
	if c.buffer == nil {
		c.buffer = bufio.NewReaderSize(r, cursorBuffer)
	}
	c.buffer.Reset(r)
	c.file, _ = r.(*io.SectionReader)
	c.pos = 0
}

// done reports whether the input has ended cleanly.
func (c *cursor) done() bool {
	_, err := c.buffer.Peek(1)
	return err == io.EOF
}

// take returns the next n bytes, which are valid until the cursor's next call.
// Callers keep n within MaxPayload.
func (c *cursor) take(n int64) ([]byte, error) {
	c.pos += n
	if n > cursorBuffer {
		c.scratch = slices.Grow(c.scratch[:0], int(n))[:n]
		_, err := io.ReadFull(c.buffer, c.scratch)
		return c.scratch, unexpected(err)
	}
	data, err := c.buffer.Peek(int(n))
	if err == nil {
		_, err = c.buffer.Discard(int(n))
	}
	return data, unexpected(err)
}

// skipTo moves forward to a position.
func (c *cursor) skipTo(pos int64) error {
	n := pos - c.pos
	c.pos = pos
	if c.file == nil || n <= int64(c.buffer.Buffered()) {
		_, err := c.buffer.Discard(int(n))
		return unexpected(err)
	}
	if pos > c.file.Size() {
		return io.ErrUnexpectedEOF
	}
	_, err := c.file.Seek(pos, io.SeekStart)
	c.buffer.Reset(c.file)
	return err
}

// deliver visits the message whose payload runs from the cursor to end.
func (c *cursor) deliver(m Message, end int64, want []Want, visit func(Message)) (err error) {
	how := wanted(want, m.Topic)
	if size := end - c.pos; how == WantPayload && size <= MaxPayload {
		m.Payload, err = c.take(size)
	} else {
		err = c.skipTo(end)
	}
	if err == nil && how != WantNothing {
		visit(m)
	}
	return err
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// fields takes little-endian values off the front of a record. Past its end
// they are zero, and short is set.
type fields struct {
	rest  []byte
	short bool
}

func (f *fields) bytes(n uint32) []byte {
	if uint64(n) > uint64(len(f.rest)) {
		f.rest, f.short = nil, true
		return nil
	}
	taken := f.rest[:n]
	f.rest = f.rest[n:]
	return taken
}

func (f *fields) uint(size uint32) uint64 {
	var padded [8]byte
	copy(padded[:], f.bytes(size))
	return binary.LittleEndian.Uint64(padded[:])
}

func (f *fields) uint16() uint16 { return uint16(f.uint(2)) }
func (f *fields) uint32() uint32 { return uint32(f.uint(4)) }
func (f *fields) uint64() uint64 { return f.uint(8) }

// prefixed takes a length of four bytes, and then that many.
func (f *fields) prefixed() []byte { return f.bytes(f.uint32()) }
