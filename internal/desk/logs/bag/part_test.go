package bag

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
)

func TestCutCompressedFileGivesItsIntactPart(t *testing.T) {
	messages := bagtest.Drive(1000)
	file := bagtest.Zstd(t, bagtest.MCAP(t, bagtest.Layout{PerChunk: 100}, messages))
	if n := wantIntactPart(t, "a.mcap.zstd", file[:len(file)*3/4], messages); n < len(messages)/2 {
		t.Errorf("got %d messages", n)
	}
}

func TestPartsAreOpenedAsNeeded(t *testing.T) {
	const parts = 4 * maxOpenParts
	folder, messages := t.TempDir(), bagtest.Drive(1)
	database, mcap := bagtest.SQLite(t, messages), bagtest.MCAP(t, bagtest.Layout{PerChunk: 2, Compression: "zstd"}, messages)
	kinds := [][]byte{database, mcap, bagtest.Zstd(t, database), bagtest.Zstd(t, mcap)}
	for i := range parts {
		bagtest.SaveIn(t, folder, fmt.Sprintf("a_%d.db3", i), kinds[i%len(kinds)])
	}
	openFiles := func() int {
		files, err := os.ReadDir("/proc/self/fd")
		if err != nil {
			t.Skip(err)
		}
		return len(files)
	}
	before := openFiles()
	b, err := Open(folder, func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	var got, most int
	want := []Want{WantPayload, WantPayload}
	for _, block := range b.Blocks {
		if err := block.Read(want, func(m Message) { got += min(len(m.Payload), 1) }); err != nil {
			t.Fatal(err)
		}
		most = max(most, openFiles()-before)
	}
	if got != 2*parts || most > 3*maxOpenParts || len(b.Warnings) > 0 {
		t.Errorf("got %d messages with up to %d files open, and warnings %q", got, most, b.Warnings)
	}

	if err := os.Remove(filepath.Join(folder, "a_1.db3")); err != nil {
		t.Fatal(err)
	}
	if err := b.Blocks[1].Read(want, func(Message) {}); err == nil || !strings.Contains(err.Error(), "no such file") {
		t.Errorf("a part that has gone gave %v", err)
	}
}

func TestCompressedFileThatIsNoBagIsNotUnpacked(t *testing.T) {
	wantError(t, bagtest.Save(t, "a.zstd", bagtest.Zstd(t, make([]byte, 1<<20))), "does not start as an MCAP file")
}
