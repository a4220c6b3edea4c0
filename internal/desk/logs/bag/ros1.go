package bag

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
)

// The records of ROS 1's bag format 2.0 that matter here. Others are skipped.
const (
	ros1Message    = 0x02
	ros1BagHeader  = 0x03
	ros1Chunk      = 0x05
	ros1ChunkInfo  = 0x06
	ros1Connection = 0x07
)

// ros1Header holds the name=value fields of a record or of a connection.
type ros1Header struct {
	op                       byte
	connection               int64
	size, chunks             uint32
	time                     time.Duration // of a message, or a chunk's first
	chunkAt, indexAt         int64
	topic, kind, compression string
	definition               string
}

func parseROS1Header(data []byte) (ros1Header, error) {
	var h ros1Header
	r := fields{rest: data}
	for len(r.rest) > 0 {
		name, raw, _ := bytes.Cut(r.prefixed(), []byte("="))
		value := fields{rest: raw}
		switch string(name) {
		case "op":
			h.op = byte(value.uint(1))
		case "conn":
			h.connection = int64(value.uint32())
		case "size":
			h.size = value.uint32()
		case "chunk_count":
			h.chunks = value.uint32()
		case "time", "start_time":
			h.time = time.Duration(value.uint32())*time.Second + time.Duration(value.uint32())
		case "chunk_pos":
			h.chunkAt = int64(value.uint64())
		case "index_pos":
			h.indexAt = int64(value.uint64())
		case "topic":
			h.topic = string(raw)
		case "type":
			h.kind = string(raw)
		case "message_definition":
			h.definition = string(raw)
		case "compression":
			h.compression = string(raw)
		}
		r.short = r.short || value.short
	}
	if r.short {
		return h, damaged("a record's header is cut short")
	}
	return h, nil
}

// ros1Record reads the header of a record, and returns where its data ends.
func ros1Record(c *cursor) (h ros1Header, end int64, err error) {
	data, err := c.take(4)
	if err != nil {
		return h, 0, err
	}
	length := int64(binary.LittleEndian.Uint32(data))
	if length > MaxPayload {
		return h, 0, fmt.Errorf("%w: a record's header claims %d bytes, and the limit is %d", ErrTooLarge, length, MaxPayload)
	}
	if data, err = c.take(length + 4); err != nil {
		return h, 0, err
	}
	if h, err = parseROS1Header(data[:length]); err == nil && h.op == 0 {
		err = damaged("a record has no op") // which is how the unwritten end of a file reads
	}
	length = int64(binary.LittleEndian.Uint32(data[length:]))
	return h, c.pos + length, errors.Join(err, checkSize("record", uint64(length)))
}

// ros1Index is what the end of a bag says of one chunk.
type ros1Index struct {
	start  time.Duration
	counts map[int64]int64 // by connection
}

// ros1File reads one ROS 1 bag, from the front, as mcapFile does.
type ros1File struct {
	*part
	header ros1Header

	chunks    []chunk
	positions []int64 // of the chunks' records
	index     map[int64]ros1Index
}

func addROS1(p *part) error {
	f := &ros1File{part: p, index: map[int64]ros1Index{}}
	at, err := f.walk()
	if err := f.forgiveCut(at, len(f.chunks), err); err != nil {
		return err
	}
	for i, k := range f.chunks {
		f.bag.progress(float64(i) / float64(len(f.chunks)))
		index, found := f.index[f.positions[i]]
		delete(f.index, f.positions[i])
		block := Block{Start: index.start, Read: func(want []Want, visit func(Message)) error { return f.read(k, want, visit) }}
		if found && f.countAll(index.counts) {
			f.bag.Blocks = append(f.bag.Blocks, block)
		} else if err := f.survey(block, false); err != nil {
			return err
		}
	}
	for _, lost := range f.index {
		f.countAll(lost.counts)
		f.warn("damaged: %d of the chunks in its index were not found", len(f.index))
	}
	return nil
}

// walk lists the chunks, and returns the position of the record that ended it.
func (f *ros1File) walk() (int64, error) {
	c := new(cursor)
	c.reset(io.NewSectionReader(f, 0, f.size))
	if err := c.skipTo(int64(len(ros1Magic))); err != nil {
		return 0, err
	}
	for !c.done() {
		at := c.pos
		if err := f.walkRecord(c); err != nil {
			return at, err
		}
	}
	if f.header.indexAt == 0 || len(f.index) < int(f.header.chunks) {
		return c.pos, damaged("the bag was never closed")
	}
	return c.pos, nil
}

func (f *ros1File) walkRecord(c *cursor) error {
	at := c.pos
	h, end, err := ros1Record(c)
	if err != nil {
		return err
	}
	switch h.op {
	case ros1BagHeader:
		f.header = h
	case ros1Connection:
		err = f.connect(c, h, end)
	case ros1ChunkInfo:
		err = f.addIndex(c, h, end)
	case ros1Chunk:
		if err := checkSize("chunk", uint64(h.size)); err != nil {
			return err
		}
		size := f.size
		if end == c.pos && f.header.indexAt == 0 {
			end = size + 1 // the recorder fills in the length when it closes a chunk
		}
		k := chunk{offset: c.pos, length: min(end, size) - c.pos, compression: h.compression, cut: end > size}
		f.chunks, f.positions = append(f.chunks, k), append(f.positions, at)
	}
	if err != nil {
		return err
	}
	return c.skipTo(end)
}

func (f *ros1File) connect(c *cursor, h ros1Header, end int64) error {
	if end-c.pos > MaxPayload { // a definition this long is of no type that we decode
		f.declare(h.connection, Topic{Name: h.topic, Encoding: "ros1"})
		return nil
	}
	data, err := c.take(end - c.pos)
	if err != nil {
		return err
	}
	details, err := parseROS1Header(data)
	if err == nil {
		definition := Definition{Encoding: "ros1msg", Text: details.definition}
		f.declare(h.connection, Topic{Name: h.topic, Type: details.kind, Encoding: "ros1", Definition: definition})
	}
	return err
}

func (f *ros1File) addIndex(c *cursor, h ros1Header, end int64) error {
	data, err := c.take(min(end-c.pos, MaxPayload))
	if err != nil {
		return err
	}
	index := ros1Index{start: h.time, counts: map[int64]int64{}}
	for pairs := (fields{rest: data}); len(pairs.rest) > 0; {
		connection := int64(pairs.uint32())
		index.counts[connection] += int64(pairs.uint32())
	}
	f.index[h.chunkAt] = index
	return nil
}

func (f *ros1File) read(k chunk, want []Want, visit func(Message)) error {
	return f.bag.unpacker.read(f, k, func(c *cursor) error {
		h, end, err := ros1Record(c)
		if err != nil {
			return err
		}
		switch h.op {
		case ros1Message:
			channel, known := f.channels[h.connection]
			if !known {
				return fmt.Errorf("a message is on connection %d, which nothing declares", h.connection)
			}
			return c.deliver(Message{Topic: channel.topic, Time: h.time}, end, want, visit)
		case ros1Connection:
			if err := f.connect(c, h, end); err != nil {
				return err
			}
		}
		return c.skipTo(end)
	})
}
