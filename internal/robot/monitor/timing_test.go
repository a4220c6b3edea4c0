package monitor

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/history"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

const (
	healthySeconds = 8
	// Most changes show within the first time. The others are given the second.
	changedSeconds, lastingSeconds = 16, 120
	// A run has ended in a fault if one stood this near its end.
	endingTime = 3 * time.Second
)

// cart is a differential drive. The precise one shows the smallest error of timing.
type cart struct {
	rate, lag, noise float64
	// smooth commands change at every reading, as a planner's do.
	smooth bool
}

func (c cart) period() time.Duration { return time.Duration(float64(time.Second) / c.rate) }

// drive returns a drive in which the gain is multiplied by change from the second second on.
func (c cart) drive(random *rand.Rand, seconds, change float64) []ood.Sample {
	samples := make([]ood.Sample, int(seconds*c.rate))
	var target, command, due, velocity [2]float64
	hold := 0
	for k := range samples {
		if hold--; hold <= 0 {
			hold = int((1 + 2*random.Float64()) * c.rate)
			target = [2]float64{0.3 + 0.7*random.Float64(), 2*random.Float64() - 1}
			if command[0] > 0.2 && random.IntN(8) == 0 {
				target = [2]float64{}
			}
		}
		s := ood.Sample{Time: float64(k) / c.rate, Values: make([]float64, 2), Command: make([]float64, 2)}
		for i := range target {
			gain := 1.0
			if s.Time > 2 {
				gain = change
			}
			velocity[i] += (gain*due[i] - velocity[i]) * -math.Expm1(-1/(c.lag*c.rate))
			if command[i] += (target[i] - command[i]) * 5 / c.rate; !c.smooth {
				command[i] = target[i]
			}
			due[i] = command[i]
			s.Values[i], s.Command[i] = velocity[i]+c.noise*(0.2+math.Abs(velocity[i]))*random.NormFloat64(), command[i]
		}
		samples[k] = s
	}
	return samples
}

func fitCart(t testing.TB, runs ...[]ood.Sample) modelfile.File {
	model, _, err := ood.FitDynamics(ood.NewLog(ood.Velocities("vx", "wz"), runs...), ood.DefaultDynamicsOptions())
	must(t, err)
	return modelfile.File{Model: model, Layout: signal.Layout{}.For(model.Info())}
}

// delivery is one message as it reaches the monitor.
type delivery struct {
	at, stamp time.Duration
	vx, wz    float64
	command   bool
	lost      bool
}

// trouble spoils the readings and the commands of a stretch. It may return more messages.
type trouble struct {
	name  string
	spoil func(random *rand.Rand, readings, commands []delivery) []delivery
}

// holdUp delivers messages together, when the last of them is due.
func holdUp(messages []delivery, due time.Duration, restamp bool) {
	for k := range messages {
		if messages[k].at = due + time.Duration(k)*50*time.Microsecond; restamp {
			messages[k].stamp = messages[k].at
		}
	}
}

func troubles() []trouble {
	last := func(messages []delivery) time.Duration { return messages[len(messages)-1].at }
	each := func(name string, spoil func(*rand.Rand, []delivery, []delivery)) trouble {
		return trouble{name, func(random *rand.Rand, readings, commands []delivery) []delivery {
			spoil(random, readings, commands)
			return nil
		}}
	}
	return []trouble{
		each("hole", func(_ *rand.Rand, readings, _ []delivery) {
			for k := range readings {
				readings[k].lost = true
			}
		}),
		each("burst", func(_ *rand.Rand, readings, _ []delivery) { holdUp(readings, last(readings), true) }),
		each("late readings", func(_ *rand.Rand, readings, _ []delivery) { holdUp(readings, last(readings), false) }),
		each("late commands", func(_ *rand.Rand, _, commands []delivery) { holdUp(commands, last(commands), false) }),
		each("swap", func(_ *rand.Rand, readings, _ []delivery) {
			if len(readings) > 1 {
				readings[0].at = readings[1].at + 50*time.Microsecond
			}
		}),
		each("coarse stamps", func(random *rand.Rand, readings, _ []delivery) {
			step := [...]time.Duration{100 * time.Millisecond, time.Second}[random.IntN(2)]
			for k := range readings {
				readings[k].stamp = readings[k].stamp.Truncate(step)
			}
		}),
		each("clock steps", func(random *rand.Rand, readings, _ []delivery) {
			// A smaller step cannot be told from lost readings, or from jitter.
			step, rest := time.Duration((0.2+random.ExpFloat64()/2)*float64(time.Second)), readings[:cap(readings)]
			step *= time.Duration(1 - 2*random.IntN(2))
			for k := range rest {
				rest[k].stamp += step
			}
		}),
		each("impossible values", func(random *rand.Rand, readings, _ []delivery) {
			size := math.Copysign(8*math.Pow(1000, random.Float64()), random.NormFloat64())
			for k := range readings[:min(10, len(readings))] {
				readings[k].vx += size
			}
		}),
		{"duplicates", func(_ *rand.Rand, readings, _ []delivery) []delivery {
			again := slices.Clone(readings)
			for k := range again {
				again[k].at += 100 * time.Microsecond
			}
			return again
		}},
	}
}

