package bag

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
	"unique"

	"github.com/ood-monitor/ood_monitor/internal/core/mcap"
)

const (
	mcapRecordHead  = 1 + 8         // opcode, length
	mcapMessageHead = 2 + 4 + 8 + 8 // channel, sequence, log time, publish time
	// mcapChunkHead covers a chunk's fields, with any name of a compression.
	mcapChunkHead = 128
	// looseBlock is the size of the blocks made of messages outside chunks.
	looseBlock                 = 1 << 20
	unknownStart time.Duration = -1
)

// mcapFile reads one MCAP file. It walks the records from the front, seeking
// past chunks, so a file that lost its end reads like any other.
type mcapFile struct {
	*part
	schemas map[uint16]unique.Handle[Topic] // each a type and its definition

	chunks  []chunk
	starts  []time.Duration // unknownStart for a run of messages outside chunks
	inRun   bool            // the last of chunks is such a run, and may grow
	strange bool            // a record is of a kind that the specification does not have
	// total is the statistics' count of messages, or -1 for none. counts has it
	// by channel, or is nil where that is incomplete.
	total  int64
	counts map[int64]int64
}

func addMCAP(p *part) error {
	f := &mcapFile{part: p, schemas: map[uint16]unique.Handle[Topic]{}, total: -1}
	at, err := f.walk()
	if err := f.forgiveCut(at, len(f.chunks), err); err != nil {
		return err
	}
	counted := f.useStatistics()
	for i, k := range f.chunks {
		f.bag.progress(float64(i) / float64(len(f.chunks)))
		block := Block{Start: f.starts[i], Read: func(want []Want, visit func(Message)) error {
			return f.read(k, want, f.bag.unpacker.expanding(visit))
		}}
		if counted && block.Start != unknownStart {
			f.bag.Blocks = append(f.bag.Blocks, block)
		} else if err := f.survey(block, counted); err != nil {
			return err
		}
	}
	switch {
	case f.total < 0 && f.strange:
		f.warn("it has records of an unknown kind, which may be damaged messages")
	case f.total >= 0 && (!counted || len(f.chunks) == 0):
		f.expect(f.total)
	}
	return nil
}

// walk lists the chunks, and returns the position of the record that ended it.
func (f *mcapFile) walk() (int64, error) {
	c := new(cursor)
	c.reset(io.NewSectionReader(f, 0, f.size))
	err := c.skipTo(int64(len(mcap.Magic)))
	at := c.pos
	for opcode := byte(0); err == nil && opcode != mcap.OpFooter; {
		at = c.pos
		var end int64
		if opcode, end, err = mcapRecord(c); err != nil {
			break
		}
		switch opcode {
		case mcap.OpChunk:
			err = f.addChunk(c, end)
		case mcap.OpMessage:
			f.addLoose(at, end)
		default:
			f.strange = f.strange || opcode > mcap.OpDataEnd
			err = f.describe(c, opcode, end)
		}
		if err == nil {
			err = c.skipTo(end)
		}
	}
	if err == nil && !startsWith(io.NewSectionReader(f, c.pos, f.size), mcap.Magic) {
		err = damaged("the footer is not the end")
	}
	return at, err
}

// mcapRecord reads the head of a record, and returns where the record ends.
func mcapRecord(c *cursor) (opcode byte, end int64, err error) {
	head, err := c.take(mcapRecordHead)
	if err != nil {
		return 0, 0, err
	}
	if head[0] == 0 { // which is how the unwritten end of a file reads
		return 0, 0, damaged("a record has opcode 0")
	}
	length := binary.LittleEndian.Uint64(head[1:])
	return head[0], c.pos + int64(length), checkSize("record", length)
}

func (f *mcapFile) addChunk(c *cursor, end int64) error {
	body := c.pos
	present := min(end, f.size)
	head, err := c.take(min(present-body, mcapChunkHead))
	if err != nil {
		return err
	}
	r := fields{rest: head}
	start, _, size := r.uint64(), r.uint64(), r.uint64()
	k := chunk{crc: r.uint32(), compression: string(r.prefixed()), cut: present < end}
	length := r.uint64()
	k.offset = c.pos - int64(len(r.rest))
	if err := errors.Join(checkSize("chunk", size), checkSize("packed chunk", length)); err != nil {
		return err
	}
	if r.short || int64(length) > end-k.offset {
		return damaged("a chunk does not fit its record")
	}
	k.length = min(int64(length), present-k.offset)
	f.chunks, f.starts, f.inRun = append(f.chunks, k), append(f.starts, time.Duration(start)), false
	return nil
}

