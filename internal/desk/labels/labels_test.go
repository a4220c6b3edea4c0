package labels

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func save(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFormat1OpensAsUsersSaveItAndIsWrittenTheSame(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	want := []Label{
		{filepath.Join(folder, "logs/monday.csv"), "3", 12.5, 14, Normal, `the sill: "door 2"`,
			"gyro_y is higher than the commands explain"},
		{Log: filepath.Join(folder, "brake"), End: 60, Verdict: Fault},
	}
	for _, text := range []string{string(stored), "\ufeff" + strings.ReplaceAll(string(stored), "\n", "\r\n")} {
		if got, err := File(save(t, filepath.Join(folder, "old.yaml"), text)).Read(); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	f := File(filepath.Join(folder, "labels.yaml"))
	err = errors.Join(f.Set(want[0], Label{}), f.Set(want[1], Label{}))
	if written, _ := os.ReadFile(string(f)); err != nil || string(written) != string(stored) {
		t.Errorf("wrote %s, %v", written, err)
	}
}

func TestAFileThatIsNotUnderstoodIsNamedAndNeverReplaced(t *testing.T) {
	for text, want := range map[string]string{
		"format: 2\nmore: 1": "upgrade", "labels: []": "no format", "mine: true": "no file of labels",
		"format: 1\nlabels: [{log: a, start: 2, end: 1, verdict: fault}]": "label 1",
		"format: 1\nlabels: [{log: a, verdict: fine}]":                    "label 1",
	} {
		path := save(t, filepath.Join(t.TempDir(), "labels.yaml"), text)
		err := File(path).Set(Label{Log: "/a", Verdict: Fault}, Label{})
		if left, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(left) != text {
			t.Errorf("%q: got %v, and left %q", text, err, left)
		}
	}
}

func TestWritersKeepEachOthersLabelsAndOnlyOneWinsTheSameEvent(t *testing.T) {
	const writers = 12
	f := File(filepath.Join(t.TempDir(), "labels.yaml"))
	var all sync.WaitGroup
	var refused atomic.Int32
	for k := range writers {
		all.Go(func() {
			if err := f.Set(Label{Log: "/own", Start: float64(k), End: float64(k), Verdict: Normal}, Label{}); err != nil {
				t.Error(err)
			}
			if errors.Is(f.Set(Label{Log: "/same", Verdict: Fault}, Label{}), ErrChanged) {
				refused.Add(1)
			}
		})
	}
	all.Wait()
	if got, err := f.Read(); err != nil || len(got) != writers+1 || refused.Load() != writers-1 {
		t.Errorf("%d labels and %d refusals, %v", len(got), refused.Load(), err)
	}
	err := f.Set(Label{Log: "/same"}, Label{Verdict: Fault})
	if got, _ := f.Read(); err != nil || len(got) != writers || Find(got, "/same", 0, 0) >= 0 {
		t.Errorf("a removal left %+v, %v", got, err)
	}
}

func TestALabelOutlivesItsJournalFileAndAnyOtherMissingLogIsNamed(t *testing.T) {
	f := File(filepath.Join(t.TempDir(), "labels.yaml"))
	labels := []Label{{Log: save(t, filepath.Join(t.TempDir(), "journal-1.csv"), "rows"), Verdict: Fault}}
	if err := errors.Join(f.Set(labels[0], Label{}), os.Remove(labels[0].Log), f.locate(labels)); err != nil {
		t.Fatal(err)
	}
	if kept, _ := os.ReadFile(labels[0].Log); string(kept) != "rows" {
		t.Errorf("kept %q", kept)
	}
	if err := f.locate([]Label{{Log: "/gone.csv"}}); err == nil || !strings.Contains(err.Error(), "/gone.csv") {
		t.Errorf("got %v", err)
	}
}
