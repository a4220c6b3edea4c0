package train

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
)

func rangesFrom(t *testing.T, text string) (Ranges, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ranges.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadRanges(path, DefaultRanges())
}

func TestFileReplacesOnlyTheRangesThatItGives(t *testing.T) {
	want := DefaultRanges()
	want.Gain, want.Delay = Range{2, 2.5}, Range{1, 1}
	if got, err := rangesFrom(t, "gain: [2, 2.5]\ndelay: [1, 1]"); err != nil || got != want {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBadRangesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"gain: [3, 2]": "low to high", "gain: [1, .nan]": "low to high", "gain: [1, 2, 3]": "2 elements", "gain: [1, .inf]": "gain is",
		"delay: [0, 1.5]": "whole", "delay: [0, 99]": "delay is 99", "drag: [0, 3]": "low ends", "noise: [0, 1]": "noise",
	} {
		if _, err := rangesFrom(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestRangesAroundAWorld(t *testing.T) {
	want := Ranges{Range{2.125, 2.875}, Range{2.975, 4.025}, Range{0, 1}, Range{0.01, 0.03}, Range{0.005, 0.015}}
	if diff := cmp.Diff(want, Around(toy.Nominal()), cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Error(diff)
	}
	if got := Around(toy.Floor()).Delay; got != (Range{0, 2}) {
		t.Errorf("the floor's delays are %v", got)
	}
}

func TestEveryDelayIsDrawnEquallyOften(t *testing.T) {
	counts := map[int]int{}
	for _, world := range draw(DefaultRanges(), newRandom(1), 4000, 1).worlds {
		counts[world.Delay]++
	}
	for delay := range 4 {
		if counts[delay] < 900 || counts[delay] > 1100 {
			t.Errorf("got %v", counts)
		}
	}
}
