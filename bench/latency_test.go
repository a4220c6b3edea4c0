package main

import (
	"strings"
	"testing"
	"time"
)

func TestReportsRatiosAndSaysWhatWasLeftOut(t *testing.T) {
	timed := func(name string, median time.Duration) *contender {
		return &contender{name: name, times: []time.Duration{time.Second, 0, median * time.Microsecond}, memory: footprint{samples: []float64{20}}}
	}
	var out strings.Builder
	err := printLatencies(&out, []*contender{
		timed(ourMux, 110), timed(commandRelay, 100),
		timed(ourMonitor, 130), timed(readingRelay, 100), timed(theirMonitor, 520),
	})
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"mux_node 110 980002 3 0 20.0",
		"mux_node / twist_mux - left out",
		"of commands 1.10 -",
		"of readings 1.30 at most 1.25: MISSED",
		"numpy monitor 0.25 at most 0.5: met",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, out.String())
		}
	}
}
