package bag

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
)

// saveParts writes two messages of a drive under each name.
func saveParts(t *testing.T, names ...string) (folder string, messages []bagtest.Message) {
	t.Helper()
	folder, messages = t.TempDir(), bagtest.Drive(len(names))
	for i, name := range names {
		bagtest.SaveIn(t, folder, name, bagtest.MCAP(t, bagtest.Layout{PerChunk: 2}, messages[2*i:2*i+2]))
	}
	return folder, messages
}

func saveMetadata(t *testing.T, folder string, files ...string) string {
	t.Helper()
	text := "rosbag2_bagfile_information:\n  relative_file_paths: [" + strings.Join(files, ", ") + "]\n"
	return bagtest.SaveIn(t, folder, metadataName, []byte(text))
}

func TestPartTenFollowsPartNine(t *testing.T) {
	var names []string
	for i := range 12 {
		names = append(names, fmt.Sprintf("run_2025_%d.mcap", i))
	}
	folder, messages := saveParts(t, names...)
	wantWhole(t, folder, messages)
}

func TestROS1PartsMayDifferInTheirStartTimes(t *testing.T) {
	folder, messages := saveParts(t, "run_2025-01-02-03-04-05_0.bag", "run_2025-01-02-03-09-05_1.bag.active")
	wantWhole(t, folder, messages)
}

func TestPartsNumberedInFrontNeedNoMetadata(t *testing.T) {
	var names []string
	for i := range 12 {
		names = append(names, fmt.Sprintf("%d_rosbag2_2_2026_05_22-10_%02d_%02d.mcap", i, i, 59-i))
	}
	folder, messages := saveParts(t, names...)
	wantWhole(t, folder, messages)
	folder, _ = saveParts(t, "0_a_2026_05_22-10_00_00.mcap", "1_b_2026_05_22-10_00_01.mcap")
	wantError(t, folder, "separate recordings")
}

func TestAMissingPartIsReportedWithoutMetadata(t *testing.T) {
	folder, _ := saveParts(t, "a_3.mcap", "a_4.mcap", "a_6.mcap")
	if got := read(t, folder); len(got.messages) != 6 || got.warnings != folder+": parts are missing between a_4.mcap and a_6.mcap" {
		t.Errorf("got %d messages and warnings %q", len(got.messages), got.warnings)
	}
}

func TestFewerMessagesThanTheMetadataStatesAreReported(t *testing.T) {
	folder := t.TempDir()
	bagtest.SaveIn(t, folder, metadataName, fixture(t, "sqlite3_file_zstd/"+metadataName))
	file := bagtest.SaveIn(t, folder, "sqlite3_file_zstd.db3", bagtest.SQLite(t, bagtest.Drive(40)[1:]))
	for _, path := range []string{folder, file} {
		if got := read(t, path); !strings.HasSuffix(got.warnings, "states: 39 of 40 on /odom") {
			t.Errorf("%s: the warnings are %q", path, got.warnings)
		}
	}
}

func TestStaleOrBrokenMetadataHidesNoPart(t *testing.T) {
	folder, messages := saveParts(t, "a_0.mcap", "a_1.mcap")
	wantWhole(t, saveMetadata(t, folder, "old_folder/a_0.mcap"), messages)
	bagtest.SaveIn(t, folder, metadataName, []byte("\x00: ["))
	wantWhole(t, folder, messages)
}

func TestMissingAndEmptyPartsAreReported(t *testing.T) {
	folder, _ := saveParts(t, "a_0.mcap")
	bagtest.SaveIn(t, folder, "a_2.mcap", nil)
	saveMetadata(t, folder, "a_0.mcap", "a_1.mcap", "a_2.mcap")
	got := read(t, folder)
	if len(got.messages) != 2 || !strings.Contains(got.warnings, "missing: a_1.mcap") || !strings.Contains(got.warnings, "a_2.mcap: damaged: the file is empty") {
		t.Errorf("got %d messages and warnings %q", len(got.messages), got.warnings)
	}
}

func TestUnpackedCopyIsNotReadTwice(t *testing.T) {
	folder, messages := saveParts(t, "a_0.mcap")
	bagtest.SaveIn(t, folder, "a_0.mcap.zstd", bagtest.Zstd(t, bagtest.MCAP(t, bagtest.Layout{}, messages)))
	wantWhole(t, folder, messages)
}

func TestSeparateRecordingsAreNotMerged(t *testing.T) {
	for _, other := range []string{"b_1.mcap", "a_0.db3"} {
		folder, _ := saveParts(t, "a_0.mcap", other)
		wantError(t, folder, "separate recordings", other)
		saveMetadata(t, folder, "a_0.mcap")
		if got := read(t, folder); len(got.messages) != 2 || !strings.Contains(got.warnings, "reading only") {
			t.Errorf("with metadata: got %d messages and warnings %q", len(got.messages), got.warnings)
		}
	}
}

func TestIsGoesByNameOrFirstBytes(t *testing.T) {
	folder, _ := saveParts(t, "renamed.dat")
	if !Is(filepath.Join(folder, "renamed.dat")) || Is(folder) || Is(bagtest.Save(t, "a.csv", []byte("time,vx"))) {
		t.Error("a renamed bag is a bag, and neither its folder nor a CSV file is")
	}
	wantError(t, bagtest.Save(t, "a.mcap", []byte("time,vx")), "a.mcap", "does not start as an MCAP file")
}
