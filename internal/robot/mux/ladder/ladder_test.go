package ladder

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const ms = time.Millisecond

var (
	fast = Twist{1, 0, 0, 0, 0, 0.5}
	slow = Twist{0.2, 0, 0, 0, 0, 0.1}
)

// testConfig has a cautious source, whose commands meet no limit.
func testConfig() Config {
	config := DefaultConfig()
	config.CommandTimeout, config.ZeroTime = 400*ms, 300*ms
	config.CautiousSource = true
	config.Limits = Limits{LinearSpeed: 10, AngularSpeed: 10, LinearAcceleration: 1e12, AngularAcceleration: 1e12}
	return config
}

// rig drives a ladder on a clock that starts well after zero.
type rig struct {
	*Ladder
	t   *testing.T
	now time.Duration
}

func newRig(t *testing.T, config Config) *rig { return &rig{New(&config), t, time.Hour} }

// driving returns a rig on the Policy rung, past the ramp of its start, with every
// input just heard.
func driving(t *testing.T, config Config) *rig {
	r := newRig(t, config)
	r.Fallback(r.now, false)
	for range 5 {
		r.step(250*ms, false)
	}
	r.wantDecision(Policy, Trusted)
	return r
}

// step lets time pass, sends the flag and both commands, and returns the last output.
func (r *rig) step(d time.Duration, raised bool) Twist {
	r.now += d
	r.Fallback(r.now, raised)
	return r.commands()
}

func (r *rig) commands() Twist {
	out, _ := r.Policy(r.now, fast)
	if cautious, ok := r.Cautious(r.now, slow); ok {
		out = cautious
	}
	return out
}

func (r *rig) wantDecision(mode Mode, reason Reason) {
	r.t.Helper()
	if got, want := r.Decision(), (Decision{mode, reason}); got != want {
		r.t.Fatalf("decision is %v, want %v", got, want)
	}
}

func (r *rig) wantTwist(got, want Twist) {
	r.t.Helper()
	if !cmp.Equal(got, want, cmpopts.EquateApprox(0, 1e-12)) {
		r.t.Fatalf("output is %v, want %v", got, want)
	}
}

func (r *rig) wantZero(out Twist, sent bool) {
	r.t.Helper()
	if !sent || out != (Twist{}) {
		r.t.Fatalf("output is %v (sent: %v), want zero to be sent", out, sent)
	}
}

// wantSent returns a check that a twist is sent.
func (r *rig) wantSent(want Twist) func(Twist, bool) {
	return func(out Twist, sent bool) {
		r.t.Helper()
		if !sent {
			r.t.Fatalf("nothing was sent, want %v", want)
		}
		r.wantTwist(out, want)
	}
}

func (r *rig) wantNothing(out Twist, sent bool) {
	r.t.Helper()
	if sent {
		r.t.Fatalf("%v was sent, want nothing", out)
	}
}

func TestOnlyTheChosenSourceIsForwarded(t *testing.T) {
	r := driving(t, testConfig())
	if out, sent := r.Policy(r.now, fast); !sent || out != fast {
		t.Errorf("the policy's command came out as %v (sent: %v)", out, sent)
	}
	r.wantNothing(r.Cautious(r.now, slow))
	r.wantNothing(r.Tick(r.now))

	r.wantSent(slow)(r.Fallback(r.now, true))
	r.wantDecision(Cautious, Flagged)
	r.wantNothing(r.Fallback(r.now, true))
	r.wantNothing(r.Policy(r.now, fast))
	if out, sent := r.Cautious(r.now, slow); !sent || out != slow {
		t.Errorf("the cautious command came out as %v (sent: %v)", out, sent)
	}
}

func TestNeverStartsAParkedRobot(t *testing.T) {
	for _, raised := range []bool{false, true} {
		r := newRig(t, testConfig())
		for range 5 {
			r.now += 100 * ms
			r.wantNothing(r.Fallback(r.now, raised))
			r.wantNothing(r.Cautious(r.now, slow))
			r.wantNothing(r.Tick(r.now))
			r.wantDecision(Stop, PolicySilent)
		}
	}
}

func TestSilenceSendsZeroAtOnceAndForABoundedTime(t *testing.T) {
	r := driving(t, testConfig())
	silent := r.now + 400*ms
	r.wantNothing(r.Tick(silent - 1))
	r.wantZero(r.Tick(silent))
	r.wantDecision(Stop, PolicySilent)
	r.wantZero(r.Tick(silent + 300*ms - 1))
	r.wantNothing(r.Tick(silent + 300*ms))
}

