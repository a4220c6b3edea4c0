package bagtest

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Layout says how an MCAP file is arranged.
type Layout struct {
	// PerChunk is the number of messages in a chunk. Zero writes no chunks.
	PerChunk int
	// Compression is "", "zstd" or "lz4". Another name is written, and not applied.
	Compression string
	NoSummary   bool
}

// record builds the body of an MCAP record.
type record []byte

func (r record) u16(v int) record     { return binary.LittleEndian.AppendUint16(r, uint16(v)) }
func (r record) u32(v uint32) record  { return binary.LittleEndian.AppendUint32(r, v) }
func (r record) u64(v int64) record   { return binary.LittleEndian.AppendUint64(r, uint64(v)) }
func (r record) text(s string) record { return append(r.u32(uint32(len(s))), s...) }

// add appends a whole record.
func (r record) add(opcode byte, body record) record {
	return append(append(r, opcode).u64(int64(len(body))), body...)
}

// MCAP returns an MCAP file.
func MCAP(tb testing.TB, layout Layout, messages []Message) []byte {
	tb.Helper()
	const magic = "\x89MCAP0\r\n"
	file := record(magic).add(0x01, record{}.text("ros2").text("bagtest"))
	var known topics
	var summary record
	counts := map[int]int64{}
	size := layout.PerChunk
	if size == 0 {
		size = math.MaxInt
	}
	for group := range slices.Chunk(messages, size) {
		var records record
		start, end := int64(math.MaxInt64), int64(0)
		for _, m := range group {
			id, isNew := known.id(m)
			if isNew {
				declared := record{}.add(0x03, record{}.u16(id).text(m.Type).text("ros2msg").text(m.Definition)).
					add(0x04, record{}.u16(id).u16(id).text(m.Topic).text("cdr").u32(0))
				records, summary = append(records, declared...), append(summary, declared...)
			}
			if at := int64(m.Time); m.Payload != nil {
				records = records.add(0x05, append(record{}.u16(id).u32(0).u64(at).u64(at), m.Payload...))
				start, end = min(start, at), max(end, at)
				counts[id]++
			}
		}
		if layout.PerChunk == 0 {
			file = append(file, records...)
			continue
		}
		packed := compress(tb, layout.Compression, records)
		head := record{}.u64(min(start, end)).u64(end).u64(int64(len(records))).u32(crc32.ChecksumIEEE(records))
		file = file.add(0x06, append(head.text(layout.Compression).u64(int64(len(packed))), packed...))
	}
	file = file.add(0x0f, record{}.u32(0))
	var summaryAt int64
	if !layout.NoSummary {
		summaryAt = int64(len(file))
		file = append(file, summary...).add(0x0b, statistics(len(known), counts))
	}
	return append(file.add(0x02, record{}.u64(summaryAt).u64(0).u32(0)), magic...)
}

// statistics fills in only the counts of messages.
func statistics(channels int, counts map[int]int64) record {
	var total int64
	var pairs record
	for id := 1; id <= channels; id++ {
		total, pairs = total+counts[id], pairs.u16(id).u64(counts[id])
	}
	return append(record{}.u64(total), make([]byte, 2+4*4+2*8)...).text(string(pairs))
}

func compress(tb testing.TB, compression string, data []byte) []byte {
	tb.Helper()
	var packed bytes.Buffer
	var w io.WriteCloser
	var err error
	switch compression {
	case "zstd":
		w, err = zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		must(tb, err)
	case "lz4":
		w = lz4.NewWriter(&packed)
	default:
		return data
	}
	_, err = w.Write(data)
	must(tb, err)
	must(tb, w.Close())
	return packed.Bytes()
}

// Zstd compresses a whole file or one message, as rosbag2 can.
func Zstd(tb testing.TB, data []byte) []byte {
	tb.Helper()
	return compress(tb, "zstd", data)
}
