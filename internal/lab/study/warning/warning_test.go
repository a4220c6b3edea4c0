package warning

import (
	"math"
	"testing"
)

func TestWarningsCountWhoCameFirst(t *testing.T) {
	never := math.Inf(1)
	got := warnings([]float64{6, 9, never, 8, never}, []float64{7, 8, 6, never, never}, 5)
	if got.Alarms != 3 || got.First != 2 || *got.Delay != 3 {
		t.Errorf("got %+v", got)
	}
}
