package blackbox

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func files(t *testing.T, directory string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(directory, "*"))
	must(t, err)
	return paths
}

// storeAt stores a log of 100 bytes under a quota of 300.
func storeAt(t *testing.T, directory string, second int64) string {
	t.Helper()
	paths, err := store(directory, 300, time.Unix(second, 0), filled(".csv", 100))
	must(t, err)
	return paths[0]
}

func filled(extension string, size int) content {
	return content{extension, func(w io.Writer) error {
		_, err := w.Write(make([]byte, size))
		return err
	}}
}

func TestBothLogsOfAnAlarmCountAndTheFirstIsKeptIfOnlyItFits(t *testing.T) {
	directory := t.TempDir()
	var paths []string
	for second := range int64(3) {
		pair, err := store(directory, 300, time.Unix(second, 0), filled(".csv", 50), filled(".mcap", 100))
		must(t, err)
		paths = append(paths, pair...)
	}
	if got := files(t, directory); !slices.Equal(got, slices.Sorted(slices.Values(paths[2:]))) {
		t.Errorf("kept %v", got)
	}
	saved, err := store(directory, 300, time.Unix(9, 0), filled(".csv", 50), filled(".mcap", 251))
	if err == nil || len(saved) != 1 || !slices.Contains(files(t, directory), saved[0]) {
		t.Errorf("saved %v (%v)", saved, err)
	}
}

func TestTheOldestLogsMakeRoom(t *testing.T) {
	directory := t.TempDir()
	var paths []string
	for second := range int64(5) {
		paths = append(paths, storeAt(t, directory, 100+second))
	}
	if got := files(t, directory); !slices.Equal(got, paths[2:]) {
		t.Errorf("kept %v", got)
	}
	afterClockReset := []string{paths[4], storeAt(t, directory, 0), storeAt(t, directory, 1)}
	if got := files(t, directory); !slices.Equal(got, afterClockReset) {
		t.Errorf("after the clock was set back, kept %v", got)
	}
}

func TestOnAFullDiskTheOldestLogsMakeRoom(t *testing.T) {
	directory := t.TempDir()
	storeAt(t, directory, 1)
	newer := storeAt(t, directory, 2)
	log := content{".csv", func(w io.Writer) error {
		if _, measuring := w.(*digest); !measuring && len(files(t, directory)) > 2 { // with the unfinished one
			return syscall.ENOSPC
		}
		return filled("", 10).write(w)
	}}
	saved, err := store(directory, 300, time.Unix(3, 0), log)
	if got := files(t, directory); err != nil || !slices.Equal(got, []string{newer, saved[0]}) {
		t.Errorf("kept %v (%v)", got, err)
	}
}

func TestADiskThatStaysFullCostsNoMoreThanTheNewLogNeeds(t *testing.T) {
	directory := t.TempDir()
	storeAt(t, directory, 1)
	want := []string{storeAt(t, directory, 2), storeAt(t, directory, 3)}
	log := content{".csv", func(w io.Writer) error {
		if _, measuring := w.(*digest); !measuring {
			return syscall.ENOSPC
		}
		return filled("", 10).write(w)
	}}
	_, err := store(directory, 1000, time.Unix(4, 0), log)
	if got := files(t, directory); err == nil || !slices.Equal(got, want) {
		t.Errorf("kept %v (%v)", got, err)
	}
}

func TestWhatAKillLeftUnfinishedIsDeleted(t *testing.T) {
	directory := t.TempDir()
	var unfinished []string
	_, err := store(directory, 300, time.Unix(1, 0), content{".mcap", func(io.Writer) error {
		unfinished = files(t, directory)
		return nil
	}})
	must(t, err)
	must(t, os.WriteFile(unfinished[0], []byte("half"), 0o644))
	if storeAt(t, directory, 2); slices.Contains(files(t, directory), unfinished[0]) {
		t.Errorf("%s is still there", unfinished[0])
	}
}

func TestDeletesNothingThatItDidNotWrite(t *testing.T) {
	directory := t.TempDir()
	edited := storeAt(t, directory, 1)
	must(t, os.WriteFile(edited, []byte("annotated by the user"), 0o644))
	renamed := filepath.Join(directory, "alarm-on-the-ramp.csv")
	must(t, os.Rename(storeAt(t, directory, 2), renamed))
	link := storeAt(t, directory, 3)
	must(t, os.Remove(link))
	must(t, os.Symlink(renamed, link))
	large := filepath.Join(directory, "a.csv")
	must(t, os.WriteFile(large, make([]byte, 1000), 0o644))

	want := []string{edited, renamed, link, large}
	for second := range int64(6) {
		if path := storeAt(t, directory, 100+second); second >= 3 {
			want = append(want, path)
		}
	}
	slices.Sort(want)
	if got := files(t, directory); !slices.Equal(got, want) {
		t.Errorf("kept\n%v, want\n%v", got, want)
	}
}

func TestALogLargerThanTheQuotaIsRefusedAndCostsNoOther(t *testing.T) {
	directory := t.TempDir()
	old := storeAt(t, directory, 1)
	if _, err := store(directory, 300, time.Unix(2, 0), filled(".csv", 301)); err == nil {
		t.Error("no error")
	}
	if got := files(t, directory); !slices.Equal(got, []string{old}) {
		t.Errorf("kept %v", got)
	}
}
