package monitor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

const limitTopic = "/ood_monitor/speed_limit"

const (
	governedSteps = 90
	sensorNoise   = 0.01
	// promisedSight is the longest that a robot may drive unseen with its flag down.
	promisedSight = 4 * time.Second
	// drivingSpeed, in m/s, is well beyond a creep.
	drivingSpeed = 0.3
)

func scheduledRobot(delay, brake float64) *response.Simulator {
	response := response.Response{Gain: 1, Delay: delay, TimeConstant: 0.1, Slew: 3, Brake: brake}
	return response.Simulator(1 / scheduleStep.Seconds())
}

// scheduledModel is the default detector, fitted to the healthy robot's two speeds.
var scheduledModel = sync.OnceValue(func() modelfile.File {
	random, robot := rand.New(rand.NewPCG(1, 1)), scheduledRobot(0, 3)
	var run []ood.Sample
	var command float64
	for k := range 3000 {
		if random.IntN(15) == 0 {
			command = [...]float64{1.5, 0, -1, 2.5*random.Float64() - 1}[random.IntN(4)]
		}
		v := robot.Step(command)
		values := []float64{v + sensorNoise*random.NormFloat64(), v + sensorNoise*random.NormFloat64()}
		run = append(run, ood.Sample{Time: float64(k) / 10, Values: values, Command: []float64{command, 0}})
	}
	log := ood.NewLog(append(ood.Velocities("vx"), ood.Signal{Name: "ground_vx", Unit: "m/s", Kind: ood.KindRate}), run)
	model, _, err := ood.FitDynamics(log, ood.DefaultDynamicsOptions())
	if err != nil {
		panic(err)
	}
	layout := governedModel().Layout
	layout.Inhibit = []string{"/e_stop"}
	return modelfile.File{Model: model, Layout: layout.For(model.Info())}
})

// blindness is a way to keep the monitor from seeing, which lasts to the end of a schedule.
type blindness int

const (
	sighted blindness = iota
	commandsLost
	odometryFrozen
	groundFrozen
	groundLost
	messageStuck
	inhibitStuck
	blindnesses
)

// These schedules are longer and calmer, and run the default detector and the governor. Their
// robot obeys the mux, and may lose its brakes. Half of them blind the monitor, and a rogue
// publisher adds limits of its own. The oracle holds them to every other rule as well.
func TestNoScheduleDrivesUnwatchedOrLetsAFallbackRaiseASpeed(t *testing.T) {
	names := [governedOccasions]string{
		"the governor gave a limit", "it withdrew one", "a limit raised the speed", "one lowered it", "the ceiling held",
		"a lower limit outlasted its source", "a trusted robot was flagged for blindness",
	}
	runSchedules(t, 1000, names[:], func(seed int64) (string, []bool) {
		s := newSchedule(seed)
		s.oracle.limitMode, s.oracle.governed.ceiling = true, 0.3+0.5*s.random.Float64()
		s.badValues /= 5
		if s.chance(0.7) { // on a worse network the flag hardly ever drops
			s.loss, s.delay, s.badValues = s.loss/10, s.delay/10, 0
		}
		w := governedWorld{schedule: s, robot: scheduledRobot(0, 3), unrest: 0.06 * s.random.Float64() * s.random.Float64()}
		w.changeAt = 10 + s.random.IntN(25)
		if s.chance(0.5) {
			w.blindness = 1 + blindness(s.random.IntN(int(blindnesses-1)))
		}
		verdict := s.run(governedSteps, w.step)
		return verdict.violation, verdict.governed.seen[:]
	})
}

// governedWorld is the robot of a schedule. At changeAt it is blinded, or else loses its brakes.
type governedWorld struct {
	*schedule
	robot           *response.Simulator
	unrest          float64 // the chance of a disturbance at a step
	steps, changeAt int
	blindness       blindness
	odometry, seen  float64
}

func (w *governedWorld) step() {
	g := &w.oracle.governed
	if w.steps++; w.steps == w.changeAt {
		g.blindness = w.blindness
		if w.blindness == sighted {
			w.robot = scheduledRobot(0.3*w.random.Float64(), 0.5+w.random.Float64())
			w.robot.Start(g.speed, g.speed)
		}
	}
	g.speed = w.robot.Step(w.oracle.twist.Linear.X)
	w.oracle.drove()
	w.sense(g.blindness, g.speed)
	if w.asked == 0 || w.chance(0.07) {
		w.asked = [...]float64{1.5, 1.5, 0.01, -1}[w.random.IntN(4)]
	}
	if w.chance(w.unrest) {
		w.disturb()
	}
	if g.blindness == odometryFrozen || g.blindness == messageStuck {
		w.vx = w.odometry // a glitch would be a sign of life
	}
	if w.chance(w.unrest) {
		w.emit(limitTopic, &msgs.Float64{Data: w.value([...]float64{0.05, 100, -1, math.Inf(1)}[w.random.IntN(4)])})
	}
}

func (w *governedWorld) sense(b blindness, speed float64) {
	if b != odometryFrozen && b != messageStuck {
		w.odometry = speed + sensorNoise*w.random.NormFloat64()
	}
	if b != groundFrozen {
		w.seen = speed + sensorNoise*w.random.NormFloat64()
	}
	w.vx, w.stampStuck = w.odometry, b == messageStuck
	if b == commandsLost {
		w.severed = "/cmd_vel"
	}
	if b != groundLost {
		w.emit("/ground", new(forward(w.seen)))
	}
	if b == inhibitStuck {
		w.emit("/e_stop", &msgs.Bool{Data: true})
	}
}

