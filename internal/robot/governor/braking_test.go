package governor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/ood"
)

const cautious = 0.2

var (
	alarm    = ood.Status{State: ood.StateAlarm, Fallback: true}
	abnormal = ood.Status{State: ood.StateNormal, Score: 5, Threshold: 4}
)

// rig is a robot behind a governor and a mux.
type rig struct {
	*estimator
	robot       *response.Simulator
	rate, noise float64
	random      *rand.Rand
	status      ood.Status
	last        motion
	limit       Limit
}

// newRig returns a robot that has cruised at 1.2 m/s up to an alarm.
func newRig(r response.Response, rate, noise float64, seed uint64) *rig {
	g := newEstimator(DefaultConfig())
	rig := &rig{estimator: g, robot: r.Simulator(rate), rate: rate, noise: noise, random: rand.New(rand.NewPCG(seed, 1))}
	rig.robot.Start(1.2*r.Gain, 1.2)
	rig.status.State = ood.StateNormal
	rig.drive(1.2, 3)
	rig.status = alarm
	return rig
}

func (r *rig) drive(wanted, seconds float64) Limit {
	for range int(math.Round(seconds * r.rate)) {
		allowed := math.Inf(1)
		if r.limit.Reason == Governing {
			allowed = r.limit.Speed
		} else if r.status.Fallback {
			allowed = cautious
		}
		command := max(-allowed, min(wanted, allowed))
		r.last = motion{Time: r.last.Time + 1/r.rate, Command: command,
			Speed: r.robot.Step(command) + r.noise*r.random.NormFloat64()}
		r.limit = r.step(r.last, &r.status)
	}
	return r.limit
}

func (r *rig) stopAndGo(wanted float64) Limit {
	r.drive(wanted, 3)
	r.drive(0, 2)
	return r.drive(wanted, 3)
}

func stoppingDistance(r response.Response, command float64) (distance float64) {
	const rate = 500
	robot := r.Simulator(rate)
	robot.Start(r.Gain*command, command)
	for speed := 1.0; speed > 1e-4; distance += speed / rate {
		speed = robot.Step(0)
	}
	return distance
}

func loaded() response.Response {
	return response.Response{Gain: 1, Delay: 0.1, TimeConstant: 0.05, Slew: 0.6, Brake: 0.8}
}

// governed returns a rig that has a limit above the cautious one.
func governed(t testing.TB) *rig {
	r := newRig(loaded(), 50, 0.01, 1)
	if limit := r.stopAndGo(1.2); !(limit.Speed > 3*cautious) {
		t.Fatalf("after a stop: %+v", limit)
	}
	return r
}

// docs/governor.md gives these figures.
func TestRandomRobotsStopWithinTheDistanceAndUseMostOfIt(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	spread := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
	const robots = 200
	var distances []float64
	for i := range robots {
		robot := response.Response{Gain: spread(0.8, 1.2), Delay: spread(0.02, 0.6), TimeConstant: spread(0.02, 0.5),
			Slew: spread(0.3, 3), Brake: spread(0.2, 4)}
		r := newRig(robot, []float64{10, 20, 50, 100}[i%4], spread(0.003, 0.03), uint64(i))
		if limit := r.stopAndGo(1.2); limit.Reason == Governing {
			distances = append(distances, stoppingDistance(robot, limit.Speed))
		}
	}
	slices.Sort(distances)
	within, _ := slices.BinarySearch(distances, DefaultConfig().Distance)
	t.Logf("%d governed, %d within, median %.2f m, longest %.2f m", len(distances), within, distances[len(distances)/2], slices.Max(distances))
	if len(distances) < robots*95/100 || len(distances)-within > robots/100 || distances[len(distances)/2] < 0.38 {
		t.Fail()
	}
}

