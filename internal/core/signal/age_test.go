package signal

import (
	"testing"
	"time"
)

// heldFor drives at 20 Hz with commands for 20 s, and then without. It returns
// the driving time from the last command to the first reading that shows zero.
// arrival gives the receive time for a driving time.
func heldFor(t *testing.T, timeout time.Duration, arrival func(time.Duration) time.Duration) time.Duration {
	t.Helper()
	const last = 20*time.Second + 10*ms
	layout := commanded()
	layout.Timeouts.Command = timeout
	r := newRobot(t, layout)
	for at := time.Duration(0); at < time.Minute; at += 50 * ms {
		if got := r.put("/odom", arrival(at), sent{Stamp: time.Hour + at}); at > 0 && got.Command[0] == 0 {
			return at - last
		}
		if at < last {
			r.put("/cmd_vel", arrival(at+10*ms), velocity(1, 0))
		}
	}
	t.Fatal("the command never timed out")
	return 0
}

func TestSilenceMeansZeroAtAnyPaceOfReplay(t *testing.T) {
	for _, pace := range []float64{0.1, 1, 3, 500} {
		got := heldFor(t, 0, func(at time.Duration) time.Duration { return time.Duration(float64(at) / pace) })
		if got != 540*ms {
			t.Errorf("at %g times real time the command was held for %v", pace, got)
		}
	}
}

func TestCommandTimeoutIsSettable(t *testing.T) {
	if got := heldFor(t, 3*time.Second, func(at time.Duration) time.Duration { return at }); got != 3040*ms {
		t.Errorf("held for %v", got)
	}
}

func TestStoppedReceiveClockHidesNoSilence(t *testing.T) {
	if got := heldFor(t, 0, func(time.Duration) time.Duration { return 0 }); got > 600*ms {
		t.Errorf("with a clock that never ran, held for %v", got)
	}
	got := heldFor(t, 0, func(at time.Duration) time.Duration { return min(at, 10*time.Second) })
	if got > DefaultTimeout+longestBurst+100*ms {
		t.Errorf("with a clock that stopped, held for %v", got)
	}
}

func TestBurstOfLateReadingsDoesNotExpireACommand(t *testing.T) {
	r := newRobot(t, commanded())
	var next time.Duration // the stamp of the next reading to arrive
	for now := time.Duration(0); now < 10*time.Second; now += 50 * ms {
		r.put("/cmd_vel", now, velocity(1, 0))
		if now > 5*time.Second && now < 6*time.Second {
			continue // the radio link stalls
		}
		for ; next <= now; next += 50 * ms {
			if got := r.put("/odom", now+ms, sent{Stamp: time.Hour + next}); got.Command[0] != 1 {
				t.Fatalf("the reading of %v lost its command", next)
			}
		}
	}
}

func TestHiccupInAFastSimulatorDoesNotExpireACommand(t *testing.T) {
	r := newRobot(t, commanded())
	var now time.Duration
	for k := range 100 {
		r.put("/cmd_vel", now, velocity(1, 0))
		if now += ms; k == 50 {
			now += 2 * time.Second
		}
		if got := r.put("/odom", now, sent{Stamp: time.Duration(k) * 250 * ms}); got.Command[0] != 1 {
			t.Fatalf("step %d lost its command", k)
		}
	}
}

func TestCommandStillExpiresAcrossALoop(t *testing.T) {
	r := newRobot(t, commanded())
	r.read(time.Minute)
	r.put("/cmd_vel", time.Minute, velocity(1, 0))
	var got *Reading
	for at := time.Duration(0); at <= 600*ms; at += 50 * ms {
		got = r.read(at)
	}
	if got.Command[0] != 0 {
		t.Errorf("got %+v", got)
	}
}