func TestOneZeroGoesOutEvenWithoutRepeats(t *testing.T) {
	config := testConfig()
	config.ZeroTime = 0
	r := driving(t, config)
	r.wantZero(r.Tick(r.now + time.Second))
	r.wantNothing(r.Tick(r.now + time.Second))
}

func TestZerosEndWhenDrivingResumes(t *testing.T) {
	r := driving(t, testConfig())
	r.wantZero(r.Policy(r.now, Twist{math.NaN()}))
	r.wantTwist(r.step(ms, false), fast)
	r.wantNothing(r.Tick(r.now))
}

func TestFallbackWithoutACautiousSourceStops(t *testing.T) {
	r := driving(t, testConfig())
	r.now += 399 * ms
	r.Policy(r.now, fast)
	r.wantZero(r.Fallback(r.now+ms, true))
	r.wantDecision(Stop, CautiousSilent)
	r.wantNothing(r.Policy(r.now+ms, fast))
}

func TestUnusableCommandsStopTheRobotAtOnce(t *testing.T) {
	for axis := range len(Twist{}) {
		for _, value := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e200} {
			var bad Twist
			bad[axis] = value
			r := driving(t, testConfig())
			r.wantNothing(r.Cautious(r.now, bad))
			r.wantZero(r.Policy(r.now, bad))
			r.wantDecision(Stop, PolicySilent)

			r.step(ms, true)
			r.wantZero(r.Cautious(r.now, bad))
			r.wantDecision(Stop, CautiousSilent)
		}
	}
}

func TestThePolicysZeroPassesDuringAStop(t *testing.T) {
	r := driving(t, testConfig())
	r.Stop(r.now, true)
	r.wantNothing(r.Policy(r.now+time.Minute, fast))
	r.wantZero(r.Policy(r.now+time.Minute, Twist{}))
}

func TestStopHoldsUntilItIsWithdrawn(t *testing.T) {
	r := driving(t, testConfig())
	r.wantZero(r.Stop(r.now, true))
	for range 100 {
		r.wantTwist(r.step(100*ms, false), Twist{})
		r.wantDecision(Stop, StopRequested)
	}
	r.wantNothing(r.Stop(r.now, false))
	r.wantDecision(Policy, Trusted)
	r.wantTwist(r.step(100*ms, false), fast.scaled(0.1))
}

func TestASecondPublisherCannotWithdrawAFreshStop(t *testing.T) {
	r := driving(t, testConfig())
	r.Stop(r.now, true)
	r.Stop(r.now, false)
	r.step(250*ms, false)
	r.step(250*ms-1, false)
	r.wantDecision(Stop, StopRequested)
	r.step(1, false)
	r.wantDecision(Policy, Trusted)
}

func TestNothingDrivesUntilTheMonitorCouldHaveToldOfAStop(t *testing.T) {
	r := newRig(t, limitConfig())
	for range 10 { // no monitor, and then one that is heard only now and again
		r.now += 100 * ms
		r.wantTwist(r.commands(), Twist{})
		r.wantDecision(Stop, Unheard)
	}
	for _, wait := range []time.Duration{0, 500 * ms, 500 * ms, 250 * ms, 250*ms - 1} {
		r.wantTwist(r.step(wait, true), Twist{})
		r.wantDecision(Stop, Unheard)
	}
	r.step(1, true)
	r.wantDecision(Cautious, Flagged)
	r.now += time.Minute
	r.commands()
	r.wantDecision(Cautious, NoHeartbeat)

	r = newRig(t, limitConfig()) // an all-clear says as much, and sooner
	r.step(0, false)
	r.step(Spacing, false)
	r.step(ms, true)
	r.wantDecision(Cautious, Flagged)
}

func TestStartStoppedWaitsForTheFirstAllClear(t *testing.T) {
	config := testConfig()
	config.StartStopped = true
	r := newRig(t, config)
	r.wantTwist(r.commands(), Twist{})
	for range 10 {
		r.wantTwist(r.step(100*ms, true), Twist{})
	}
	r.wantDecision(Stop, AwaitingClear)
	for range 5 {
		r.step(100*ms, false)
	}
	r.wantDecision(Policy, Trusted)
	r.wantTwist(r.step(100*ms, true), slow)
}

func TestSpeedRampsUpFromTheCautiousCommand(t *testing.T) {
	r := driving(t, testConfig())
	r.step(100*ms, true)
	r.step(200*ms, false)
	r.step(200*ms, false)
	r.now += 100*ms - 1
	r.wantTwist(r.commands(), slow)
	for _, want := range []float64{0.4, 0.6, 0.8, 1, 1} {
		r.wantTwist(r.step(250*ms, false), fast.scaled(want))
	}
}