// A limit is safe or absent, however slow the robot. docs/governor.md gives these figures.
func TestASluggishRobotNeverOverruns(t *testing.T) {
	const robots = 40
	for _, c := range []struct {
		delay, lag    [2]float64
		leastGoverned int
	}{
		{delay: [2]float64{0.02, 0.3}, lag: [2]float64{0.8, 1.5}, leastGoverned: robots * 9 / 10},
		{delay: [2]float64{0.02, 0.3}, lag: [2]float64{1.5, 5}},
		{delay: [2]float64{1.05, 2}, lag: [2]float64{0.02, 0.3}},
	} {
		random := rand.New(rand.NewPCG(11, 7))
		spread := func(low, high float64) float64 { return low * math.Pow(high/low, random.Float64()) }
		governed, longest := 0, 0.0
		for i := range robots {
			robot := response.Response{Gain: spread(0.8, 1.2), Slew: spread(0.3, 3), Brake: spread(1, 4)}
			robot.Delay, robot.TimeConstant = spread(c.delay[0], c.delay[1]), spread(c.lag[0], c.lag[1])
			if limit := newRig(robot, 20, spread(0.003, 0.03), uint64(i)).stopAndGo(1.2); limit.Reason == Governing {
				governed++
				longest = max(longest, stoppingDistance(robot, limit.Speed))
			}
		}
		t.Logf("%+v: %d governed, longest %.2f m", c, governed, longest)
		if governed < c.leastGoverned || longest > DefaultConfig().Distance {
			t.Fail()
		}
	}
}

func TestASpeedThatDoesNotAnswerTheCommandsGivesNoLimit(t *testing.T) {
	for name, c := range map[string]struct{ command, noise float64 }{
		"frozen, and told to stop":     {0, 0},
		"frozen, and told to speed up": {0.7, 0},
		"stuck with its noise":         {0, 0.01},
	} {
		r := governed(t)
		r.drive(0.5, 3)
		for k := range 500 {
			reading := motion{Time: r.last.Time + float64(k+1)/r.rate, Command: c.command}
			reading.Speed = r.last.Speed + c.noise*r.random.NormFloat64()
			if limit := r.step(reading, &alarm); limit.Reason == Governing && reading.Time > r.last.Time+1.2 {
				t.Errorf("%s: %+v after %.2f s", name, limit, reading.Time-r.last.Time)
				break
			}
		}
	}
}

func TestStoppingSpeedAgreesWithTheResponse(t *testing.T) {
	for _, r := range []response.Response{loaded(), {Gain: 1, Delay: 0.3, TimeConstant: 0.7, Brake: 5},
		{Gain: 1, TimeConstant: 0.35, Brake: 1}} {
		speed := stoppingSpeed(0.5, r.Delay, r.TimeConstant, r.Brake)
		if got := stoppingDistance(r, speed); math.Abs(got-0.5) > 0.005 {
			t.Errorf("%+v stops from %.3f m/s in %.3f m", r, speed, got)
		}
	}
}

func TestTheEstimateIsTheRobotsResponse(t *testing.T) {
	got, want := governed(t).estimate(), loaded()
	if math.Abs(got.Gain-1) > 0.03 || math.Abs(got.Brake/want.Brake-1) > 0.15 || math.Abs(got.Delay-want.Delay) > 0.1 {
		t.Errorf("estimated %+v for %+v", got, want)
	}
}

func TestARobotThatHardlyBrakesIsHeldBelowTheCautiousSpeed(t *testing.T) {
	robot := response.Response{Gain: 1, Delay: 0.5, TimeConstant: 0.1, Brake: 0.12}
	r := newRig(robot, 50, 0.01, 1)
	r.posterior = newPosterior(Config{Distance: 0.2, Probability: 0.99})
	if limit := r.drive(1.2, 12); !(limit.Speed < cautious) || stoppingDistance(robot, limit.Speed) > 0.2 {
		t.Errorf("%+v", limit)
	}
}

func TestAHigherProbabilityOrAShorterDistanceLowersTheLimit(t *testing.T) {
	limit := func(c Config) float64 {
		r := newRig(loaded(), 50, 0.05, 1)
		r.posterior = newPosterior(c)
		return r.stopAndGo(1.2).Speed
	}
	if even, sure, short := limit(Config{0.5, 0.5}), limit(Config{0.5, 0.9999}), limit(Config{0.2, 0.5}); !(sure < even && short < even) {
		t.Errorf("%g at even odds, %g when sure, %g for a shorter distance", even, sure, short)
	}
}

func TestReversingTeachesAsMuch(t *testing.T) {
	r := newRig(loaded(), 50, 0.01, 1)
	r.status = ood.Status{State: ood.StateNormal}
	r.drive(-1.2, 6)
	r.status = alarm
	if got, want := r.stopAndGo(-1.2).Speed, governed(t).limit.Speed; !(math.Abs(got-want) < 0.05) {
		t.Errorf("%g in reverse, %g forwards", got, want)
	}
}

