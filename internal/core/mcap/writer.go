// Package mcap writes ROS 2 messages as an MCAP file, with the checksums and
// indexes that players expect. It stands apart from the readers so that a node
// links no database or decompressor.
package mcap

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"time"
)

// Magic starts and ends a file.
const Magic = "\x89MCAP0\r\n"

// The opcodes of the specification's records.
const (
	OpHeader        = 0x01
	OpFooter        = 0x02
	OpSchema        = 0x03
	OpChannel       = 0x04
	OpMessage       = 0x05
	OpChunk         = 0x06
	OpMessageIndex  = 0x07
	OpChunkIndex    = 0x08
	OpStatistics    = 0x0b
	OpMetadata      = 0x0c
	OpMetadataIndex = 0x0d
	OpSummaryOffset = 0x0e
	OpDataEnd       = 0x0f
)

// Options say how a file is laid out. The zero value is the usual way, unpacked.
type Options struct {
	// Library names the writing program.
	Library string
	// Pack, if set, applies Compression to a chunk.
	Compression string
	Pack        func(records []byte) []byte

	NoChunks, NoSummary bool
}

// Writer writes one file, front to back. Close reports its first error.
type Writer struct {
	options Options
	out     io.Writer
	err     error
	size    int    // written so far
	sum     uint32 // of that

	// Of the open chunk:
	chunk   record
	indexes map[int]record // by channel
	span    span

	counts           []int // by channel, less one
	whole            span
	chunks, metadata int
	summary          map[byte]record // by opcode
}

// span is the range of some messages' times.
type span struct {
	first, last time.Duration
	filled      bool
}

func (s *span) add(at time.Duration) {
	if !s.filled {
		*s = span{at, at, true}
	}
	s.first, s.last = min(s.first, at), max(s.last, at)
}

// NewWriter starts a file.
func NewWriter(out io.Writer, options Options) *Writer {
	w := &Writer{options: options, out: out, indexes: map[int]record{}, summary: map[byte]record{}}
	w.write(record(Magic).add(OpHeader, record{}.text("ros2").text(options.Library)))
	return w
}

// latchedProfile is rosbag2's text for a reliable, transient-local publisher. Its policies
// are numbers, as Humble writes them and Jazzy still reads them.
const latchedProfile = `- history: 1
  depth: 100
  reliability: 1
  durability: 1
  deadline: {sec: 9223372036, nsec: 854775807}
  lifespan: {sec: 9223372036, nsec: 854775807}
  liveliness: 1
  liveliness_lease_duration: {sec: 9223372036, nsec: 854775807}
  avoid_ros_namespace_conventions: false`

// Channel declares a topic, with its type's .msg text, and returns its number. A player
// keeps the messages of a latched one for subscribers that come late.
func (w *Writer) Channel(topic, typeName, definition string, latched bool) int {
	var profiles string
	if latched {
		profiles = latchedProfile
	}
	w.counts = append(w.counts, 0)
	id := len(w.counts)
	schema := record{}.u16(id).text(typeName).text("ros2msg").text(definition)
	channel := record{}.u16(id).u16(id).text(topic).text("cdr").pairs(map[string]string{"offered_qos_profiles": profiles})
	w.chunk = w.chunk.add(OpSchema, schema).add(OpChannel, channel)
	w.summarise(OpSchema, schema)
	w.summarise(OpChannel, channel)
	return id
}

// Message adds a CDR payload to the open chunk, and returns the chunk's size.
func (w *Writer) Message(channel int, at time.Duration, payload []byte) int {
	w.indexes[channel] = w.indexes[channel].time(at).u64(len(w.chunk))
	w.chunk = w.chunk.add(OpMessage, append(record{}.u16(channel).u32(0).time(at).time(at), payload...))
	w.counts[channel-1]++
	w.span.add(at)
	w.whole.add(at)
	return len(w.chunk)
}

// EndChunk writes the open chunk, if it holds anything.
func (w *Writer) EndChunk() {
	if w.options.NoChunks || len(w.chunk) == 0 {
		w.write(w.chunk)
	} else {
		w.writeChunk()
	}
	w.chunk, w.span = w.chunk[:0], span{}
	clear(w.indexes)
}

