package journal

import (
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/ood"
)

var (
	layout = &Layout{Signals: []string{"vx", "amps"}, Commands: []string{"vx", ""}, Rate: 10}
	dawn   = time.Date(2030, 1, 1, 6, 0, 0, 0, time.UTC)
)

// disk is a folder whose writes can be made to fail or to hang.
type disk struct {
	directory string
	// space, if it is not negative, is the bytes left. Each write waits until held is closed, if there is one.
	space int
	held  chan struct{}
}

type diskFile struct {
	file
	disk *disk
}

func (f diskFile) Write(data []byte) (int, error) {
	if f.disk.held != nil {
		<-f.disk.held
	}
	if space := f.disk.space; space >= 0 && len(data) > space {
		f.disk.space = 0
		n, _ := f.file.Write(data[:space])
		return n, syscall.ENOSPC
	}
	f.disk.space -= len(data)
	return f.file.Write(data)
}

func newDisk(t *testing.T) *disk { return &disk{directory: filepath.Join(t.TempDir(), "j"), space: -1} }

func (d *disk) folder(quota int64) folder {
	return folder{directory: d.directory, quota: quota, create: func(path string) (file, error) {
		created, err := create(path)
		return diskFile{created, d}, err
	}}
}

// tables reads every file strictly, so that a torn row fails the test.
func (d *disk) tables(t *testing.T) (tables [][][]string, bytes int) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(d.directory, "journal-*"))
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		if err != nil || len(rows) == 0 || rows[0][0] != "time" || !strings.HasSuffix(string(text), "\n") {
			t.Fatalf("%s: %v in %q", path, err, text)
		}
		tables, bytes = append(tables, rows), bytes+len(text)
	}
	return tables, bytes
}

// write gives a pen the readings from one second to another, a second at a time, and returns its last error.
func write(p *pen, from, to int, resting bool) (err error) {
	for second := from; second < to; second++ {
		b := &batch{layout: layout}
		for k := 10 * second; k < 10*second+10; k++ {
			wall := dawn.Add(time.Duration(k) * time.Second / 10)
			b.entries = append(b.entries, entry{time: float64(k) / 10, wall: wall, state: ood.StateNormal, resting: resting})
			b.numbers = append(b.numbers, 0.5, 2, float64(k), 0)
		}
		err = p.write(b)
	}
	return err
}

func TestARowHoldsAReadingItsVerdictAndTheCommandThatFollowed(t *testing.T) {
	d := newDisk(t)
	w := start(d.folder(1e6), layout, zerolog.Nop())
	caution := ood.Status{State: ood.StateCaution, Driving: true, Cause: ood.Cause{Text: `vx is "low", a little`}}
	for k, status := range []ood.Status{{State: ood.StateNormal, Driving: true}, caution, caution} {
		s := ood.Sample{Time: float64(k), Values: []float64{1.0 / 3, 2}, Command: []float64{float64(k), 0}, Mode: "a,b"}
		w.Add(&s, &status, dawn)
	}
	w.Close()
	const date = "2030-01-01T06:00:00.000Z"
	want := [][]string{
		strings.Fields("time vx amps inhibit unaligned told_mode clock monitor_state monitor_cause cmd_vx"),
		{"0.000000", "0.3333333", "2", "0", "0", "a,b", date, "", "", "1"},
		{"1.000000", "0.3333333", "2", "0", "0", "a,b", date, "caution", caution.Cause.Text, "2"},
		{"2.000000", "0.3333333", "2", "0", "0", "a,b", date, "caution", "", "2"},
	}
	if got, _ := d.tables(t); len(got) != 1 || !slices.EqualFunc(got[0], want, slices.Equal) {
		t.Errorf("got %q", got)
	}
}

func TestAKillLosesOnlyTheLastReadingAndARestartKeepsTheQuota(t *testing.T) {
	const quota = 100_000
	d := newDisk(t)
	mine := filepath.Join(d.directory, "my-notes.csv")
	if err := errors.Join(os.MkdirAll(d.directory, 0o755), os.WriteFile(mine, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, seconds := range []int{300, 60} { // the second life begins with its clock set back
		if err := write(&pen{folder: new(d.folder(quota))}, 0, seconds, false); err != nil {
			t.Fatal(err)
		}
		tables, bytes := d.tables(t)
		last := tables[len(tables)-1]
		if at := last[len(last)-1][0]; bytes > quota || bytes < quota*3/4 ||
			at != map[int]string{300: "299.800000", 60: "59.800000"}[seconds] {
			t.Errorf("after %d s there are %d bytes, up to %s s", seconds, bytes, at)
		}
	}
	if _, err := os.Stat(mine); err != nil {
		t.Error(err)
	}
}

func TestAFullDiskLeavesWholeRowsAndIsTriedAgain(t *testing.T) {
	d := newDisk(t)
	d.space = 3000
	p := &pen{folder: new(d.folder(1e6))}
	if err := write(p, 0, 30, false); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
	d.space = -1
	if err := write(p, 30, 60, false); err != nil {
		t.Error(err)
	}
	if tables, _ := d.tables(t); len(tables) != 2 || len(tables[0]) < 30 || len(tables[1]) < 240 {
		t.Errorf("got %q", tables)
	}
}

func TestALongStandstillIsLeftOut(t *testing.T) {
	d := newDisk(t)
	p := &pen{folder: new(d.folder(1e6))}
	if err := errors.Join(write(p, 0, 10, false), write(p, 10, 3640, true), write(p, 3640, 3650, false)); err != nil {
		t.Fatal(err)
	}
	// Each run keeps the rest beside it, in which the sensors show their zeros.
	if tables, _ := d.tables(t); len(tables) != 2 || len(tables[0]) < 690 || len(tables[1]) < 110 || len(tables[1]) > 710 {
		t.Errorf("there are %d files, and the first has %d rows", len(tables), len(tables[0]))
	}
}

func TestAHungDiskNeverHoldsTheMonitorUp(t *testing.T) {
	d := newDisk(t)
	d.held = make(chan struct{})
	w := start(d.folder(1e9), layout, zerolog.Nop())
	s, status := ood.Sample{Values: []float64{1, 2}, Command: []float64{1, 0}}, ood.Status{Driving: true}
	allocations := testing.AllocsPerRun(10_000, func() {
		s.Time += 0.1
		w.Add(&s, &status, dawn)
	})
	if !errors.Is(w.Err(), errBehind) || allocations > 0 {
		t.Errorf("%v, with %g allocations a reading", w.Err(), allocations)
	}
	close(d.held)
	w.Close()
	if tables, _ := d.tables(t); len(tables) == 0 {
		t.Error("nothing was written once the disk came back")
	}
}
