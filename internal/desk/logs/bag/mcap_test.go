package bag

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/mcap"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
)

// firstChunk is where the first chunk's record starts in a file of bagtest.
const firstChunk = len(mcap.Magic) + mcapRecordHead + len("....ros2....bagtest")

func TestReadsEveryMCAPLayout(t *testing.T) {
	messages := bagtest.Drive(1500) // more than one block, when loose
	for _, layout := range []bagtest.Layout{{}, {PerChunk: 700}, {PerChunk: 700, Compression: "zstd"}, {PerChunk: 700, Compression: "lz4"}} {
		for _, layout.NoSummary = range []bool{false, true} {
			t.Run(fmt.Sprint(layout), func(t *testing.T) {
				wantWhole(t, bagtest.Save(t, "a.mcap", bagtest.MCAP(t, layout, messages)), messages)
			})
		}
	}
}

func TestMCAPCutAnywhereGivesItsIntactPart(t *testing.T) {
	messages := bagtest.Drive(10)
	for _, layout := range []bagtest.Layout{{}, {PerChunk: 100}, {PerChunk: 4, Compression: "zstd"}, {PerChunk: 4, Compression: "lz4"}} {
		file := bagtest.MCAP(t, layout, messages)
		var last int
		for size := len(mcap.Magic); size < len(file)-40; size += len(file) / 60 {
			n := wantIntactPart(t, "a.mcap", file[:size], messages)
			if n < last {
				t.Errorf("%v: %d bytes gave %d messages, and fewer gave %d", layout, size, n, last)
			}
			last = n
		}
		if n := wantIntactPart(t, "a.mcap", file[:len(file)*2/3], messages); n < len(messages)/2 {
			t.Errorf("%v: two thirds of the file gave %d messages", layout, n)
		}
	}
}

func TestMCAPWithAnUnwrittenEndGivesItsIntactPart(t *testing.T) {
	messages := bagtest.Drive(10)
	file := bagtest.MCAP(t, bagtest.Layout{PerChunk: 4}, messages)
	clear(file[len(file)/2:])
	if n := wantIntactPart(t, "a.mcap", file, messages); n != 8 {
		t.Errorf("got %d messages, want the two whole chunks", n)
	}
}

func TestChunkThatFailsItsChecksumIsLeftOut(t *testing.T) {
	messages := bagtest.Drive(6)
	file := bagtest.MCAP(t, bagtest.Layout{PerChunk: 4}, messages)
	file[bytes.Index(file, messages[6].Payload)+400] ^= 1
	got := read(t, bagtest.Save(t, "a.mcap", file))
	if want := slices.Concat(messages[:4], messages[8:]); got.damaged != 1 || !slices.EqualFunc(got.messages, want, sameMessage) {
		t.Errorf("got %d messages and %d damaged blocks", len(got.messages), got.damaged)
	}
}

func TestRefusesMCAPLengthsBeyondTheLimit(t *testing.T) {
	for name, at := range map[string]int{"record": firstChunk + 1, "chunk": firstChunk + mcapRecordHead + 16} {
		file := bagtest.MCAP(t, bagtest.Layout{PerChunk: 4, Compression: "zstd"}, bagtest.Drive(6))
		binary.LittleEndian.PutUint64(file[at:], 1<<63)
		wantError(t, bagtest.Save(t, "a.mcap", file), "a.mcap", "a "+name+" claims 9223372036854775808 bytes", "limit")
	}
}

func TestAWildLengthCostsOnlyWhatFollowsIt(t *testing.T) {
	messages := bagtest.Drive(6)
	file := bagtest.MCAP(t, bagtest.Layout{PerChunk: 4}, messages)
	file[len(file)-len(mcap.Magic)-21] = 1 // the top of the footer's length
	if got := read(t, bagtest.Save(t, "a.mcap", file)); len(got.messages) != len(messages) || !strings.Contains(got.warnings, "limit") {
		t.Errorf("got %d messages and warnings %q", len(got.messages), got.warnings)
	}
}

func TestRefusesAnUnknownCompression(t *testing.T) {
	wantError(t, bagtest.Save(t, "a.mcap", bagtest.MCAP(t, bagtest.Layout{PerChunk: 4, Compression: "brotli"}, bagtest.Drive(2))), "brotli")
}
