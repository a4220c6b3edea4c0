package ladder

import (
	"slices"
	"testing"
	"time"
)

const s, tolerance = time.Second, 500 * ms

func TestACommandIsStaleAgainstItsSourcesUsualOffset(t *testing.T) {
	// A command arrives after a wait, and its stamp and our ROS time are off by so much.
	type command struct {
		wait, stampOff, rosOff time.Duration
		stale                  bool
	}
	for name, commands := range map[string][]command{
		"late, and fresh again": {{0, -5 * s, 0, true}, {s, -5 * s, 0, true}, {9 * s, -5 * s, 0, true}, {0, 0, 0, false}},
		"at the tolerance":      {{0, -tolerance, 0, false}, {0, -tolerance - 1, 0, true}},
		"a frozen stamp": {{1500 * ms, -1500 * ms, 0, false}, {10 * ms, -1510 * ms, 0, true},
			{time.Minute, -time.Minute - 1510*ms, 0, true}},
		"the backlog of an outage": {{20 * s, -19 * s, 0, true}, {0, -18 * s, 0, true}, {0, 0, 0, false}},
		"one stamp far ahead":      {{s, time.Hour, 0, false}, {s, 0, 0, false}, {s, 0, 0, false}, {20 * s, -5 * s, 0, true}},
		"stamps ahead for a while": {{s, s, 0, false}, {s, 2 * s, 0, false}, {s, 3 * s, 0, false}, {30 * s, 0, 0, false}},
		"our clock steps":          {{s, 0, time.Hour, false}, {s, -5 * s, time.Hour, true}},
		"both clocks step":         {{s, -time.Hour, -time.Hour, false}, {s, -time.Hour - 5*s, -time.Hour, true}},
		"a restart on a new clock": {{10 * s, -time.Hour, 0, false}, {s, -time.Hour - 5*s, 0, true}},
		"a step back, and a pause": {{s, -time.Hour, 0, true}, {10*s - 1, -time.Hour, 0, true},
			{10 * s, -time.Hour, 0, false}},
	} {
		for _, usual := range []time.Duration{0, -24 * time.Hour, 5 * s} {
			var stamps Stamps
			now, epoch := time.Hour, 1000*time.Hour
			// Its usual offset settles first.
			for i, c := range append(slices.Repeat([]command{{wait: tolerance}}, 22), commands...) {
				now += c.wait
				if got := stamps.Stale(now, epoch+now+c.rosOff, epoch+now+usual+c.stampOff, tolerance, fast); got != c.stale {
					t.Errorf("%s, usually off by %v: command %d is stale: %v", name, usual, i, got)
				}
			}
		}
	}
}

// stamper is a source whose clock is ahead of ours by lead.
type stamper struct {
	Stamps
	now, lead time.Duration
}

func (p *stamper) stale(wait, late time.Duration, command Twist) bool {
	const epoch = 1000 * time.Hour
	p.now += wait
	return p.Stale(p.now, epoch+p.now, epoch+p.now+p.lead-late, tolerance, command)
}

func TestCommandsThatAreLateFromTheStartAreStaleUnlessTheyAreOnAnotherClock(t *testing.T) {
	for lead, want := range map[time.Duration]bool{
		-tolerance: false, -tolerance - 1: true, -time.Minute + 1: true, -time.Minute: false, 5 * s: false,
	} {
		p := stamper{lead: lead}
		for _, wait := range []time.Duration{0, s, 24 * time.Hour, s} {
			if got := p.stale(wait, 0, fast); got != want {
				t.Errorf("with a lead of %v, at %v: stale is %v", lead, p.now, got)
			}
		}
	}
}

func TestAFirstStampFromTheNearFutureDoesNotMakeTheNextLate(t *testing.T) {
	var p stamper
	if p.stale(s, -2*s, fast) || p.stale(5*s, 0, fast) {
		t.Error("a command is stale")
	}
}

func TestAnotherClockMayDriftEitherWay(t *testing.T) {
	for drift, limit := range map[time.Duration]time.Duration{
		1400 * ms: 1500 * ms, 300 * ms: 800 * ms, -300 * ms: 200 * ms, -1400 * ms: -500 * ms,
	} {
		for late, want := range map[time.Duration]bool{limit: false, limit + 1: true} {
			p := stamper{lead: time.Hour}
			p.stale(s, 0, fast)
			p.stale(1000*s, drift, fast)
			if got := p.stale(0, late, fast); got != want {
				t.Errorf("after a drift of %v, %v late: stale is %v", drift, late, got)
			}
		}
	}
}

func TestALeadBecomesTheUsualOneOnceItHasSettled(t *testing.T) {
	const period = 250 * ms
	for name, test := range map[string]struct {
		commands int
		wait     time.Duration
		lead     func(i int) time.Duration
		settles  bool
	}{
		"for 10 s":            {41, period, func(int) time.Duration { return 5 * s }, true},
		"for less":            {40, period, func(int) time.Duration { return 5 * s }, false},
		"with jitter":         {41, period, func(i int) time.Duration { return 5*s + time.Duration(i%2)*tolerance }, true},
		"across pauses":       {3, 10 * s, func(int) time.Duration { return 5 * s }, false},
		"a smoother's, grows": {200, period, func(i int) time.Duration { return s + time.Duration(i)*period }, false},
	} {
		p := stamper{lead: time.Hour}
		p.stale(s, 0, fast)
		for i := range test.commands {
			p.stale(test.wait, -test.lead(i), fast)
		}
		if got := p.stale(9*s, 0, fast); got != test.settles {
			t.Errorf("%s: a command without the lead is stale: %v", name, got)
		}
	}

	p := stamper{lead: time.Hour} // it is the least lead that settles
	p.stale(s, 0, fast)
	p.stale(period, -5400*ms, fast)
	p.stale(period, -5*s, fast)
	for range 39 {
		p.stale(period, -5400*ms, fast)
	}
	if p.stale(s, -4600*ms, fast) || !p.stale(s, -4400*ms, fast) {
		t.Error("the usual lead is not 5 s")
	}
}

func TestARepeatedStampIsFreshThroughARampButNotForEver(t *testing.T) {
	var p stamper
	for late := time.Duration(0); late < 30*s; late += 250 * ms {
		want := late > 20500*ms
		if got := p.stale(250*ms, late, Twist{100 - late.Seconds()}); got != want {
			t.Fatalf("%v into a ramp, stale is %v", late, got)
		}
	}
	if !p.stale(s, s, fast) || !p.stale(ms, s+ms, slow) {
		t.Error("a stamp that came late is fresh when it is repeated")
	}
}

func TestUnstampedCommandsAreNeverStale(t *testing.T) {
	for stamp, want := range map[time.Duration]bool{0: false, 1500*ms - 1: false, 1500 * ms: true} {
		if got := new(Stamps).Stale(s, 10*s, stamp, tolerance, fast); got != want {
			t.Errorf("a stamp of %v is stale: %v", stamp, got)
		}
	}
}
