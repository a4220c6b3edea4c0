package bagtest

import (
	"bytes"
	"io"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/ood-monitor/ood_monitor/internal/core/mcap"
)

// Layout says how an MCAP file is arranged.
type Layout struct {
	// PerChunk is the number of messages in a chunk. Zero writes no chunks.
	PerChunk int
	// Compression is "", "zstd" or "lz4". Another name is written, and not applied.
	Compression string
	NoSummary   bool
}

// MCAP returns an MCAP file.
func MCAP(tb testing.TB, layout Layout, messages []Message) []byte {
	tb.Helper()
	var file bytes.Buffer
	w := mcap.NewWriter(&file, mcap.Options{
		Library: "bagtest", NoChunks: layout.PerChunk == 0, NoSummary: layout.NoSummary,
		Compression: layout.Compression, Pack: func(records []byte) []byte { return compress(tb, layout.Compression, records) },
	})
	var known topics
	for i, m := range messages {
		id, isNew := known.id(m)
		if isNew {
			w.Channel(m.Topic, m.Type, m.Definition, false)
		}
		if m.Payload != nil {
			w.Message(id, m.Time, m.Payload)
		}
		if layout.PerChunk > 0 && (i+1)%layout.PerChunk == 0 {
			w.EndChunk()
		}
	}
	must(tb, w.Close())
	return file.Bytes()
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
