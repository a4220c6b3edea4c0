package evaluate

import (
	"strings"
	"testing"
)

func TestPageDrawsWhatTheLabelsAllow(t *testing.T) {
	quiet := conditionOf(t, "nominal", 0, []float64{0, 1})
	for _, c := range []struct {
		result Result
		charts int
	}{
		{mixedResult(t), 4}, // two ROCs, coverage and a histogram
		{evaluated(t, quiet), 2},
		{evaluated(t, nil, quiet), 1},
	} {
		var html strings.Builder
		if err := c.result.WriteHTML(&html, "model.yaml"); err != nil {
			t.Fatal(err)
		}
		if got := strings.Count(html.String(), "<svg"); got != c.charts || strings.Contains(html.String(), "NaN") {
			t.Errorf("%s: %d charts, want %d and no NaN", c.result.verdict(), got, c.charts)
		}
	}
}
