package evaluate

import (
	"strings"
	"testing"
)

func TestTextNamesMisjudgedRunsAndWhatItLeftOut(t *testing.T) {
	text := mixedResult(t).String()
	for _, want := range []string{
		"Alarms in 2 of 3 shifted runs and in 1 of 2 nominal runs.",
		"2/3 (20.8-93.9%)",
		"b    false alarm at 1.00 s: vx is higher than in training",
		"c    alarm before the onset, at 0.00 s",
		"d    missed",
		"shifted: left out 1 run with a false alarm before the onset.",
		"nominal: left out 1 run with no driving to judge.",
		"nominal: input faults, which are no alarms, in 1 run, first c;",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}
