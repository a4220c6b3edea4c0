package bag

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
)

func TestReadsADatabaseOfSeveralBlocksUnderAnyName(t *testing.T) {
	messages := bagtest.Drive(blockRows/2 + 10)
	wantWhole(t, bagtest.Save(t, "50% of run #2?.db3", bagtest.SQLite(t, messages)), messages)
}

// state is all that could show that a folder was written to.
type state struct {
	Modified time.Time
	Content  string
}

func snapshot(t *testing.T, folder string) map[string]state {
	t.Helper()
	states := map[string]state{}
	err := filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		var content []byte
		if err == nil && !info.IsDir() {
			content, err = os.ReadFile(path)
		}
		states[path] = state{info.ModTime(), string(content)}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return states
}

func TestWriteAheadLogIsReadAndNothingIsChangedOrLeft(t *testing.T) {
	messages := bagtest.Drive(50)
	database, wal := bagtest.UnclosedSQLite(t, messages)
	folder, scratch := t.TempDir(), t.TempDir()
	bagtest.SaveIn(t, folder, "a_0.db3", database)
	bagtest.SaveIn(t, folder, "a_0.db3-wal", wal)
	bagtest.SaveIn(t, folder, "a_1.db3.zstd", bagtest.Zstd(t, bagtest.SQLite(t, messages)))
	t.Setenv("TMPDIR", scratch)
	before := snapshot(t, folder)

	got := read(t, folder)
	if !slices.EqualFunc(got.messages, slices.Concat(messages, messages), sameMessage) || !strings.Contains(got.warnings, "-wal") {
		t.Errorf("got %d messages and warnings %q", len(got.messages), got.warnings)
	}
	if !cmp.Equal(before, snapshot(t, folder)) || len(snapshot(t, scratch)) != 1 {
		t.Error("reading changed the bag's folder, or left a temporary file")
	}
}

func TestRefusesAnotherProgramsDatabase(t *testing.T) {
	file := strings.ReplaceAll(string(bagtest.SQLite(t, nil)), "topics", "tables")
	wantError(t, bagtest.Save(t, "a.db3", []byte(file)), "not a rosbag2 database")
}
