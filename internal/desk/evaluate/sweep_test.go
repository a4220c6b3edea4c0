package evaluate

import (
	"slices"
	"strings"
	"testing"
)

func TestSweepTradesEachLogsDetectionsAgainstFalseAlarms(t *testing.T) {
	// Under unitModel the evidence is a third of the reading.
	nominal := conditionOf(t, "nominal", 0, []float64{0, 1.8, 0, 0}, []float64{0, 0, 0, 4})
	shifted := conditionOf(t, "shifted", 1, []float64{0, 2, 4}, []float64{1.8, 0, 7}, []float64{0, 2.7}, []float64{0})
	for i, name := range []string{"ice.csv#0", "ice.csv#1", "sand.csv#0", "sand.csv#1"} {
		shifted.runs[i].Name, shifted.runs[i].log = name, name[:len(name)-2]
	}
	result := evaluated(t, nominal, shifted)
	result.Sweep = NewSweep(nominal, shifted)
	ice, sand := result.Sweep.Shifted[0], result.Sweep.Shifted[1]
	for _, want := range []struct {
		level, perHour float64
		ice, sand      int
		iceDelay       float64
	}{
		{0.5, 3600 * 2 / 6, 1, 1, 0}, // the second run on ice alarms before the onset
		{0.8, 3600 * 1 / 8, 2, 1, 1},
		{1, result.Nominal.PerHour, 2, 0, 1},
		{2, 0, 1, 0, 1},
	} {
		i := slices.Index(result.Sweep.Levels, want.level)
		if got := result.Sweep.PerHour[i]; int(got+0.5) != int(want.perHour+0.5) || ice.Alarms[i].Count != want.ice || ice.Alarms[i].Of != 2 ||
			sand.Alarms[i].Count != want.sand || sand.Alarms[i].Of != 1 || ice.Delays[i].Median != want.iceDelay {
			t.Errorf("%g an hour, ice %v after %v, sand %v; want %+v", got, ice.Alarms[i], ice.Delays[i], sand.Alarms[i], want)
		}
	}
	var html strings.Builder
	if err := result.WriteHTML(&html, "model.yaml"); err != nil {
		t.Fatal(err)
	}
	if text := result.String(); !strings.Contains(text, "\nsand.csv ") || !strings.Contains(html.String(), "<b>Sweep</b>") {
		t.Errorf("the page lacks the chart, or the text the table:\n%s", text)
	}
}