func TestNormalBrakingCountsForNothing(t *testing.T) {
	r := newRig(loaded(), 50, 0.01, 1)
	r.status = ood.Status{State: ood.StateNormal}
	if limit := r.drive(0, 4); limit.Reason != Idle || !math.IsNaN(limit.Speed) {
		t.Errorf("with no alarm: %+v", limit)
	}
	r.status = alarm
	if limit := r.drive(1.2, 10); limit.Reason != Untested || !math.IsNaN(limit.Speed) {
		t.Errorf("having only gained speed: %+v", limit)
	}
	if limit := r.drive(0, 2); !(limit.Speed > cautious && limit.Speed < 3.5*cautious) {
		t.Errorf("after one slow stop: %+v", limit)
	}
}

func TestASpeedLoopsUndershootIsNoMisfitButRollingBackIs(t *testing.T) {
	for dip, want := range map[float64]Reason{0.1: Governing, 0.3: Unsure} {
		g := newEstimator(DefaultConfig())
		limit := g.step(motion{Command: cautious, Speed: cautious}, &alarm)
		for time := 0.02; time < 1; time += 0.02 {
			limit = g.step(motion{Time: time, Speed: max(cautious-time, -dip)}, &alarm)
		}
		if limit.Reason != want {
			t.Errorf("a dip of %g m/s: %+v", dip, limit)
		}
	}
}

func TestAStaleEstimateIsWithdrawnAndTheDropRenewsIt(t *testing.T) {
	r := governed(t)
	since := r.last.Time
	for r.limit.Reason == Governing && r.last.Time < 100 {
		r.drive(1.2, 0.02)
	}
	if age := r.last.Time - since; r.limit.Reason != Untested || age > MaxAge || age < MaxAge-5 {
		t.Errorf("%+v after %.1f s", r.limit, age)
	}
	if limit := r.drive(1.2, 3); !(limit.Speed > 2*cautious) {
		t.Errorf("after the drop: %+v", limit)
	}
}

func TestASecondChangeIsLearntInOneStop(t *testing.T) {
	r := governed(t)
	for range 3 {
		r.stopAndGo(1.2)
	}
	worse := loaded()
	worse.Brake = 0.3
	r.robot = worse.Simulator(r.rate)
	r.robot.Start(r.last.Command, r.last.Command)
	if limit := r.drive(0, 4); limit.Reason != Governing || stoppingDistance(worse, limit.Speed) > 0.5 {
		t.Errorf("%+v", limit)
	}
}

func TestAnythingButAHealthyAlarmOrCautionEndsTheEstimate(t *testing.T) {
	statuses := []ood.Status{{State: ood.StateAlarm, Fault: ood.FaultStale}, {State: ood.StateAlarm, Fault: ood.FaultFrame}}
	for state := range ood.StateSevere + 1 {
		if state != ood.StateAlarm && state != ood.StateCaution {
			statuses = append(statuses, ood.Status{State: state})
		}
	}
	for _, status := range statuses {
		r := governed(t)
		if limit := r.check(&status); limit.Reason == Governing || !math.IsNaN(limit.Speed) {
			t.Errorf("%v, %v: %+v", status.State, status.Fault, limit)
		}
		if limit := r.drive(1.2, 0.1); limit.Reason != Untested {
			t.Errorf("back from %v, %v: %+v", status.State, status.Fault, limit)
		}
	}
}

func TestABadReadingGivesNoLimit(t *testing.T) {
	for name, spoil := range map[string]func(*motion){
		"NaN speed":        func(r *motion) { r.Speed = math.NaN() },
		"huge speed":       func(r *motion) { r.Speed = 1e200 },
		"infinite command": func(r *motion) { r.Command = math.Inf(-1) },
		"NaN time":         func(r *motion) { r.Time = math.NaN() },
		"a gap":            func(r *motion) { r.Time += 0.6 },
		"a far future":     func(r *motion) { r.Time = 1e18 },
		"a jump back":      func(r *motion) { r.Time-- },
		"an e-stop":        func(r *motion) { r.Suspended = true },
	} {
		r := governed(t)
		reading := r.last
		reading.Time += 0.02
		spoil(&reading)
		if limit := r.step(reading, &alarm); limit.Reason == Governing || !math.IsNaN(limit.Speed) {
			t.Errorf("%s: %+v", name, limit)
		}
	}
}

