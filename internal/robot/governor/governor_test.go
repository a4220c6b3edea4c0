package governor

import (
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/ood"
)

// The rover's signals, and their rate.
const (
	wheels = iota
	turn
	gyro
	current
	ground

	roverRate = 25
)

// rover is a robot whose policy picks a new speed and turn every 3 s.
type rover struct {
	// body is the motion over the ground. The wheels show the same, unless they lock.
	body, turning, locked *response.Simulator
	// spoil, if set, changes the readings.
	spoil  func(values []float64)
	random *rand.Rand

	steps            int
	wantedV, wantedW float64
	monitor          *ood.Monitor
	governor         *Governor
	status           ood.Status
	limit            Limit
	swapped, flagged bool
	// teleop drives at full speed until the monitor has an event.
	teleop bool
}

func braking(brake float64) response.Response {
	return response.Response{Gain: 1, Delay: 0.04, TimeConstant: 0.1, Slew: 2, Brake: brake}
}

func newRover(seed uint64) *rover {
	random := rand.New(rand.NewPCG(seed, 2))
	return &rover{body: braking(2).Simulator(roverRate), turning: braking(2).Simulator(roverRate), random: random}
}

// sample drives for one reading, with the policy's command scaled down to the allowed speed.
func (r *rover) sample(allowed float64) ood.Sample {
	if r.steps%(3*roverRate) == 0 {
		r.wantedV, r.wantedW = [...]float64{0, 0.5, 1, 1}[r.random.IntN(4)], 1.6*r.random.Float64()-0.8
	}
	r.steps++
	scale := allowed / max(allowed, r.wantedV)
	command := []float64{wheels: scale * r.wantedV, turn: scale * r.wantedW, ground: 0}
	v, w := r.body.Step(command[wheels]), r.turning.Step(command[turn])
	values := []float64{wheels: v, turn: w, gyro: w, current: 1.5*v + 0.4*w, ground: v}
	if r.locked != nil {
		values[wheels] = r.locked.Step(command[wheels])
	}
	if r.spoil != nil {
		r.spoil(values)
	}
	for i := range values {
		values[i] += 0.01 * r.random.NormFloat64()
	}
	return ood.Sample{Time: float64(r.steps) / roverRate, Values: values, Command: command}
}

var roverModel = sync.OnceValues(func() (ood.Model, error) {
	r, run := newRover(0), []ood.Sample(nil)
	for range 200 * roverRate {
		run = append(run, r.sample(1))
	}
	log := ood.NewLog(append(ood.Velocities("vx", "wz"),
		ood.Signal{Name: "gyro", Unit: "rad/s",
			Kind: ood.KindRate}, ood.Signal{Name: "current"}, ood.Signal{Name: "ground"}), run)
	model, _, err := ood.FitDynamics(log, ood.DefaultDynamicsOptions())
	return model, err
})

// watch starts a monitor and a governor.
func (r *rover) watch(t *testing.T) {
	t.Helper()
	model, err := roverModel()
	if err != nil {
		t.Fatal(err)
	}
	if r.monitor, err = ood.NewMonitor(model, ood.DefaultOptions()); err != nil {
		t.Fatal(err)
	}
	if r.governor, err = New(DefaultConfig(), model.Info(), [2]string{"ground", "vx"}); err != nil {
		t.Fatal(err)
	}
}

// drive returns the highest limit in so many seconds, or zero if there was none.
func (r *rover) drive(seconds int) (highest float64) {
	for range seconds * roverRate {
		allowed := 1.0
		if r.limit.Reason == Governing {
			allowed, highest = r.limit.Speed, max(highest, r.limit.Speed)
		} else if r.status.Fallback && (!r.teleop || r.status.Event.Kind != 0) {
			allowed = cautious
		}
		s := r.sample(allowed)
		r.status = r.monitor.Step(s)
		r.flagged = r.flagged || r.status.Event.Kind != 0
		speeds := [2]float64{s.Values[ground], s.Values[wheels]}
		if r.swapped {
			speeds = [2]float64{speeds[1], speeds[0]}
		}
		r.limit = r.governor.Step(Reading{Time: s.Time, Command: s.Command[wheels], Speeds: speeds}, &r.status)
	}
	return highest
}

