package report

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/ood"
)

func rowsOf(t *testing.T, runs ...testRun) [][]string {
	t.Helper()
	var text strings.Builder
	sink := NewCSV(&text, unitModel("vx").Info())
	score(t, unitModel("vx"), runs, sink)
	if err := sink.Flush(); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestCSVKeepsEveryDigitAndFlagsAReadingWithoutAScore(t *testing.T) {
	want := [][]string{
		{"run", "time", "score", "fallback", "evidence", "state", "fault", "mode", "vx", "vx_predicted"},
		{"a", "100", "3.141592653589793", "0", "0", "normal", "", "", "3.141592653589793", "0"},
		{"a", "100.1", "NaN", "1", "0", "fault", "input not finite", "", "+Inf", "NaN"},
	}
	if diff := cmp.Diff(want, rowsOf(t, runOf("a", math.Pi, math.Inf(1)))); diff != "" {
		t.Error(diff)
	}
}

func TestRunNameStaysTextInASpreadsheet(t *testing.T) {
	for name, want := range map[string]string{"=1+1": "'=1+1", "-dock": "'-dock", `a,"b"` + "\n": `a,"b"` + "\n", "a-b": "a-b"} {
		if got := rowsOf(t, runOf(name, 0))[1][0]; got != want {
			t.Errorf("%q became %q", name, got)
		}
	}
}

func TestFlushReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	sink := NewCSV(writer, unitModel("vx").Info())
	score(t, unitModel("vx"), []testRun{noise("a", 5000, 1)}, sink)
	if err := sink.Flush(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestSignalNamesStayTextAndShadowNoColumn(t *testing.T) {
	var text strings.Builder
	if err := NewCSV(&text, ood.Info{Signals: ood.Velocities("state", "=a,b")}).Flush(); err != nil {
		t.Fatal(err)
	}
	if want := `fault,mode,state_,state_predicted,"'=a,b","'=a,b_predicted"` + "\n"; !strings.HasSuffix(text.String(), want) {
		t.Errorf("got %q", text.String())
	}
}
