package mcap

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"testing"
	"time"
)

func write(out io.Writer) error {
	w := NewWriter(out, Options{})
	w.Metadata("facts", map[string]string{"a": "b"})
	odom, command := w.Channel("/odom", "a/msg/A", "int8 a", false), w.Channel("/cmd", "a/msg/B", "int8 b", false)
	for k := range time.Duration(6) {
		w.Message(odom, 10-k, []byte("reading"))
		if w.Message(command, 20+k, []byte("go")); k%3 == 2 {
			w.EndChunk()
		}
	}
	return w.Close()
}

// The readers here need no index, so only this test follows them as a player does.
func TestIndexesLeadToEveryMessage(t *testing.T) {
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	file := out.Bytes()
	number := func(data []byte) int { return int(binary.LittleEndian.Uint64(data)) }
	body := func(data []byte, opcode byte) []byte {
		if data[0] != opcode {
			t.Fatalf("found opcode %d in place of %d", data[0], opcode)
		}
		return data[9:][:number(data[1:])]
	}
	end := len(file) - len(Magic)
	footer := body(file[end-29:], OpFooter)
	summaryAt := number(footer)
	dataEnd := body(file[summaryAt-13:], OpDataEnd)
	if binary.LittleEndian.Uint32(footer[16:]) != crc32.ChecksumIEEE(file[summaryAt:end-4]) ||
		binary.LittleEndian.Uint32(dataEnd) != crc32.ChecksumIEEE(file[:summaryAt-13]) {
		t.Error("a checksum is wrong")
	}
	groups := map[byte][]byte{}
	for at := number(footer[8:]); at < end-29; at += 26 {
		offset := body(file[at:], OpSummaryOffset)
		groups[offset[0]] = file[number(offset[1:]):][:number(offset[9:])]
	}
	body(file[number(body(groups[OpMetadataIndex], OpMetadataIndex)):], OpMetadata)

	var found int
	for rest := groups[OpChunkIndex]; len(rest) > 0; rest = rest[9+number(rest[1:]):] {
		index := body(rest, OpChunkIndex)
		records := body(file[number(index[16:]):], OpChunk)[40:]
		for offsets := index[36:][:20]; len(offsets) > 0; offsets = offsets[10:] {
			for entries := body(file[number(offsets[2:]):], OpMessageIndex)[6:]; len(entries) > 0; entries = entries[16:] {
				message, at := body(records[number(entries[8:]):], OpMessage), number(entries)
				if found++; message[0] != offsets[0] || number(message[6:]) != at || at < number(index) || at > number(index[8:]) {
					t.Errorf("the index has channel %d at %d, and leads to %q", offsets[0], at, message)
				}
			}
		}
	}
	if stated := number(body(groups[OpStatistics], OpStatistics)); found != 12 || stated != 12 {
		t.Errorf("found %d messages, and the statistics state %d", found, stated)
	}
}

func TestCloseReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if err := write(writer); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
