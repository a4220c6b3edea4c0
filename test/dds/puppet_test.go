//go:build fastdds

package dds

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

const (
	puppetPeriod = 50 * time.Millisecond

	// The puppet's log has vx = usualSpeed ± puppetSpread and vy = ± puppetSpread,
	// each of the four pairs equally often.
	usualSpeed, puppetSpread = 0.5, 0.1
	puppetReadings           = 400
	// strangeSpeed scores 4, and the threshold is 1.4.
	strangeSpeed = 0.1
	// puppetNoise keeps its sensor from looking frozen.
	puppetNoise = 1e-6
)

// The puppet's two policies.
var bold, gentle = forward(0.5), forward(0.125)

func forward(speed float64) msgs.Twist { return msgs.Twist{Linear: msgs.Vector3{X: speed}} }

func puppetLog() []byte {
	log := []byte("time,vx,vy\n")
	for i := range puppetReadings {
		log = fmt.Appendf(log, "%g,%g,%g\n", (time.Duration(i) * puppetPeriod).Seconds(),
			usualSpeed+puppetSpread*float64(i%2*2-1), puppetSpread*float64(i/2%2*2-1))
	}
	return log
}

// puppet is a robot that the probe plays at 20 Hz, so that a test can spoil any one
// of its streams.
type puppet struct {
	*robot
	monitor, mux *stack.Process

	// What is sent each period, nil for nothing. Change them through Do.
	reading, policy, cautious *msgs.Twist
	// With these set, messages end after four bytes.
	cutReading, cutPolicy bool
	// late is how far the stamps of the policy's TwistStamped lie behind the usual.
	late time.Duration
	// stray is a second publisher's flag.
	stray func(*stack.Outlet[*msgs.Bool])
}

func (s *site) puppet() *puppet {
	usual := forward(usualSpeed)
	p := &puppet{robot: s.robot("", "puppet"), reading: &usual, policy: &bold, cautious: &gentle}
	odom := stack.Advertise[msgs.Odometry](s.Probe, "/odom")
	policy := stack.Advertise[msgs.Twist](s.Probe, "/cmd_vel_policy")
	stamped := stack.Advertise[msgs.TwistStamped](s.Probe, "/cmd_vel_stamped")
	cautious := stack.Advertise[msgs.Twist](s.Probe, "/cmd_vel_cautious")
	flag := stack.Advertise[msgs.Bool](s.Probe, "/ood_monitor/fallback")
	var stamp time.Duration
	started := time.Now()
	s.Every(puppetPeriod, func() {
		stamp += puppetPeriod
		if p.reading != nil {
			reading := *p.reading
			reading.Linear.X += puppetNoise * rand.Float64()
			reading.Linear.Y += puppetNoise * rand.Float64()
			send(odom, odometry(stamp, reading), p.cutReading)
		}
		if p.cautious != nil {
			cautious.Send(p.cautious)
		}
		if p.policy != nil {
			send(policy, p.policy, p.cutPolicy)
			ownClock := time.Hour + time.Since(started)
			stamped.Send(&msgs.TwistStamped{Header: msgs.Header{Stamp: msgs.TimeAt(ownClock - p.late)}, Twist: *p.policy})
		}
		if p.stray != nil {
			p.stray(flag)
		}
	})
	return p
}

func send[M msgs.Message](outlet *stack.Outlet[M], m M, cut bool) {
	if cut {
		outlet.SendCut(m, 4)
	} else {
		outlet.Send(m)
	}
}

func odometry(stamp time.Duration, twist msgs.Twist) *msgs.Odometry {
	return &msgs.Odometry{Header: msgs.Header{Stamp: msgs.TimeAt(stamp)}, Twist: msgs.TwistWithCovariance{Twist: twist}}
}

// setting is how a puppet's nodes differ from the default.
type setting struct {
	monitorArgs, muxArgs string
	stderr               func(testing.TB) *os.File
}

// drivingPuppet returns a puppet whose policy has the wheels.
func drivingPuppet(tb testing.TB, with setting) *puppet {
	tb.Helper()
	p := newSite(tb).puppet()
	p.Run()
	if with.stderr != nil {
		p.stderr = with.stderr(tb)
	}
	p.monitor, p.mux = p.start(monitorNode, with.monitorArgs), p.start(muxNode, with.muxArgs)
	p.awaitState("normal", always)
	p.awaitCommand(bold, p.awaitMode("policy", always))
	return p
}

// drive sets the speed that the puppet reports, and returns when it did.
func (p *puppet) drive(speed float64) time.Time {
	reading := forward(speed)
	return p.Do(func() { p.reading = &reading })
}

func (r *robot) awaitCommand(command msgs.Twist, after time.Time) time.Time {
	r.tb.Helper()
	return r.wheels.Await(fmt.Sprint("speed ", command.Linear.X), after, func(m msgs.Twist) bool { return m == command }).At
}

// staysCautious fails the test if anything but the cautious command, or zero,
// reaches the wheels for a while.
func (p *puppet) staysCautious(since time.Time) {
	p.tb.Helper()
	p.awaitCommand(gentle, time.Now().Add(lasting))
	if h, found := p.wheels.Find(since, func(m msgs.Twist) bool { return m != gentle && m != msgs.Twist{} }); found {
		p.tb.Fatalf("%+v reached the wheels", h.Message)
	}
}

// staysStopped fails the test unless the wheels get only zeros, and then nothing.
func (p *puppet) staysStopped(since time.Time) {
	p.tb.Helper()
	p.wheels.AwaitSilence(lasting)
	if h, found := p.wheels.Find(since, func(m msgs.Twist) bool { return m != msgs.Twist{} }); found {
		p.tb.Fatalf("%+v reached the wheels", h.Message)
	}
}
