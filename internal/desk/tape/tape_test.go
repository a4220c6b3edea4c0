package tape

import (
	"math"
	"slices"
	"testing"
)

func TestNoSpikeIsLostAtAnyZoomAndTheNearestShowsSingleRows(t *testing.T) {
	tape, err := New(t.TempDir(), 2)
	if err != nil {
		t.Fatal(err)
	}
	for k := range 200_000 {
		row := []float32{float32(math.NaN()), float32(k % 2)}
		if k == 123_457 {
			row[0], row[1] = 3, 125
		}
		tape.Add(1e6+float64(k)/100, row)
	}
	if err := tape.Finish(); err != nil {
		t.Fatal(err)
	}
	for reach, exact := range map[float64]bool{math.Inf(1): false, 500: false, 20: false, 0.05: true} {
		b, err := tape.Bins(1e6+1234.57-reach, 1e6+1234.57+reach, 100, []int{1, 0})
		spike := slices.Index(b.High[0], 125)
		if err != nil || b.Exact != exact || len(b.Time) > 100 || spike < 0 || b.Mean[1][spike] != 3 {
			t.Fatalf("within %g s: %d bins, the spike at %d, %v", reach, len(b.Time), spike, err)
		}
		if exact && b.Time[spike] != 1e6+1234.57 || !exact && math.Abs(float64(b.Mean[0][0])-0.5) > 0.02 {
			t.Errorf("within %g s: the spike is at %f, and the first mean %g", reach, b.Time[spike], b.Mean[0][0])
		}
	}
}
