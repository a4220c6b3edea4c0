package table

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// open reads a table whose header is "a" and "b".
func open(t *testing.T, text string) *Reader {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Open(path, func(cells []string) ([]string, bool) {
		if len(cells) == 2 && cells[0] == "a" {
			return cells, false
		}
		return nil, false
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func TestLinesCountTitlesBlanksAndQuotedBreaks(t *testing.T) {
	r := open(t, "title\n\na;b\n1;\"x\ny\"\n;\n2;z\n")
	for _, want := range []int{4, 7} {
		if err := r.Next(); err != nil || r.Line() != want {
			t.Errorf("got line %d, %v; want %d", r.Line(), err, want)
		}
	}
	if err := r.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestEmptyCellBetweenTabsKeepsItsPlace(t *testing.T) {
	if r := open(t, "a\tb\n\t2\n"); r.Next() != nil || r.Cell(0) != "" || r.Cell(1) != "2" {
		t.Errorf("got %q", r.row)
	}
}

func TestEndlessRowIsRefused(t *testing.T) {
	err := open(t, "a,b\n1,\""+strings.Repeat("2,3\n", MaxRow/2)).Next()
	if err == nil || !strings.Contains(err.Error(), "longer than the limit") {
		t.Errorf("got %v", err)
	}
}

func TestCompressedFileIsNamedAsSuch(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte("\x1f\x8b\x08\x00\r\x03"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path, nil); err == nil || !strings.Contains(err.Error(), "compressed with gzip") {
		t.Errorf("got %v", err)
	}
}

func TestTimesKeepTheirNanoseconds(t *testing.T) {
	for _, c := range []struct {
		cell       string
		unit, want time.Duration
	}{
		{"1700000000.123456789", time.Second, 1700000000123456789},
		{"1700000000123456789", time.Nanosecond, 1700000000123456789},
		{"1700000000123,5", time.Millisecond, 1700000000123500000},
		{"-0.25", time.Second, -250 * time.Millisecond},
		{".5", time.Second, 500 * time.Millisecond},
		{"1.5e3", time.Microsecond, 1500 * time.Microsecond},
	} {
		r := open(t, "a;b\n"+c.cell+";0\n")
		if err := r.Next(); err != nil {
			t.Fatal(err)
		}
		if got, err := r.Time(0, c.unit); err != nil || got != c.want {
			t.Errorf("%s: got %d, %v", c.cell, got, err)
		}
	}
}

func TestThousandsSeparatorsAreRefused(t *testing.T) {
	for _, row := range []string{"0.5;1,234", "0,5;1.234", "0;1.234,5", "0;1,234,567", "0;1 234"} {
		r := open(t, "a;b\n"+row+"\n")
		if err := r.Next(); err != nil {
			t.Fatal(err)
		}
		if _, err := r.Number(0); err != nil {
			t.Fatal(err)
		}
		if got, err := r.Number(1); err == nil || !strings.Contains(err.Error(), "line 2: b") {
			t.Errorf("%s: got %g, %v", row, got, err)
		}
	}
}
