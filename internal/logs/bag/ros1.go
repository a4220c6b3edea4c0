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
	connection, size, chunks uint32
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
			h.connection = value.uint32()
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
	counts map[uint32]uint32 // by connection
}

// ros1File reads one ROS 1 bag, from the front, as mcapFile does.
type ros1File struct {
	bag         *Bag
	content     *io.SectionReader
	header      ros1Header
	connections map[uint32]int // to an index into bag.Topics

	chunks    []chunk
	positions []int64 // of the chunks' records
	index     map[int64]ros1Index
}

func (b *Bag) addROS1(path string, content *io.SectionReader) error {
	f := &ros1File{bag: b, content: content, connections: map[uint32]int{}, index: map[int64]ros1Index{}}
	at, err := f.walk()
	if err := b.forgiveCut(path, at, err); err != nil {
		return err
	}
	for i, k := range f.chunks {
		b.progress(float64(i) / float64(len(f.chunks)))
		block := Block{Read: func(want []Want, visit func(Message)) error { return f.read(k, want, visit) }}
		if f.useIndex(f.positions[i], &block) {
			b.Blocks = append(b.Blocks, block)
		} else if err := b.survey(block); err != nil {
			return err
		}
	}
	return nil
}

// walk lists the chunks, and returns the position of the record that ended it.
func (f *ros1File) walk() (int64, error) {
	c := new(cursor)
	c.reset(f.content)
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
		size := f.content.Size()
		if end == c.pos && f.header.indexAt == 0 {
			end = size + 1 // the recorder fills in the length when it closes a chunk
		}
		k := chunk{offset: c.pos, length: min(end, size) - c.pos, compression: h.compression, cut: end > size}
		f.chunks, f.positions = append(f.chunks, k), append(f.positions, at)
		err = checkSize("chunk", uint64(h.size))
	}
	if err != nil {
		return err
	}
	return c.skipTo(end)
}

func (f *ros1File) connect(c *cursor, h ros1Header, end int64) error {
	if end-c.pos > MaxPayload { // a definition this long is of no type that we decode
		f.connections[h.connection] = f.bag.topic(Topic{Name: h.topic, Encoding: "ros1"})
		return nil
	}
	data, err := c.take(end - c.pos)
	if err != nil {
		return err
	}
	details, err := parseROS1Header(data)
	if err == nil {
		definition := Definition{Encoding: "ros1msg", Text: details.definition}
		f.connections[h.connection] = f.bag.topic(Topic{Name: h.topic, Type: details.kind, Encoding: "ros1", Definition: definition})
	}
	return err
}

func (f *ros1File) addIndex(c *cursor, h ros1Header, end int64) error {
	data, err := c.take(min(end-c.pos, MaxPayload))
	if err != nil {
		return err
	}
	index := ros1Index{start: h.time, counts: map[uint32]uint32{}}
	for pairs := (fields{rest: data}); len(pairs.rest) > 0; {
		connection := pairs.uint32()
		index.counts[connection] = pairs.uint32()
	}
	f.index[h.chunkAt] = index
	return nil
}

// useIndex counts a chunk's messages from the index, if that spares a survey.
func (f *ros1File) useIndex(at int64, block *Block) bool {
	index, found := f.index[at]
	for connection := range index.counts {
		if _, known := f.connections[connection]; !known {
			return false
		}
	}
	for connection, count := range index.counts {
		f.bag.Topics[f.connections[connection]].Count += int64(count)
	}
	block.Start = index.start
	return found
}

func (f *ros1File) read(k chunk, want []Want, visit func(Message)) error {
	return f.bag.unpacker.read(f.content, k, func(c *cursor) error {
		h, end, err := ros1Record(c)
		if err != nil {
			return err
		}
		switch h.op {
		case ros1Message:
			topic, known := f.connections[h.connection]
			if !known {
				return fmt.Errorf("a message is on connection %d, which nothing declares", h.connection)
			}
			return c.deliver(Message{Topic: topic, Time: h.time}, end, want, visit)
		case ros1Connection:
			if err := f.connect(c, h, end); err != nil {
				return err
			}
		}
		return c.skipTo(end)
	})
}