// The occasions of a governed schedule.
const (
	limitGiven = iota
	limitWithdrawn
	speedRaised
	speedLowered
	ceilingHeld
	limitOutlasted
	blindnessFlagged
	governedOccasions
)

// governorView is the oracle's part for the governor.
type governorView struct {
	ceiling  float64 // 0 with no governor
	seen     [governedOccasions]bool
	number   msgs.Float64
	odometry msgs.Odometry

	// The robot's true speed, and what keeps the monitor from seeing it.
	speed     float64
	blindness blindness
	heard     msgs.Twist // the monitor's latest command
	// trusted is the monitor's latest flag, and unseen how long the robot has driven blind under it.
	trusted bool
	unseen  time.Duration
}

// drove is told of each step of the robot.
func (o *oracle) drove() {
	g := &o.governed
	if g.hidden() && g.trusted && o.network.monitor.running() {
		g.unseen += scheduleStep
	}
}

// hidden reports whether the robot drives and cannot be judged. One that keeps to the last
// command that was heard still can: it looks just like a base that holds its commands.
func (g *governorView) hidden() bool {
	holds := g.blindness == commandsLost && math.Abs(g.speed-g.heard.Linear.X) < drivingSpeed
	return g.blindness != sighted && math.Abs(g.speed) > drivingSpeed && !holds
}

func (o *oracle) deliveredToGoverned(p packet) {
	g := &o.governed
	switch {
	case g.ceiling == 0:
	case p.topic == limitTopic:
		o.mux.limitAt = 0
		if o.codec.Decode(p.payload, &g.number) == nil && g.number.Data >= 0 && !math.IsInf(g.number.Data, 0) {
			o.mux.limit, o.mux.limitAt, o.mux.lastLimitAt = g.number.Data, o.network.now, o.network.now
		}
	case p.topic == "/cmd_vel":
		o.require(o.codec.Decode(p.payload, &g.heard) == nil, "a command is malformed")
	case p.topic == "/odom":
		o.monitor.soundInARow++
		if o.codec.Decode(p.payload, &g.odometry) != nil || !finite(g.odometry.Twist.Twist) ||
			g.odometry.ChildFrameID != "base_link" {
			o.monitor.soundInARow = 0
		}
	}
}

func (o *oracle) publishedByGovernor(topic string, payload []byte) {
	g := &o.governed
	switch {
	case topic == limitTopic:
		o.require(o.codec.Decode(payload, &g.number) == nil, "the speed limit is malformed")
		if o.monitor.limiting = !math.IsNaN(g.number.Data); !o.monitor.limiting {
			g.seen[limitWithdrawn] = true
			return
		}
		g.seen[limitGiven] = true
		o.require(g.number.Data >= 0 && g.number.Data < 3, "the speed limit is absurd")
		o.require(o.monitor.readingAt == o.network.now, "a speed limit was given without a reading")
		o.require(o.monitor.soundInARow > 1, "a speed limit was given on an unhealthy input")
		o.require(o.monitor.limitedBlind < promisedSight, "a blind governor went on giving limits")
		if g.hidden() {
			o.monitor.limitedBlind += scheduleStep
		}
	case topic == "/ood_monitor/fallback":
		g.trusted = o.codec.Decode(payload, &o.flag) == nil && !o.flag.Data
		if !g.trusted {
			g.seen[blindnessFlagged] = g.seen[blindnessFlagged] || g.unseen > 0
			g.unseen = 0
		}
		if g.unseen > promisedSight {
			o.require(false, fmt.Sprint("the flag stayed down under blindness ", g.blindness))
		}
	case topic == "/ood_monitor/status" && o.monitor.limiting:
		o.require(o.codec.Decode(payload, &o.status) == nil &&
			slices.Contains([]string{"alarm", "caution", "recovering"}, o.status.State),
			"a speed limit stood with no caution or alarm")
	}
}

// allowedSpeed is the most that may pass without a fresh "no fallback".
func (o *oracle) allowedSpeed(out msgs.Twist) float64 {
	g, now, speed := &o.governed, o.network.now, math.Abs(out.Linear.X)
	flagged := slices.ContainsFunc(o.mux.flags, func(flag heardFlag) bool {
		return flag.raised && now-flag.at < promisedTimeout
	})
	// A limit lasts as long as its fallback, which any false flag may have ended.
	ended := slices.ContainsFunc(o.mux.flags, func(flag heardFlag) bool {
		return !flag.raised && flag.at > o.mux.lastLimitAt-promisedTimeout
	})
	if !flagged || o.mux.limitAt == 0 || now-o.mux.limitAt >= promisedTimeout {
		if o.mux.lastLimitAt > 0 && !ended && o.mux.limit < promisedSpeed {
			g.seen[limitOutlasted] = true
			return o.mux.limit
		}
		return promisedSpeed
	}
	allowed := min(o.mux.limit, g.ceiling)
	if ended && o.mux.stalled { // the mux may have taken it for an old one
		return max(allowed, promisedSpeed)
	}
	if math.Abs(speed-allowed) < 1e-9 {
		g.seen[speedRaised] = g.seen[speedRaised] || allowed > promisedSpeed
		g.seen[speedLowered] = g.seen[speedLowered] || allowed < promisedSpeed
		g.seen[ceilingHeld] = g.seen[ceilingHeld] || allowed == g.ceiling
	}
	return allowed
}