// addLoose puts a message that is in no chunk into a block with its neighbours.
func (f *mcapFile) addLoose(at, end int64) {
	if !f.inRun || f.chunks[len(f.chunks)-1].length >= looseBlock {
		f.chunks, f.starts = append(f.chunks, chunk{offset: at}), append(f.starts, unknownStart)
	}
	k := &f.chunks[len(f.chunks)-1]
	k.length, k.cut = min(end, f.size)-k.offset, end > f.size
	f.inRun = true
}

// describe takes in a schema, a channel, metadata or the statistics. It may leave the
// cursor short of the record's end.
func (f *mcapFile) describe(c *cursor, opcode byte, end int64) error {
	if opcode != mcap.OpSchema && opcode != mcap.OpChannel && opcode != mcap.OpStatistics && opcode != mcap.OpMetadata {
		return nil
	}
	body, err := c.take(min(end-c.pos, MaxPayload))
	if err != nil {
		return err
	}
	r := fields{rest: body}
	switch opcode {
	case mcap.OpSchema:
		id := r.uint16()
		name := string(r.prefixed())
		definition := Definition{Encoding: string(r.prefixed()), Text: string(r.prefixed())}
		r.short = r.short && c.pos == end // a definition beyond MaxPayload is done without
		f.schemas[id] = unique.Make(Topic{Type: name, Definition: definition})
	case mcap.OpChannel:
		id, schema := r.uint16(), r.uint16()
		// A summary may repeat a channel without its schema, which a survey finds.
		var topic Topic
		declared, known := f.schemas[schema]
		if known {
			topic = declared.Value()
		}
		if topic.Name, topic.Encoding = string(r.prefixed()), string(r.prefixed()); !r.short && (known || schema == 0) {
			f.declare(int64(id), topic)
		}
	case mcap.OpMetadata:
		name, facts := string(r.prefixed()), map[string]string{}
		for pairs := (fields{rest: r.prefixed()}); len(pairs.rest) > 0; {
			key := string(pairs.prefixed())
			facts[key] = string(pairs.prefixed())
		}
		f.bag.Metadata[name], r.short = facts, r.short && c.pos == end
	case mcap.OpStatistics:
		f.readStatistics(&r)
	}
	if r.short {
		return damaged("a record of opcode %d is too short", opcode)
	}
	return nil
}

// readStatistics takes in a record in which the counts by channel are optional.
func (f *mcapFile) readStatistics(r *fields) {
	f.total, f.counts = int64(r.uint64()), map[int64]int64{}
	r.bytes(2 + 4*4 + 2*8) // counts of other records, and the span of time
	for pairs := (fields{rest: r.prefixed()}); len(pairs.rest) > 0; {
		id := int64(pairs.uint16())
		f.counts[id] = int64(pairs.uint64())
	}
	var sum int64
	for _, count := range f.counts {
		sum += count
	}
	if sum != f.total || sum == 0 {
		f.counts = nil
	}
}

// useStatistics counts the messages from the summary, if it can be trusted.
func (f *mcapFile) useStatistics() bool { return f.counts != nil && f.countAll(f.counts) }

func (f *mcapFile) read(k chunk, want []Want, visit func(Message)) error {
	return f.bag.unpacker.read(f, k, func(c *cursor) error {
		opcode, end, err := mcapRecord(c)
		switch {
		case err != nil:
			return err
		case opcode == mcap.OpMessage:
			return f.message(c, end, want, visit)
		case opcode == mcap.OpChunk:
			return errors.New("it holds another chunk")
		}
		if err := f.describe(c, opcode, end); err != nil {
			return err
		}
		return c.skipTo(end)
	})
}

func (f *mcapFile) message(c *cursor, end int64, want []Want, visit func(Message)) error {
	if end-c.pos < mcapMessageHead {
		return errors.New("a message is too short")
	}
	head, err := c.take(mcapMessageHead)
	if err != nil {
		return err
	}
	id := int64(binary.LittleEndian.Uint16(head))
	channel, known := f.channels[id]
	if !known {
		return fmt.Errorf("a message is on channel %d, which nothing declares", id)
	}
	return c.deliver(Message{Topic: channel.topic, Time: time.Duration(binary.LittleEndian.Uint64(head[6:]))}, end, want, visit)
}
