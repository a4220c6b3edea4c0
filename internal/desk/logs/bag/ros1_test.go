package bag

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
)

func TestROS1CompressionsAgree(t *testing.T) {
	want := read(t, "testdata/ros1_none.bag").messages
	if len(want) != 80 || want[0].Type != "nav_msgs/Odometry" || want[79].Time != bagtest.Drive(40)[79].Time {
		t.Fatalf("got %d messages", len(want))
	}
	for _, name := range []string{"ros1_none.bag", "ros1_bz2.bag", "ros1_lz4.bag"} {
		wantWhole(t, filepath.Join("testdata", name), want)
	}
}

func TestROS1CutAnywhereGivesItsIntactPart(t *testing.T) {
	whole := read(t, "testdata/ros1_none.bag").messages
	for _, name := range []string{"ros1_none.bag", "ros1_bz2.bag", "ros1_lz4.bag"} {
		file := fixture(t, name)
		var n int
		for size := len(ros1Magic); size < len(file); size += len(file) / 40 {
			n = wantIntactPart(t, name, file[:size], whole)
		}
		if n != len(whole) {
			t.Errorf("%s: losing only the index left %d messages", name, n)
		}
	}
}

func TestROS1ChunkThatWasNeverClosedIsRead(t *testing.T) {
	whole := read(t, "testdata/ros1_none.bag").messages
	file := fixture(t, "ros1_none.bag")
	file = file[:bytes.Index(file, whole[3].Payload)+len(whole[3].Payload)]
	clear(file[bytes.Index(file, []byte("index_pos="))+len("index_pos="):][:8])
	clear(file[bytes.Index(file, []byte("size="))+len("size="):][:8]) // and the length that follows
	if n := wantIntactPart(t, "a.bag.active", file, whole); n != 4 {
		t.Errorf("got %d messages", n)
	}
}

func TestRefusesROS1LengthsBeyondTheLimit(t *testing.T) {
	size := bytes.Index(fixture(t, "ros1_lz4.bag"), []byte("size=")) + len("size=")
	for _, at := range []int{len(ros1Magic), size, size + 4} {
		file := fixture(t, "ros1_lz4.bag")
		binary.LittleEndian.PutUint32(file[at:], 4_000_000_000)
		wantError(t, bagtest.Save(t, "a.bag", file), "claims 4000000000 bytes", "limit")
	}
}