// healthyRover has been watched for a while, and stands still.
func healthyRover(t *testing.T, seed uint64) *rover {
	r := newRover(seed)
	r.watch(t)
	for r.drive(12); r.wantedV != 0; {
		r.drive(3)
	}
	if r.status.Fallback {
		t.Fatalf("the healthy rover falls back: %s", r.status.Cause)
	}
	return r
}

const weakBrake = 0.5

func (r *rover) weakenBrakes() {
	r.body = braking(weakBrake).Simulator(roverRate)
	r.body.Start(0, 0)
}

var otherFaults = map[string]func(values []float64){
	"cannot turn":          func(values []float64) { values[turn], values[gyro] = 0, 0 },
	"dead gyro":            func(values []float64) { values[gyro] = 0 },
	"thrice the current":   func(values []float64) { values[current] *= 3 },
	"a tenth more current": func(values []float64) { values[current] *= 1.1 },
}

func TestWeakBrakesAreGoverned(t *testing.T) {
	for seed := range uint64(4) {
		r := healthyRover(t, seed)
		r.weakenBrakes()
		if highest := r.drive(40); highest < 2*cautious || stoppingDistance(braking(weakBrake), highest) > 0.5 {
			t.Errorf("seed %d: the highest limit was %g, and the last %+v", seed, highest, r.limit)
		}
	}
}

func TestAnAlarmOfAnotherCauseIsNotGoverned(t *testing.T) {
	for name, spoil := range otherFaults {
		for seed := range uint64(4) {
			r := healthyRover(t, seed)
			r.spoil = spoil
			if highest := r.drive(40); highest > 0 || !r.flagged {
				t.Errorf("%s, seed %d: a limit of %g in the state %v", name, seed, highest, r.status.State)
			}
		}
	}
}

func TestASecondFaultEndsTheGoverningUntilAReset(t *testing.T) {
	for _, name := range []string{"cannot turn", "dead gyro", "thrice the current"} {
		r := healthyRover(t, 1)
		r.weakenBrakes()
		before := r.drive(20)
		r.spoil = otherFaults[name]
		r.drive(15)
		r.spoil = nil
		r.governor.Restart()
		// A dead gyro or a high current is only a caution, so its flag drops again.
		for second := 0; second == 0 || second < 20 && r.status.Fallback; second++ {
			if after := r.drive(1); before == 0 || after > 0 || r.status.Fallback && r.limit.Reason != Unmodelled {
				t.Fatalf("%s: the limit was %g before it, and %g after: %s", name, before, after, r.limit.Reason)
			}
		}
		r.teleop = true // for the quick stops that earn a reset
		if err := r.monitor.Reset(); err != nil {
			t.Fatal(err)
		}
		if r.drive(60) == 0 {
			t.Errorf("%s: after a reset and a new alarm, %s", name, r.limit.Reason)
		}
	}
}

func TestAnInheritedAlarmIsNotGoverned(t *testing.T) {
	r := healthyRover(t, 1)
	r.weakenBrakes()
	r.watch(t)
	r.monitor.Restore(ood.Latch{Tripped: true})
	if highest := r.drive(30); highest > 0 || r.limit.Reason != Unexplained {
		t.Errorf("a limit of %g, and in the end: %s", highest, r.limit.Reason)
	}
}

func TestLockedWheelsAreNotTakenForGoodBrakes(t *testing.T) {
	for _, swapped := range []bool{false, true} {
		r := healthyRover(t, 1)
		r.swapped, r.locked = swapped, r.body
		r.weakenBrakes()
		if highest := r.drive(40); highest < 2*cautious || stoppingDistance(braking(weakBrake), highest) > 0.5 {
			t.Errorf("with the sensors swapped: %t, the highest limit was %g", swapped, highest)
		}
	}
}

func TestAStepDoesNotAllocate(t *testing.T) {
	r := healthyRover(t, 1)
	r.weakenBrakes()
	r.drive(20)
	reading := Reading{Time: float64(r.steps) / roverRate, Speeds: [2]float64{1, 1}}
	allocations := testing.AllocsPerRun(100, func() {
		reading.Time += tick
		r.governor.Step(reading, &r.status)
	})
	if allocations != 0 {
		t.Errorf("%g allocations", allocations)
	}
}
