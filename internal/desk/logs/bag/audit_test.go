package bag

import (
	"bytes"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
)

var flips = flag.Int("flips", 150, "bits to flip in each kind of bag, of those outside the messages")

// silentLoss reports whether a damaged copy gives other numbers of messages than
// the intact bag, and says nothing. Topics go by number, since a name that is
// stored once, with no checksum, can change unnoticed.
func silentLoss(t *testing.T, folder string, copied []byte, intact contents) bool {
	t.Helper()
	got, err := readAll(bagtest.SaveIn(t, folder, "copy", copied), WantPayload)
	return err == nil && got.warnings == "" && got.damaged == 0 && !slices.Equal(tally(got), tally(intact))
}

func tally(c contents) []int {
	counts := map[string]int{}
	for _, m := range c.messages {
		counts[m.Topic]++
	}
	return slices.Sorted(maps.Values(counts))
}

// structure lists the positions that are neither in a payload nor padding.
func structure(file []byte, messages []bagtest.Message) []int {
	blank := bytes.Clone(file)
	for _, m := range messages {
		if at := bytes.Index(blank, m.Payload); at >= 0 {
			clear(blank[at:][:len(m.Payload)])
		}
	}
	var positions []int
	for at := range blank {
		if len(bytes.Trim(blank[max(0, at-4):at+1], "\x00 ")) > 0 {
			positions = append(positions, at)
		}
	}
	return positions
}

func TestNoFlippedBitOrCutLosesMessagesInSilence(t *testing.T) {
	messages := bagtest.Drive(12)
	files := map[string][]byte{
		"sqlite3": bagtest.SQLite(t, messages), "ros1": fixture(t, "ros1_none.bag"), "ros1 lz4": fixture(t, "ros1_lz4.bag"),
		"mcap":       bagtest.MCAP(t, bagtest.Layout{PerChunk: 6, Compression: "zstd"}, messages),
		"mcap loose": bagtest.MCAP(t, bagtest.Layout{}, messages), "mcap of rosbags": fixture(t, "mcap_message_zstd/mcap_message_zstd.mcap"),
	}
	for name, file := range files {
		t.Run(name, func(t *testing.T) {
			folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
			intact := read(t, bagtest.Save(t, "intact", file))
			positions := structure(file, intact.messages)
			for _, n := range random.Perm(8 * len(positions))[:min(*flips, 8*len(positions))] {
				at, bit := positions[n/8], byte(1)<<(n%8)
				if file[at] ^= bit; silentLoss(t, folder, file, intact) {
					t.Errorf("flipping %#x in byte %d, after %q", bit, at, file[max(0, at-24):at])
				}
				if file[at] ^= bit; n%8 == 0 && silentLoss(t, folder, file[:at], intact) {
					t.Errorf("cutting at byte %d", at)
				}
			}
		})
	}
}

func TestHiddenMessagesAreReportedWithTheTrueCount(t *testing.T) {
	flipped := func(file []byte, at int, bit byte) []byte {
		file[at] ^= bit
		return file
	}
	messages := bagtest.Drive(12)
	chunked, ros1, database := bagtest.Layout{PerChunk: 6}, fixture(t, "ros1_none.bag"), bagtest.SQLite(t, messages)
	lastPage := bytes.Index(database, messages[22].Payload) / 4096 * 4096
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"a chunk's opcode":        {flipped(bagtest.MCAP(t, chunked, messages), firstChunk, 0x10), "should hold 12 messages on /odom, and 9 could be read"},
		"the only chunk's":        {flipped(bagtest.MCAP(t, bagtest.Layout{PerChunk: 99}, messages), firstChunk, 0x10), "should hold 24 messages, and 0"},
		"one with no summary":     {flipped(bagtest.MCAP(t, bagtest.Layout{PerChunk: 99, NoSummary: true}, messages), firstChunk, 0x10), "unknown kind"},
		"one that makes a footer": {flipped(bagtest.MCAP(t, chunked, messages), firstChunk, 0x04), "truncated or damaged"},
		"a chunk's start":         {flipped(bagtest.MCAP(t, chunked, messages), firstChunk+mcapRecordHead+6, 1), "out of order"},
		"a ROS 1 chunk's op":      {flipped(ros1, bytes.Index(ros1, []byte("op=\x05"))+3, 0x04), "should hold 40 messages on /odom"},
		"a page's count of rows":  {flipped(database, lastPage+4, database[lastPage+4]&-database[lastPage+4]), "damaged"},
	} {
		if got := read(t, bagtest.Save(t, "a", c.file)); !strings.Contains(got.warnings, c.want) {
			t.Errorf("%s: the warnings are %q", name, got.warnings)
		}
	}
}

func TestSharedBagsWithAFlippedBitAreReported(t *testing.T) {
	for _, extension := range []string{".mcap", ".db3", ".bag"} {
		intact := read(t, shareddata.Path(t, "../cases/flipped_bit", "intact"+extension))
		flipped, err := os.ReadFile(shareddata.Path(t, "../cases/flipped_bit", "flipped"+extension))
		if err != nil || intact.warnings != "" || silentLoss(t, t.TempDir(), flipped, intact) {
			t.Errorf("%s: a silent loss, or else the intact bag's warnings are %q (%v)", extension, intact.warnings, err)
		}
	}
}