func TestAnEmergencyStopIsNotTakenForGoodBrakes(t *testing.T) {
	r := governed(t)
	before := r.limit.Speed
	for range 100 {
		r.last = motion{Time: r.last.Time + 0.02, Suspended: true}
		r.step(r.last, &alarm)
	}
	r.robot.Start(0, 0)
	if after := r.drive(0, 1).Speed; after != before {
		t.Errorf("the limit went from %g to %g", before, after)
	}
}

func TestABrokenSensorNeverRaisesTheLimit(t *testing.T) {
	for name, read := range map[string]func(speed float64, random *rand.Rand) float64{
		"dead":      func(float64, *rand.Rand) float64 { return 0 },
		"frozen":    func(float64, *rand.Rand) float64 { return 1.2 },
		"backwards": func(speed float64, _ *rand.Rand) float64 { return -speed },
		"in mm/s":   func(speed float64, _ *rand.Rand) float64 { return 1000 * speed },
		"noise":     func(_ float64, random *rand.Rand) float64 { return random.NormFloat64() },
	} {
		r := newRig(loaded(), 50, 0, 1)
		r.restart()
		for k := range 1000 {
			command, status := 1.2, ood.Status{State: ood.StateNormal}
			if k >= 150 {
				command, status = cautious*float64(k/150%2), alarm
			}
			if limit := r.step(motion{Time: float64(k) / 50, Command: command, Speed: read(r.robot.Step(command), r.random)},
				&status); limit.Speed > cautious {
				t.Errorf("%s: %+v at reading %d", name, limit, k)
				break
			}
		}
	}
}

func TestRefusesAnImpossibleConfig(t *testing.T) {
	for _, c := range []Config{{0, 0.9}, {math.NaN(), 0.9}, {math.Inf(1), 0.9}, {1, 1}, {1, 0.4}, {1, math.NaN()}} {
		if _, err := New(c, ood.Info{}, [2]string{}); err == nil {
			t.Errorf("%+v is accepted", c)
		}
	}
}

func TestAStopDoesNotAllocate(t *testing.T) {
	r := governed(t)
	if n := testing.AllocsPerRun(1, func() { r.stopAndGo(1.2) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}

func BenchmarkStopAndGo(b *testing.B) {
	r := governed(b)
	for b.Loop() {
		r.stopAndGo(1.2)
	}
}

// The brakes fail at any moment of a stop. The score rises soon after, and the alarm comes later.
func TestAStopCountsFromItsFirstAbnormalReading(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	const stops = 200
	var governed, beyond int
	for i := range stops {
		healthy := response.Response{Gain: 1, Delay: 0.04, TimeConstant: 0.05, Slew: 1.5, Brake: 0.8 + 2*random.Float64()}
		r := newRig(healthy, 50, 0.003+0.02*random.Float64(), uint64(i))
		r.status = ood.Status{State: ood.StateNormal}
		r.drive(0, 0.06+random.Float64()*1.2/healthy.Brake)
		worse, speed := healthy, r.robot.Step(0)
		worse.Brake *= 0.1 + 0.6*random.Float64()
		r.robot = worse.Simulator(r.rate)
		r.robot.Start(speed, 0)
		r.drive(0, 0.2*random.Float64())
		r.status = abnormal
		if limit := r.drive(0, 0.02+random.Float64()); limit.Reason != Idle {
			t.Fatalf("with no alarm: %+v", limit)
		}
		r.status = alarm
		r.drive(0, 5)
		if limit := r.drive(1.2, 1); limit.Reason == Governing {
			if governed++; stoppingDistance(worse, limit.Speed) > DefaultConfig().Distance {
				beyond++
			}
		}
	}
	if t.Logf("%d governed, %d beyond the distance", governed, beyond); governed < stops/3 || beyond > governed/100 {
		t.Fail()
	}
}

func TestOneNormalReadingDiscardsTheAbnormalOnesBeforeIt(t *testing.T) {
	for seconds, want := range map[float64]Reason{0: Governing, 0.02: Untested} {
		r := newRig(loaded(), 50, 0.01, 1)
		r.status = abnormal
		r.drive(0, 3)
		r.status = ood.Status{State: ood.StateNormal}
		r.drive(0, seconds)
		r.status = alarm
		if limit := r.drive(1.2, 0.1); limit.Reason != want {
			t.Errorf("after %g s of normal: %+v", seconds, limit)
		}
	}
}
