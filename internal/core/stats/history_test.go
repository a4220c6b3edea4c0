package stats

import "testing"

func TestHistoryReachesItsOldestValue(t *testing.T) {
	for oldest := range 18 {
		h := NewHistory(oldest)
		h.Fill(-1)
		for k := range 70 {
			h.Push(float64(k))
			for steps := range oldest + 1 {
				if got, want := h.Ago(steps), float64(max(k-steps, -1)); got != want {
					t.Fatalf("with room for %d, the value %d before %d is %g, want %g", oldest, steps, k, got, want)
				}
			}
		}
	}
}
