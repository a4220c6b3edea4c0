package statefile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *File {
	t.Helper()
	file, err := Open(path)
	must(t, err)
	return file
}

func wantOnDisk(t *testing.T, path string, want State) {
	t.Helper()
	got, err := read(path)
	if err != nil || got.Latch != want.Latch {
		t.Fatalf("the file holds %+v (%v), want %+v", got, err, want)
	}
}

func TestAMissingFileIsClearAndIsCreatedAtFullSize(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "robot.state")
	file := open(t, path)
	defer file.Close()
	if state, err := file.Load(); err != nil || state.Latch.Tripped {
		t.Errorf("loaded %+v, %v", state, err)
	}
	created, err := os.Stat(path)
	must(t, err)
	if created.Size() != recordSize {
		t.Errorf("the file has %d bytes", created.Size())
	}
}

func TestATripIsWrittenInPlaceWithoutWaitingForClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "robot.state")
		file := open(t, path)
		defer file.Close()
		before, err := os.Stat(path)
		must(t, err)
		file.Save(trippedState())
		synctest.Wait()
		wantOnDisk(t, path, trippedState())
		if after, err := os.Stat(path); err != nil || !os.SameFile(before, after) {
			t.Errorf("the file was replaced (%v), which a full disk would refuse", err)
		}
	})
}

func TestTheLastStateSavedIsTheOneLoaded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "robot.state")
	file := open(t, path)
	for range 1000 {
		file.Save(State{})
		file.Save(trippedState())
	}
	must(t, file.Close())
	file = open(t, path)
	defer file.Close()
	got, err := file.Load()
	if diff := cmp.Diff(trippedState(), got); err != nil || diff != "" {
		t.Errorf("error %v, and -want +got:\n%s", err, diff)
	}
}

func TestSaveDoesNotWaitForAHungDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hung := &File{pending: make(chan State, 1), done: make(chan struct{})} // nothing ever writes
		start := time.Now()
		hung.Save(State{})
		hung.Save(trippedState())
		if waited := time.Since(start); waited != 0 {
			t.Errorf("Save took %v", waited)
		}
		if err := hung.Close(); err == nil {
			t.Error("Close reports that the state was written")
		}
	})
}

func TestAnUnreadableFileStaysUntilAResetAndIsThenMovedAside(t *testing.T) {
	for _, content := range []string{"", "somebody's notes"} {
		path := filepath.Join(t.TempDir(), "robot.state")
		must(t, os.WriteFile(path, []byte(content), 0o644))
		for _, state := range []State{trippedState(), {}} {
			file := open(t, path)
			if _, err := file.Load(); err == nil {
				t.Fatalf("%q was readable", content)
			}
			file.Save(state)
			must(t, file.Close())
		}
		wantOnDisk(t, path, State{})
		if kept, err := os.ReadFile(path + damagedSuffix); err != nil || string(kept) != content {
			t.Errorf("the old file now holds %q (%v)", kept, err)
		}
	}
}

func TestADirectoryOrAPipeIsUnreadableAndLeftAlone(t *testing.T) {
	directory := t.TempDir()
	pipe := filepath.Join(directory, "pipe")
	must(t, unix.Mkfifo(pipe, 0o644))
	for _, path := range []string{pipe, directory} {
		file := open(t, path)
		_, loadErr := file.Load()
		file.Save(State{})
		if closeErr := file.Close(); loadErr == nil || closeErr == nil || checkRegular(path) == nil {
			t.Errorf("%s: loading gave %v, and saving %v", path, loadErr, closeErr)
		}
		_, err := os.Stat(path)
		must(t, err)
	}
}

func TestAFailedWriteIsReportedAndRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		directory := filepath.Join(t.TempDir(), "disk")
		path := filepath.Join(directory, "robot.state")
		file := open(t, path)
		defer file.Close()
		must(t, os.RemoveAll(directory))
		must(t, os.WriteFile(directory, nil, 0o644))
		file.Save(trippedState())
		if synctest.Wait(); file.Err() == nil {
			t.Fatal("no error while a file stands in the directory's place")
		}
		must(t, os.Remove(directory))
		time.Sleep(retryPeriod)
		synctest.Wait()
		must(t, file.Err())
		wantOnDisk(t, path, trippedState())
	})
}

func TestTwoMonitorsCannotShareAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "robot.state")
	first := open(t, path)
	if _, err := Open(path); !errors.Is(err, ErrInUse) {
		t.Errorf("the second monitor got %v", err)
	}
	must(t, first.Close())
	must(t, open(t, path).Close())
}

func TestTwoMonitorsCannotShareADamagedFileEither(t *testing.T) {
	path := filepath.Join(t.TempDir(), "robot.state")
	must(t, os.WriteFile(path, []byte("damaged"), 0o644))
	first := open(t, path)
	defer first.Close()
	if _, err := Open(path); !errors.Is(err, ErrInUse) {
		t.Errorf("the second monitor got %v", err)
	}
}
