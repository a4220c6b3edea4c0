package bag

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"
)

// The records of the MCAP specification that matter here. Others are skipped.
const (
	mcapFooter     = 0x02
	mcapSchema     = 0x03
	mcapChannel    = 0x04
	mcapMessage    = 0x05
	mcapChunk      = 0x06
	mcapStatistics = 0x0b
)

const (
	mcapRecordHead  = 1 + 8         // opcode, length
	mcapMessageHead = 2 + 4 + 8 + 8 // channel, sequence, log time, publish time
	// mcapChunkHead covers a chunk's fields, with any name of a compression.
	mcapChunkHead = 128
	// looseBlock is the size of the blocks made of messages outside chunks.
	looseBlock = 1 << 20
)

// mcapFile reads one MCAP file. It walks the records from the front, seeking
// past chunks, so a file that lost its end reads like any other.
type mcapFile struct {
	bag      *Bag
	content  *io.SectionReader
	schemas  map[uint16]Topic // with a type and its definition
	channels map[uint16]int   // to an index into bag.Topics

	chunks []chunk
	starts []time.Duration
	loose  bool // some messages lie outside chunks
	inRun  bool // the last of chunks is a run of such messages, and may grow
	// counts holds the statistics by channel, or nil where they are incomplete.
	counts map[uint16]uint64
}

func (b *Bag) addMCAP(path string, content *io.SectionReader) error {
	f := &mcapFile{bag: b, content: content, schemas: map[uint16]Topic{}, channels: map[uint16]int{}}
	at, err := f.walk()
	if err := b.forgiveCut(path, at, err); err != nil {
		return err
	}
	summarised := err == nil && f.useStatistics()
	for i, k := range f.chunks {
		b.progress(float64(i) / float64(len(f.chunks)))
		block := Block{Start: f.starts[i], Read: func(want []Want, visit func(Message)) error {
			return f.read(k, want, b.unpacker.expanding(visit))
		}}
		if summarised {
			b.Blocks = append(b.Blocks, block)
		} else if err := b.survey(block); err != nil {
			return err
		}
	}
	return nil
}

// walk lists the chunks, and returns the position of the record that ended it.
func (f *mcapFile) walk() (int64, error) {
	c := new(cursor)
	c.reset(f.content)
	err := c.skipTo(int64(len(mcapMagic)))
	at := c.pos
	for opcode := byte(0); err == nil && opcode != mcapFooter; {
		at = c.pos
		var end int64
		if opcode, end, err = mcapRecord(c); err != nil {
			break
		}
		switch opcode {
		case mcapChunk:
			err = f.addChunk(c, end)
		case mcapMessage:
			f.addLoose(at, end)
		default:
			err = f.declare(c, opcode, end)
		}
		if err == nil {
			err = c.skipTo(end)
		}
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
	present := min(end, f.content.Size())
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
		f.chunks, f.starts = append(f.chunks, chunk{offset: at}), append(f.starts, 0)
	}
	k := &f.chunks[len(f.chunks)-1]
	k.length, k.cut = min(end, f.content.Size())-k.offset, end > f.content.Size()
	f.loose, f.inRun = true, true
}

// declare takes in a schema, a channel or the statistics. It may leave the
// cursor short of the record's end.
func (f *mcapFile) declare(c *cursor, opcode byte, end int64) error {
	if opcode != mcapSchema && opcode != mcapChannel && opcode != mcapStatistics {
		return nil
	}
	body, err := c.take(min(end-c.pos, MaxPayload))
	if err != nil {
		return err
	}
	r := fields{rest: body}
	switch opcode {
	case mcapSchema:
		id := r.uint16()
		name := string(r.prefixed())
		definition := Definition{Encoding: string(r.prefixed()), Text: string(r.prefixed())}
		r.short = r.short && c.pos == end // a definition beyond MaxPayload is done without
		f.schemas[id] = Topic{Type: name, Definition: definition}
	case mcapChannel:
		id, schema := r.uint16(), r.uint16()
		// A summary may repeat a channel without its schema, which a survey finds.
		topic, known := f.schemas[schema]
		if topic.Name, topic.Encoding = string(r.prefixed()), string(r.prefixed()); !r.short && (known || schema == 0) {
			f.channels[id] = f.bag.topic(topic)
		}
	case mcapStatistics:
		f.counts = channelCounts(&r)
	}
	if r.short {
		return damaged("a record of opcode %d is too short", opcode)
	}
	return nil
}

// channelCounts reads a statistics record, in which the counts are optional.
func channelCounts(r *fields) map[uint16]uint64 {
	total := r.uint64()
	r.bytes(2 + 4*4 + 2*8) // counts of other records, and the span of time
	counts := map[uint16]uint64{}
	for pairs := (fields{rest: r.prefixed()}); len(pairs.rest) > 0; {
		channel, count := pairs.uint16(), pairs.uint64()
		counts[channel] = count
		total -= count
	}
	if total != 0 || len(counts) == 0 {
		return nil
	}
	return counts
}

// useStatistics counts the messages from the summary, if that spares a survey.
func (f *mcapFile) useStatistics() bool {
	if f.loose || f.counts == nil {
		return false
	}
	for channel := range f.counts {
		if _, known := f.channels[channel]; !known {
			return false
		}
	}
	for channel, count := range f.counts {
		f.bag.Topics[f.channels[channel]].Count += int64(count)
	}
	return true
}

func (f *mcapFile) read(k chunk, want []Want, visit func(Message)) error {
	return f.bag.unpacker.read(f.content, k, func(c *cursor) error {
		opcode, end, err := mcapRecord(c)
		switch {
		case err != nil:
			return err
		case opcode == mcapMessage:
			return f.message(c, end, want, visit)
		case opcode == mcapChunk:
			return errors.New("it holds another chunk")
		}
		if err := f.declare(c, opcode, end); err != nil {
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
	channel := binary.LittleEndian.Uint16(head)
	topic, known := f.channels[channel]
	if !known {
		return fmt.Errorf("a message is on channel %d, which nothing declares", channel)
	}
	return c.deliver(Message{Topic: topic, Time: time.Duration(binary.LittleEndian.Uint64(head[6:]))}, end, want, visit)
}
