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
	lowered, raised := Limits{0.1, 0.2, 0.3, 0.4, 0, 0.5}, Limits{0.9, 2, 2000, 20, time.Nanosecond, 0.95}
	for _, limits := range []Limits{lowered, raised} {
		r.config.Limits = limits
		r.wantTwist(r.step(100*ms, true), fast.scaled(0.1))
		if speed, fallback := r.SpeedLimit(r.now); r.limits != lowered || speed != 0.1 || !fallback {
			t.Fatalf("the limits are %v, the speed %v, and fallback is %v", r.limits, speed, fallback)
		}
	}
	for range 8 {
		r.step(250*ms, false)
	}
	if _, fallback := r.SpeedLimit(r.now); fallback {
		t.Error("the fallback goes on")
	}
	r.step(0, true)
	r.wantTwist(r.step(ms, true), fast.scaled(0.9))
}

func TestAZeroInLimitModeIsNoVeto(t *testing.T) {
	r := governed(t, 0)
	r.wantZero(r.Policy(r.now, Twist{}))
	r.wantDecision(Cautious, Flagged)
}
