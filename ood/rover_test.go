package ood_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/ood"
)

// rover is a differential drive with the vices of a real one, none of which the
// model has a term for: a dead band, wheels that saturate, a floor whose pull
// wanders, noise that grows with speed, and commands at half the sensor's rate.
type rover struct {
	random *rand.Rand
	// gain, acceleration and noise are multiples of the healthy robot's.
	gain, acceleration, noise float64
	topSpeed                  float64 // what the driver asks for at most
	stopped                   bool    // an e-stop

	time            float64
	steps, hold     int
	target, command [2]float64
	queue           [3][2]float64
	velocity, pull  [2]float64
}

const roverRate = 20

func newRover(seed uint64) *rover {
	return &rover{random: rand.New(rand.NewPCG(seed, 7)), gain: 1, acceleration: 1, noise: 1, topSpeed: 0.6}
}

// steer holds a random command, or a pause, for one to five seconds.
func (r *rover) steer() {
	if r.hold--; r.hold <= 0 {
		r.hold = roverRate + r.random.IntN(4*roverRate)
		r.target = [2]float64{r.topSpeed * (1.3*r.random.Float64() - 0.3), 2 * r.topSpeed * (2*r.random.Float64() - 1)}
		if r.random.IntN(6) == 0 {
			r.target = [2]float64{}
		}
	}
	if r.steps++; r.steps%2 == 0 {
		r.command = r.target
	}
}

func (r *rover) next() ood.Sample {
	r.steer()
	due := r.queue[0]
	copy(r.queue[:], r.queue[1:])
	r.queue[len(r.queue)-1] = r.command
	const halfTrack, wheelLimit, deadBand = 0.15, 0.9, 0.01
	wheel := func(side float64) float64 {
		speed := due[0] + side*halfTrack*due[1]
		if r.stopped || math.Abs(speed) < deadBand {
			return 0
		}
		return r.gain * 0.95 * max(-wheelLimit, min(speed, wheelLimit))
	}
	target := [2]float64{(wheel(1) + wheel(-1)) / 2, (wheel(1) - wheel(-1)) / (2 * halfTrack)}
	r.time += 1.0 / roverRate
	s := ood.Sample{Time: r.time + 0.003*r.random.Float64(), Command: []float64{r.command[0], r.command[1]}, Inhibited: r.stopped}
	for i, limit := range [2]float64{1.2 / roverRate, 4.0 / roverRate} {
		limit *= r.acceleration
		r.pull[i] = 0.95*r.pull[i] + 0.003*r.random.NormFloat64()
		r.velocity[i] += max(-limit, min(0.35*(target[i]*(1+r.pull[i])-r.velocity[i]), limit))
		s.Values = append(s.Values, r.velocity[i]+r.noise*(0.005+0.03*math.Abs(r.velocity[i]))*r.random.NormFloat64())
	}
	return s
}

func (r *rover) drive(seconds float64) []ood.Sample {
	samples := make([]ood.Sample, int(seconds*roverRate))
	for k := range samples {
		samples[k] = r.next()
	}
	return samples
}

func logOf(samples []ood.Sample) ood.Log {
	return ood.NewLog(ood.Velocities("vx", "wz"), samples)
}

func fitDynamics(tb testing.TB, log ood.Log, perHour float64) ood.Model {
	tb.Helper()
	model, _, err := ood.FitDynamics(log, ood.DynamicsOptions{FalseAlarmsPerHour: perHour})
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

// roverModel is fitted, with the defaults, to five minutes of a healthy rover.
func roverModel(tb testing.TB) ood.Model {
	tb.Helper()
	shared, err := fitRoverOnce()
	if err != nil {
		tb.Fatal(err)
	}
	return shared
}

var fitRoverOnce = sync.OnceValues(func() (ood.Model, error) {
	model, _, err := ood.FitDynamics(logOf(newRover(1).drive(300)), ood.DefaultDynamicsOptions())
	return model, err
})

// watch returns a monitor, with the default options as changed by the edits.
func watch(tb testing.TB, model ood.Model, edits ...func(*ood.Options)) *ood.Monitor {
	tb.Helper()
	options := ood.DefaultOptions()
	for _, edit := range edits {
		edit(&options)
	}
	monitor, err := ood.NewMonitor(model, options)
	if err != nil {
		tb.Fatal(err)
	}
	return monitor
}

func rearm(o *ood.Options) { o.Rearm = true }

// untilAlarm returns the seconds to the first alarm, or +Inf, and its status.
func untilAlarm(monitor *ood.Monitor, samples []ood.Sample) (float64, ood.Status) {
	for _, s := range samples {
		if status := monitor.Step(s); status.Alarm {
			return s.Time - samples[0].Time, status
		}
	}
	return math.Inf(1), monitor.Status()
}

func expectQuiet(t *testing.T, monitor *ood.Monitor, samples []ood.Sample) {
	t.Helper()
	if seconds, status := untilAlarm(monitor, samples); status.Alarm {
		t.Errorf("alarm after %.2f s: %s", seconds, status.Cause)
	}
}

// numbers is what a model hides.
type numbers = fitted.Model[ood.Signal]

// changed returns a copy of a model that a test has changed, and that may be invalid.
func changed(model ood.Model, change func(*numbers)) ood.Model {
	m := *fitted.Open(model)
	m.Signals, m.Normals = slices.Clone(m.Signals), slices.Clone(m.Normals)
	for k := range m.Normals {
		m.Normals[k].Signals = slices.Clone(m.Normals[k].Signals)
	}
	change(&m)
	return ood.Model(fitted.Seal(m))
}

func firstRun(t *testing.T, log ood.Log) []ood.Sample {
	t.Helper()
	runs, err := log.Runs()
	if err != nil {
		t.Fatal(err)
	}
	return runs[0]
}

// opened compares models by their numbers.
var opened = cmp.Transformer("open", fitted.Open[ood.Model, ood.Signal])

// untilEvent is untilAlarm for the first caution or alarm.
func untilEvent(monitor *ood.Monitor, samples []ood.Sample) (seconds float64, status ood.Status) {
	for _, s := range samples {
		if status = monitor.Step(s); status.Event.Kind != 0 {
			return s.Time - samples[0].Time, status
		}
	}
	return math.Inf(1), status
}
