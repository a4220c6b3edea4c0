package mux

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
)

// restart kills the mux and starts another, and forgets what the base has got.
func (r *rig) restart(args ...string) {
	r.mux.Kill()
	r.mux = r.Start(Program(), args...)
	r.base.Take()
}

func (r *rig) wantNoFaster(limit float64) {
	r.T.Helper()
	if slices.ContainsFunc(r.base.Messages, func(m msgs.Twist) bool { return m.Linear.X > limit }) {
		r.T.Fatalf("the base got %v, want at most %v m/s", slices.Compact(r.base.Messages), limit)
	}
}

func TestAStopSurvivesARestart(t *testing.T) {
	r := newRig(t)
	r.cruise(2*time.Second, false)
	r.Send("/ood_monitor/stop", &msgs.Bool{Data: true})
	r.restart()
	for range 300 { // the monitor has died too
		r.Advance(step)
		r.command()
	}
	r.cruise(4*step, true) // it is back, and its flag connects before its stop
	r.Send("/ood_monitor/stop", &msgs.Bool{Data: true})
	r.cruise(5*time.Second, true)
	r.wantNoFaster(0)

	r.restart() // a monitor that is tripped, but requests no stop
	r.cruise(time.Second, true)
	r.want("cautious", forward(0.1))
}

func TestTheGovernorsLastLimitSurvivesARestartAndEndsWithTheFallback(t *testing.T) {
	args := []string{"-p", "governor.max_speed:=1", "-p", "limit.linear_speed:=0.5"}
	for last, want := range map[float64]float64{0.28: 0.28, 0.8: 0.5} {
		r := newRig(t, args...)
		r.cruise(time.Second, true)
		r.govern(0.1)
		r.govern(last)
		r.govern(math.NaN())
		for range 3 {
			r.cruise(3*time.Second, true)
			r.wantNoFaster(want)
			r.want("cautious", forward(want))
			r.restart(args...)
		}
		r.cruise(2*time.Second, false)
		r.restart(args...)
		r.cruise(3*time.Second, true)
		r.want("cautious", forward(0.5))
	}
}

func TestAGovernedMuxRefusesAFileThatItCannotUse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mux.limit")
	for _, c := range []struct{ text, path, want string }{
		{"", path, "holds no speed"},
		{"NaN", path, "holds no speed"},
		{"-1", path, "holds no speed"},
		{"0.2", filepath.Join(path, "below"), "cannot write"},
	} {
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := nodetest.New(t).TryStart(Program(), "-p", "governor.max_speed:=1", "-p", "governor.state_file:="+c.path)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