// deliveries sends a drive as messages, with a few kinds of trouble unless random is nil.
func (c cart) deliveries(samples []ood.Sample, random *rand.Rand) (all []delivery, kinds []string) {
	readings, commands := make([]delivery, len(samples)), make([]delivery, len(samples))
	for k, s := range samples {
		at := time.Duration(k+1) * c.period()
		commands[k] = delivery{at: at - c.period()/2, vx: s.Command[0], wz: s.Command[1], command: true}
		readings[k] = delivery{at: at, stamp: at, vx: s.Values[0], wz: s.Values[1]}
	}
	if random != nil {
		chosen := troubles()
		random.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
		chosen = chosen[:1+random.IntN(2)]
		longest, spacing := 1+int(0.6*random.Float64()*c.rate), 1+int(5*random.Float64()*c.rate)
		for k := int(c.rate); ; {
			k += random.IntN(spacing)
			end := k + 1 + random.IntN(longest)
			if end > len(samples) {
				break
			}
			kind := chosen[random.IntN(len(chosen))]
			all, k = append(all, kind.spoil(random, readings[k:end], commands[k:end])...), end+1
		}
		for _, kind := range chosen {
			kinds = append(kinds, kind.name)
		}
	}
	all = slices.DeleteFunc(slices.Concat(readings, commands, all), func(d delivery) bool { return d.lost })
	slices.SortStableFunc(all, func(a, b delivery) int { return cmp.Compare(a.at, b.at) })
	return all, kinds
}

// ending runs a new monitor node on the messages, and returns its alarm, or else a
// fault near the end, or else "".
func ending(model modelfile.File, messages []delivery) (alarm, fault string) {
	graph := &network{wall: time.Unix(2e9, 0)}
	graph.monitor = &process{network: graph}
	m := &monitor{config: new(config)}
	program := ros.Program{Name: "ood_monitor", Parameters: m.config.table(m.setModelFile), Setup: func(n *ros.Node) error {
		m.config.stateFile = ""
		return m.setup(n, history.Model{File: model}, nil)
	}}
	if _, err := program.Start([]string{"--log-level", "error"}, func(ros.Identity) (ros.Transport, error) { return graph.monitor, nil }, io.Discard); err != nil {
		panic(err)
	}
	var codec msgs.Codec
	var reading msgs.Odometry
	for _, d := range messages {
		graph.advance(d.at - graph.now)
		reading.Header.Stamp = msgs.TimeAt(time.Hour + d.stamp)
		reading.Twist.Twist.Linear.X, reading.Twist.Twist.Angular.Z = d.vx, d.wz
		if d.command {
			graph.monitor.deliver(packet{topic: "/cmd_vel", payload: codec.Encode(&reading.Twist.Twist)})
		} else {
			graph.monitor.deliver(packet{topic: "/odom", payload: codec.Encode(&reading)})
		}
		if status := m.outputs.last; status.State == ood.StateAlarm {
			return fmt.Sprintf("%s at %v", status.Cause, d.at), ""
		} else if status.State == ood.StateFault && d.at > messages[len(messages)-1].at-endingTime {
			fault = status.Cause.Text
		}
	}
	return "", fault
}

// Each schedule drives a robot past the default detector, with trouble in the
// timing and the values of its messages. Every other robot changes for good.
func TestNoScheduleOfTimingFaultsAddsAnAlarmOrHidesAChange(t *testing.T) {
	carts := []cart{{rate: 50, lag: 0.2, noise: 0.01}, {rate: 20, lag: 0.4, noise: 0.03, smooth: true}, {rate: 10, lag: 0.3, noise: 0.02}}
	var models []modelfile.File
	for _, c := range carts {
		models = append(models, fitCart(t, c.drive(rand.New(rand.NewPCG(1, 1)), 240, 1)))
	}
	schedule := func(seed int64) (string, []bool) {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		i, seconds, change := random.IntN(len(carts)), float64(healthySeconds), 1.0
		if seed%2 == 1 {
			seconds, change = changedSeconds, 0.4+0.35*random.Float64()
		}
		var samples []ood.Sample
		var kinds []string
		run := func(seconds float64) (alarm, fault string) {
			var troubled []delivery
			samples = carts[i].drive(rand.New(rand.NewPCG(uint64(seed), 2)), seconds, change)
			troubled, kinds = carts[i].deliveries(samples, rand.New(rand.NewPCG(uint64(seed), 3)))
			return ending(models[i], troubled)
		}
		alarm, fault := run(seconds)
		if change != 1 && alarm+fault == "" {
			alarm, fault = run(lastingSeconds)
		}
		violation := ""
		if change == 1 && alarm != "" {
			clean, _ := carts[i].deliveries(samples, nil)
			if without, _ := ending(models[i], clean); without == "" {
				violation = fmt.Sprintf("%q added an alarm at %g Hz: %s", kinds, carts[i].rate, alarm)
			}
		} else if change != 1 && alarm+fault == "" {
			violation = fmt.Sprintf("%q hid a gain of %.2f at %g Hz", kinds, change, carts[i].rate)
		}
		return violation, []bool{change == 1 && alarm+fault == "", change != 1 && alarm != ""}
	}
	// In these rare ones a command steps just as a reading is lost, or as it comes late itself.
	for _, seed := range []int64{25284, 53142, 269758, 286188, 324260} {
		if violation, _ := schedule(seed); violation != "" {
			t.Errorf("seed %d: %s", seed, violation)
		}
	}
	runSchedules(t, 3000, []string{"a healthy robot ended normal", "a change ended in an alarm"}, schedule)
}
