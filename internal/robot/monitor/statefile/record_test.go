package statefile

import (
	"bytes"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/ood"
)

func trippedState() State {
	return State{
		Latch: ood.Latch{Tripped: true, Severe: true, Cause: ood.Cause{Text: "vx is lower than in training"}},
		Model: "0123456789ab",
		Trend: ood.Trend{Cross: []float64{-0.004, 0.1 + 0.2}, Power: []float64{0.25, 1e-7}, Seconds: 7200},
	}
}

func mustEncode(t *testing.T, state State) []byte {
	t.Helper()
	data, err := encode(state)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestReadsFormatVersion1(t *testing.T) {
	got, err := read("testdata/v1.state")
	if diff := cmp.Diff(trippedState(), got); err != nil || diff != "" {
		t.Errorf("error %v, and -want +got:\n%s", err, diff)
	}
}

func TestEveryChangedByteIsNoticed(t *testing.T) {
	data := mustEncode(t, State{})
	for i := range data {
		data[i] ^= 1
		if _, err := decode(data); err == nil {
			t.Fatalf("a flipped bit in byte %d went unnoticed", i)
		}
		data[i] ^= 1
	}
}

func TestATripCutShortByPowerLossIsUnreadable(t *testing.T) {
	before, after := mustEncode(t, State{}), mustEncode(t, trippedState())
	for written := range recordSize {
		torn := append(bytes.Clone(after[:written]), before[written:]...)
		if bytes.Equal(torn, before) || bytes.Equal(torn, after) {
			continue
		}
		if state, err := decode(torn); err == nil {
			t.Fatalf("after %d bytes it reads as %+v", written, state)
		}
	}
}

func TestANewerFormatIsUnreadable(t *testing.T) {
	fixture, err := os.ReadFile("testdata/v1.state")
	if err != nil {
		t.Fatal(err)
	}
	body := bytes.Replace(fixture[len(checksum(nil)):], []byte("format: 1"), []byte("format: 2"), 1)
	if _, err := decode(append(checksum(body), body...)); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}

func TestATrendThatIsNotFiniteCannotBlockATrip(t *testing.T) {
	state := trippedState()
	state.Trend.Cross[0] = math.NaN()
	if got, err := decode(mustEncode(t, state)); err != nil || got.Latch != state.Latch {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestATrendThatDoesNotFitIsLeftOutAndTheLatchKept(t *testing.T) {
	state := trippedState()
	state.Trend.Cross = make([]float64, recordSize)
	record, err := encode(state)
	must(t, err)
	if got, err := decode(record); err != nil || got.Latch != state.Latch || got.Trend.Seconds != 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}
