package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
)

func TestLogFlagsBecomeOptions(t *testing.T) {
	for args, want := range map[string]logs.Options{
		"": logs.DefaultOptions(),
		"--odom /o --cmd /c --feature wz=/imu --feature vx=/lidar --axes vx,wz --inhibit /e --policies /a,/b --frame base " +
			"--cmd-timeout inf --feature-timeout 2 --inhibit-timeout 3 --start 4 --end 5 --column vx=a,b --time-unit us": {
			Readings: "/o", Command: "/c", Features: map[string]string{"wz": "/imu", "vx": "/lidar"}, Axes: []string{"vx", "wz"},
			Inhibit: []string{"/e"}, Policies: []string{"/a", "/b"}, Frame: "base", Start: 4, End: 5,
			Columns: map[string]string{"vx": "a,b"}, TimeUnit: time.Microsecond,
			Timeouts: signal.Timeouts{Command: signal.Never, Signal: 2 * time.Second, Inhibit: 3 * time.Second},
		},
		"--cmd-timeout 0 --signal a=/j:effort[x,y] --signal auto --command b --msg-path x:y": {
			Timeouts: signal.Timeouts{Command: signal.Never}, Signals: []string{"a=/j:effort[x,y]", "auto"}, Commands: []string{"b"}, MsgPath: []string{"x", "y"},
		},
	} {
		var flags LogFlags
		if _, err := kong.Must(&flags).Parse(strings.Fields(args)); err != nil {
			t.Fatal(err)
		}
		got := flags.options(&console{err: io.Discard}, commandsOptional)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(got, "Log"), cmpopts.IgnoreUnexported(got), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%q: %s", args, diff)
		}
	}
}

func TestProgressIsDrawnOnlyForALongRead(t *testing.T) {
	for delay, drawn := range map[time.Duration]bool{0: true, time.Hour: false} {
		var terminal strings.Builder
		progress := readingProgress(&terminal, delay)
		progress("folder/a.mcap", 0.5)
		progress("folder/a.mcap", 1)
		if got := terminal.String(); drawn != (strings.Contains(got, "a.mcap") && strings.Contains(got, "50%")) {
			t.Errorf("after %v: %q", delay, got)
		}
	}
}
