package ladder

import (
	"math"
	"testing"
	"time"
)

// governed returns a rig in a fallback, in limit mode, that can gain any speed at once.
func governed(t *testing.T, ceiling float64) *rig {
	config := limitConfig()
	config.Limits.Ceiling, config.Limits.LinearAcceleration = ceiling, 1000
	r := driving(t, config)
	r.wantTwist(r.step(ms, true), fast.scaled(0.3))
	return r
}

func TestTheGovernorsSpeedReplacesTheCautiousOne(t *testing.T) {
	for name, test := range map[string]struct{ ceiling, speed, want float64 }{
		"higher":            {0.8, 0.6, 0.6},
		"lower":             {0.8, 0.1, 0.1},
		"a standstill":      {0.8, 0, 0},
		"above the ceiling": {0.8, 0.9, 0.8},
		"above the policy":  {5, 3, 1},
		"not opted in":      {0, 0.6, 0.3},
		"ignored":           {0, 0.1, 0.3},
		"negative":          {0.8, -0.1, 0.3},
		"NaN":               {0.8, math.NaN(), 0.3},
		"infinite":          {0.8, math.Inf(1), 0.3},
	} {
		t.Run(name, func(t *testing.T) {
			r := governed(t, test.ceiling)
			r.Govern(r.now, 0.7)
			r.Govern(r.now, test.speed)
			r.wantTwist(r.step(100*ms, true), fast.scaled(test.want))
		})
	}
}

func TestTheGovernorCountsOnlyWhileItAndTheFlagAreFresh(t *testing.T) {
	r := governed(t, 0.8)
	r.Govern(r.now, 0.6)
	r.step(250*ms, true)
	r.wantTwist(r.step(250*ms-1, true), fast.scaled(0.6))
	r.wantTwist(r.step(1, true), fast.scaled(0.3))

	for _, want := range []float64{0.6, 0.3} {
		r.now += 250 * ms
		r.Govern(r.now, 0.6)
		r.wantTwist(r.commands(), fast.scaled(want))
	}

	r = driving(t, *r.config)
	r.Govern(r.now, 0.1)
	r.wantTwist(r.step(ms, false), fast)
}

func TestALoweredLimitHoldsAtOnceAndARaisedOneAfterTheFallback(t *testing.T) {
	r := governed(t, 0.8)
	lowered, raised := Limits{0.1, 0.2, 0.3, 0.4, 0, 0.05}, Limits{0.9, 2, 2000, 20, time.Nanosecond, 0.95}
	for _, limits := range []Limits{lowered, raised} {
		r.config.Limits = limits
		r.wantTwist(r.step(100*ms, true), fast.scaled(0.1))
		if speed := r.SpeedLimit(r.now); r.limits.Limits != lowered || speed != 0.1 {
			t.Fatalf("the limits are %v, and the speed %v", r.limits, speed)
		}
	}
	for range 8 {
		r.step(250*ms, false)
	}
	r.wantDecision(Policy, Trusted)
	r.step(0, true)
	r.wantTwist(r.step(ms, true), fast.scaled(0.9))
}

// govern has the governor give a speed, and checks what the policy's next command becomes.
func (r *rig) govern(speed, want float64) {
	r.t.Helper()
	r.Govern(r.now, speed)
	r.wantTwist(r.step(100*ms, true), fast.scaled(want))
}

func (r *rig) wantHeld(want float64) {
	r.t.Helper()
	if got := r.HeldSpeed(); got != want {
		r.t.Fatalf("the held speed is %v, want %v", got, want)
	}
}

func TestTheLowerLimitStaysUntilTheFallbackEnds(t *testing.T) {
	for name, lose := range map[string]func(*rig){
		"withdrawn":      func(r *rig) { r.Govern(r.now, math.NaN()) },
		"negative":       func(r *rig) { r.Govern(r.now, -1) },
		"silent":         func(r *rig) { r.step(400*ms, true) },
		"a dead monitor": func(r *rig) { r.now += time.Minute; r.commands() },
		"turned off":     func(r *rig) { r.config.Limits.Ceiling = 0 },
	} {
		for last, want := range map[float64]float64{0: 0, 0.2: 0.2, 0.6: 0.3} {
			t.Run(name, func(t *testing.T) {
				r := governed(t, 0.8)
				r.wantHeld(math.Inf(1))
				r.govern(0.1, 0.1)
				r.govern(last, last)
				lose(r)
				for range 10 {
					r.wantTwist(r.step(100*ms, true), fast.scaled(want))
				}
				r.wantHeld(want)
				for range 6 {
					r.step(250*ms, false)
				}
				r.wantHeld(math.Inf(1))
				r.wantTwist(r.step(100*ms, true), fast.scaled(0.3))
			})
		}
	}
}

