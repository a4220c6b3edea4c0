package bag

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
)

// contents is all that a bag gives, in the order of recording.
type contents struct {
	messages []bagtest.Message
	counts   map[string]int64
	warnings string
	damaged  int // blocks
}

func readAll(path string, want Want) (contents, error) {
	b, err := Open(path, func(float64) {})
	if err != nil {
		return contents{}, err
	}
	defer b.Close()
	got := contents{counts: map[string]int64{}}
	for _, t := range b.Topics {
		got.counts[t.Name] += t.Count
	}
	for _, block := range b.Blocks {
		before := len(got.messages)
		err := block.Read(slices.Repeat([]Want{want}, len(b.Topics)), func(m Message) {
			t := b.Topics[m.Topic]
			got.messages = append(got.messages, bagtest.Message{Topic: t.Name, Type: t.Type, Time: m.Time, Payload: bytes.Clone(m.Payload)})
		})
		if errors.Is(err, ErrDamaged) {
			got.messages, got.damaged = got.messages[:before], got.damaged+1
		} else if err != nil {
			return got, err
		}
	}
	got.warnings = strings.Join(b.Warnings, "\n")
	return got, nil
}

func read(t *testing.T, path string) contents {
	t.Helper()
	got, err := readAll(path, WantPayload)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func sameMessage(a, b bagtest.Message) bool {
	return a.Topic == b.Topic && a.Type == b.Type && a.Time == b.Time && bytes.Equal(a.Payload, b.Payload)
}

// wantWhole checks that a bag holds exactly some messages, and counts them right.
func wantWhole(t *testing.T, path string, want []bagtest.Message) {
	t.Helper()
	got := read(t, path)
	counts := map[string]int64{}
	for _, m := range want {
		counts[m.Topic]++
	}
	if !slices.EqualFunc(got.messages, want, sameMessage) || got.warnings != "" || !cmp.Equal(got.counts, counts) {
		t.Errorf("got %d of %d messages, counted as %v, and warnings %q", len(got.messages), len(want), got.counts, got.warnings)
	}
}

// wantIntactPart checks that a cut file gives a warning and the first messages,
// and returns their number.
func wantIntactPart(t *testing.T, name string, cut []byte, whole []bagtest.Message) int {
	t.Helper()
	got := read(t, bagtest.Save(t, name, cut))
	n := len(got.messages)
	if n > len(whole) || !slices.EqualFunc(got.messages, whole[:n], sameMessage) || !strings.Contains(got.warnings, "truncated") {
		t.Fatalf("cut at %d bytes: got %d messages that should start the whole, and warnings %q", len(cut), n, got.warnings)
	}
	return n
}

func wantError(t *testing.T, path string, parts ...string) {
	t.Helper()
	_, err := readAll(path, WantPayload)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("want an error with %q, got %v", part, err)
		}
	}
}

func fixture(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestReadsTheCompressionsOfAnotherWriter(t *testing.T) {
	for _, name := range []string{"mcap_chunk_zstd", "mcap_message_zstd", "sqlite3_file_zstd", "sqlite3_message_zstd"} {
		t.Run(name, func(t *testing.T) { wantWhole(t, filepath.Join("testdata", name), bagtest.Drive(40)) })
	}
}

func TestTopicsCarryTheirDefinitions(t *testing.T) {
	ours := bagtest.Drive(1)
	ours[0].Definition = "string child_frame_id\n===\nMSG: std_msgs/Header\n"
	for path, encoding := range map[string]string{
		"testdata/mcap_chunk_zstd": "ros2msg", "testdata/sqlite3_message_zstd": "ros2msg", "testdata/ros1_lz4.bag": "ros1msg",
		bagtest.Save(t, "a.db3", bagtest.SQLite(t, ours)):                                              "ros2msg",
		bagtest.Save(t, "a.mcap", bagtest.MCAP(t, bagtest.Layout{PerChunk: 1, NoSummary: true}, ours)): "ros2msg",
	} {
		b, err := Open(path, func(float64) {})
		if err != nil {
			t.Fatal(err)
		}
		d := b.Topics[0].Definition
		if d.Encoding != encoding || !strings.Contains(d.Text, "string child_frame_id") || !strings.Contains(d.Text, "MSG: std_msgs/Header") {
			t.Errorf("%s: got %+v", path, d)
		}
		b.Close()
	}
}

func TestHugeMessagesAreCountedAndNeverHeld(t *testing.T) {
	image := bagtest.Message{Topic: "/image", Type: "sensor_msgs/msg/Image", Time: 1, Payload: make([]byte, 3*MaxPayload)}
	messages := append([]bagtest.Message{image}, bagtest.Drive(2)...)
	want := slices.Clone(messages)
	want[0].Payload = nil
	wantWhole(t, bagtest.Save(t, "a.db3", bagtest.SQLite(t, messages)), want)
	for _, layout := range []bagtest.Layout{{}, {PerChunk: 9, Compression: "zstd"}} {
		wantWhole(t, bagtest.Save(t, "a.mcap", bagtest.MCAP(t, layout, messages)), want)
	}
}

func TestReadsOnlyWhatIsWanted(t *testing.T) {
	messages := bagtest.Drive(3)
	for _, file := range [][]byte{bagtest.SQLite(t, messages), bagtest.MCAP(t, bagtest.Layout{}, messages), fixture(t, "ros1_none.bag")} {
		path := bagtest.Save(t, "bag", file)
		if got, err := readAll(path, WantNothing); err != nil || len(got.messages) != 0 {
			t.Errorf("wanting nothing gave %d messages, %v", len(got.messages), err)
		}
		if got, err := readAll(path, WantTime); err != nil || got.messages[1].Payload != nil || got.messages[1].Time != messages[1].Time {
			t.Errorf("wanting times gave %v, %v", got.messages, err)
		}
	}
}

// FuzzOpen covers the readers of MCAP and ROS 1, and the files compressed whole.
func FuzzOpen(f *testing.F) {
	for _, layout := range []bagtest.Layout{{}, {PerChunk: 2}, {PerChunk: 2, Compression: "zstd", NoSummary: true}, {PerChunk: 2, Compression: "lz4"}} {
		file := bagtest.MCAP(f, layout, bagtest.Drive(1))
		f.Add(file)
		f.Add(file[:len(file)/2])
		f.Add(bagtest.Zstd(f, file))
	}
	f.Add(fixture(f, "ros1_lz4.bag"))
	f.Add(fixture(f, "ros1_bz2.bag"))
	f.Add(fixture(f, "ros1_none.bag")[:12000])
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, file []byte) {
		got, err := readAll(bagtest.SaveIn(t, folder, "fuzzed", file), WantPayload)
		if err != nil && !strings.Contains(err.Error(), "fuzzed") && !errors.Is(err, errCompression) && !errors.Is(err, ErrTooLarge) {
			t.Errorf("the error names neither the file nor a known cause: %v", err)
		}
		for _, m := range got.messages {
			if len(m.Payload) > MaxPayload {
				t.Errorf("a payload of %d bytes was held", len(m.Payload))
			}
		}
	})
}