func (w *Writer) writeChunk() {
	packed, compression := w.chunk, w.options.Compression
	if w.options.Pack != nil {
		packed = w.options.Pack(w.chunk)
	}
	times, start := record{}.time(w.span.first).time(w.span.last), w.size
	head := slices.Clone(times).u64(len(w.chunk)).u32(crc32.ChecksumIEEE(w.chunk)).text(compression).u64(len(packed))
	w.write(append(record{OpChunk}.u64(len(head)+len(packed)), head...))
	w.write(packed)

	end := w.size
	var offsets record
	for _, channel := range slices.Sorted(maps.Keys(w.indexes)) {
		offsets = offsets.u16(channel).u64(w.size)
		w.write(record{}.add(OpMessageIndex, record{}.u16(channel).text(string(w.indexes[channel]))))
	}
	w.summarise(OpChunkIndex, times.u64(start).u64(end-start).text(string(offsets)).u64(w.size-end).
		text(compression).u64(len(packed)).u64(len(w.chunk)))
	w.chunks++
}

// Metadata writes a named set of facts about the file.
func (w *Writer) Metadata(name string, facts map[string]string) {
	whole := record{}.add(OpMetadata, record{}.text(name).pairs(facts))
	w.summarise(OpMetadataIndex, record{}.u64(w.size).u64(len(whole)).text(name))
	w.write(whole)
	w.metadata++
}

// Close ends the file.
func (w *Writer) Close() error {
	w.EndChunk()
	w.write(record{}.add(OpDataEnd, record{}.u32(w.sum)))
	w.sum = 0
	var summaryAt, offsetsAt int
	if !w.options.NoSummary {
		summaryAt = w.size
		w.summarise(OpStatistics, w.statistics())
		var offsets record
		for _, opcode := range slices.Sorted(maps.Keys(w.summary)) {
			offsets = offsets.add(OpSummaryOffset, record{opcode}.u64(w.size).u64(len(w.summary[opcode])))
			w.write(w.summary[opcode])
		}
		offsetsAt = w.size
		w.write(offsets)
	}
	const footerSize = 8 + 8 + 4 // its checksum covers all of it that comes before
	w.write(record{OpFooter}.u64(footerSize).u64(summaryAt).u64(offsetsAt))
	w.write(append(record{}.u32(w.sum), Magic...))
	return w.err
}

func (w *Writer) statistics() record {
	var total int
	var counts record
	for i, count := range w.counts {
		total, counts = total+count, counts.u16(i+1).u64(count)
	}
	const attachments = 0
	return record{}.u64(total).u16(len(w.counts)).u32(uint32(len(w.counts))).u32(attachments).u32(uint32(w.metadata)).
		u32(uint32(w.chunks)).time(w.whole.first).time(w.whole.last).text(string(counts))
}

func (w *Writer) summarise(opcode byte, body record) {
	w.summary[opcode] = w.summary[opcode].add(opcode, body)
}

func (w *Writer) write(data []byte) {
	w.size, w.sum = w.size+len(data), crc32.Update(w.sum, crc32.IEEETable, data)
	if w.err == nil {
		_, w.err = w.out.Write(data)
	}
}

// record builds the body of a record, or a series of whole ones.
type record []byte

func (r record) u16(v int) record            { return binary.LittleEndian.AppendUint16(r, uint16(v)) }
func (r record) u32(v uint32) record         { return binary.LittleEndian.AppendUint32(r, v) }
func (r record) u64(v int) record            { return binary.LittleEndian.AppendUint64(r, uint64(v)) }
func (r record) time(t time.Duration) record { return binary.LittleEndian.AppendUint64(r, uint64(t)) }
func (r record) text(s string) record        { return append(r.u32(uint32(len(s))), s...) }

func (r record) pairs(values map[string]string) record {
	var all record
	for _, key := range slices.Sorted(maps.Keys(values)) {
		all = all.text(key).text(values[key])
	}
	return r.text(string(all))
}

// add appends a whole record.
func (r record) add(opcode byte, body record) record {
	return append(append(r, opcode).u64(len(body)), body...)
}