func TestACeilingBelowTheCautiousSpeedOutlastsTheGovernor(t *testing.T) {
	r := governed(t, 0.25)
	r.govern(0.6, 0.25)
	r.config.Limits.Ceiling = 0.2
	r.govern(math.NaN(), 0.2)
}

func TestALimitThatOvertakesItsFlagCounts(t *testing.T) {
	r := driving(t, *governed(t, 0.8).config)
	r.Govern(r.now, 0.1)
	r.wantSent(fast.scaled(0.1))(r.Fallback(r.now+ms, true))
}

func TestARestoredLimitHoldsUntilTheGovernorSpeaks(t *testing.T) {
	r := newRig(t, *governed(t, 0.8).config)
	r.Hold(0.2)
	for range 10 {
		r.step(100*ms, true)
	}
	r.govern(math.NaN(), 0.2)
	r.govern(0.6, 0.6)
}

func TestLoweringTheCautiousSpeedBindsTheGovernor(t *testing.T) {
	r := governed(t, 0.8)
	for _, c := range []struct{ set, want float64 }{{0.3, 0.7}, {0.6, 0.7}, {0.5, 0.5}, {0.1, 0.1}, {0.9, 0.1}} {
		r.config.Limits.LinearSpeed = c.set
		r.govern(0.7, c.want)
	}
	r.config.Limits.LinearSpeed = 0.3
	for range 6 {
		r.step(250*ms, false)
	}
	r.govern(0.7, 0.7)
}

func TestALimitActsWithoutWaitingForACommandButSpeedsNothingUp(t *testing.T) {
	r := driving(t, *governed(t, 0.8).config)
	r.wantSent(fast.scaled(0.3))(r.Fallback(r.now, true))
	r.wantNothing(r.Tick(r.now + ms))
	r.wantNothing(r.Govern(r.now+ms, 0.6))
	r.wantSent(fast.scaled(0.2))(r.Govern(r.now+ms, 0.2))
	r.config.Limits.LinearSpeed = 0.1
	r.wantSent(fast.scaled(0.1))(r.Tick(r.now + 2*ms))

	r = driving(t, limitConfig()) // nor at a missed heartbeat
	r.Policy(r.now+300*ms, fast)
	r.wantSent(fast.scaled(0.3))(r.Tick(r.now + 500*ms))

	r = driving(t, limitConfig()) // a robot within the limits is left alone
	r.Policy(r.now, slow)
	r.wantNothing(r.Fallback(r.now+ms, true))
}

func TestTheCautiousSourceIsLimitedAndNoFasterThanThePolicyAsks(t *testing.T) {
	for name, test := range map[string]struct {
		policy, cautious, want Twist
		free                   bool
	}{
		"too fast":          {policy: fast, cautious: Twist{0, 3}, want: Twist{0, 0.3}},
		"too sharp":         {policy: fast, cautious: Twist{0.2, 0, 0, 0, 0, 4}, want: Twist{0.05, 0, 0, 0, 0, 1}},
		"a slower policy":   {policy: Twist{0.03, -0.04, 0, 0, 0, 1}, cautious: slow, want: slow.scaled(0.25)},
		"without zero_veto": {policy: Twist{0.05}, cautious: slow, want: slow, free: true},
	} {
		t.Run(name, func(t *testing.T) {
			config := limitConfig()
			config.CautiousSource, config.ZeroVeto = true, !test.free
			r := driving(t, config)
			r.Fallback(r.now, true)
			r.Policy(r.now, test.policy)
			r.wantSent(test.want)(r.Cautious(r.now+350*ms, test.cautious))
		})
	}
}

func TestAZeroInLimitModeIsNoVeto(t *testing.T) {
	r := governed(t, 0)
	r.wantZero(r.Policy(r.now, Twist{}))
	r.wantDecision(Cautious, Flagged)
}