func TestAStartIsRampedHoweverLateThePolicyIsHeard(t *testing.T) {
	r := newRig(t, testConfig())
	for range 50 {
		r.now += 100 * ms
		r.Fallback(r.now, false)
	}
	for _, want := range []float64{0, 0.25, 0.5, 0.75, 1, 1} {
		r.wantTwist(r.step(250*ms, false), fast.scaled(want))
	}
}

func TestAPauseOfThePolicyIsNotRampedButAMissedHeartbeatIs(t *testing.T) {
	r := driving(t, testConfig())
	r.wantZero(r.Fallback(r.now+400*ms, false))
	r.wantTwist(r.step(500*ms, false), fast)

	r.Tick(r.now + time.Second)
	r.now += time.Second
	r.Fallback(r.now, false)
	r.wantTwist(r.step(100*ms, false), fast.scaled(0.1))
}

func TestThePolicysZeroVetoesTheCautiousSource(t *testing.T) {
	r := driving(t, testConfig())
	r.wantTwist(r.step(ms, true), slow)
	for range 2 {
		r.now += 100 * ms
		r.Fallback(r.now, true)
		r.wantZero(r.Policy(r.now, Twist{math.Copysign(0, -1)}))
		r.wantNothing(r.Cautious(r.now, slow))
		r.wantDecision(Cautious, Vetoed)
	}
	r.wantTwist(r.step(ms, true), slow)

	r.config.ZeroVeto = false
	r.wantNothing(r.Policy(r.now, Twist{}))
	out, _ := r.Cautious(r.now, slow)
	r.wantTwist(out, slow)
}

func limitConfig() Config {
	config := testConfig()
	config.CautiousSource, config.Limits = false,
		Limits{LinearSpeed: 0.3, AngularSpeed: 1, LinearAcceleration: 1, AngularAcceleration: 10}
	return config
}

func TestLimitModeSlowsThePolicyAtOnceAndIgnoresTheCautiousTopic(t *testing.T) {
	r := driving(t, limitConfig())
	r.wantTwist(r.step(10*ms, true), fast.scaled(0.3))
	r.wantDecision(Cautious, Flagged)
	r.wantNothing(r.Cautious(r.now, slow))
}

func TestLimitModeAcceleratesFromRestHoweverLongTheRobotStood(t *testing.T) {
	r := driving(t, limitConfig())
	r.now += time.Hour
	r.Tick(r.now)
	for _, want := range []float64{0.1, 0.2, 0.3, 0.3} {
		r.now += 100 * ms
		out, _ := r.Policy(r.now, fast)
		r.wantTwist(out, fast.scaled(want))
		r.wantDecision(Cautious, NoHeartbeat)
	}
}

func TestSlowDownTimeSpreadsTheDrop(t *testing.T) {
	config := limitConfig()
	config.Limits.SlowDownTime = time.Second
	slowing := func() *rig {
		r := driving(t, config)
		r.wantTwist(r.step(0, true), fast)
		r.wantTwist(r.step(250*ms, true), fast.scaled(0.75))
		return r
	}
	r := slowing()
	for _, want := range []float64{0.5, 0.3, 0.3} {
		r.wantTwist(r.step(250*ms, true), fast.scaled(want))
	}

	r = slowing() // a policy that asks for more gets no more
	out, _ := r.Policy(r.now+250*ms, fast.scaled(2))
	r.wantTwist(out, fast.scaled(0.5))

	r = slowing() // it goes on between commands
	r.wantSent(fast.scaled(0.5))(r.Tick(r.now + 250*ms))

	r = driving(t, config) // the time runs from the flag, not from a command
	r.now += 100 * ms
	r.Fallback(r.now, true)
	r.wantTwist(r.step(250*ms, true), fast.scaled(0.75))

	r = slowing() // speed that was given up is not regained
	r.Policy(r.now, Twist{})
	r.wantTwist(r.step(10*ms, true), fast.scaled(0.01))
}

func TestForwardingDoesNotAllocate(t *testing.T) {
	for _, config := range []Config{testConfig(), limitConfig()} {
		for _, raised := range []bool{false, true} {
			r := driving(t, config)
			if n := testing.AllocsPerRun(100, func() { r.step(ms, raised) }); n != 0 {
				t.Errorf("%v allocations a command", n)
			}
		}
	}
}

// docs/safety.md promises these times.
func TestByDefaultNoFlagOrCommandStandsForOverHalfASecond(t *testing.T) {
	if c := DefaultConfig(); c.HeartbeatTimeout != 500*ms || c.CommandTimeout != 500*ms {
		t.Errorf("the defaults are %+v", c)
	}
}
