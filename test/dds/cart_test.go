//go:build fastdds

package dds

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/test/peer"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

// cartMux sends the mux's commands to the cart, which passes them on to the monitor.
const cartMux = "-r cmd_vel:=cmd_vel_base -p cautious_source:=limit -p limit.linear_speed:=0.4"

// motor follows its command with a lag, at the puppet's rate.
type motor struct {
	random      *rand.Rand
	gain, speed float64
}

func newMotor() motor { return motor{random: rand.New(rand.NewPCG(1, 1)), gain: 1} }

func (m *motor) step(command float64) (reading float64) {
	m.speed += 0.15 * (m.gain*command - m.speed)
	return m.speed + 0.01*m.random.NormFloat64()
}

// fitCart writes cart.yaml. In its log a command may take effect a reading late.
var fitCart = sync.OnceValue(func() error {
	m, log := newMotor(), []byte("time,vx,cmd_vx\n")
	var command, due float64
	for k := range 4000 {
		if k%40 == 0 {
			command = max(0, m.random.Float64()-0.15)
		}
		if k%40 != 0 || m.random.IntN(2) == 0 {
			due = command
		}
		log = fmt.Appendf(log, "%g,%g,%g\n", float64(k)*puppetPeriod.Seconds(), m.step(due), command)
	}
	if err := os.WriteFile(shared("cart.csv"), log, 0o644); err != nil {
		return err
	}
	_, err := oodctl("fit", "cart.csv", "-o", "cart.yaml")
	return err
})

// cart is a robot that the probe plays, under the default detector. Change its
// fields through Do.
type cart struct {
	*robot
	monitor, mux *stack.Process
	operator     *peer.Peer

	motor
	policy   bool
	joystick float64 // drives the base directly, unless it is zero
	// Until then the mux's commands reach the base alone.
	unheardUntil time.Time
}

// drivingCart returns a cart whose policy has the wheels.
func drivingCart(t *testing.T, monitorArgs string) *cart {
	t.Helper()
	must(t, fitCart())
	s := newSite(t)
	c := &cart{robot: s.robot("", "cart"), motor: newMotor(), policy: true}
	c.odom = stack.Record[msgs.Odometry](s.Probe, "/odom")
	odom := stack.Advertise[msgs.Odometry](s.Probe, "/odom")
	policy, wheels := stack.Advertise[msgs.Twist](s.Probe, "/cmd_vel_policy"), stack.Advertise[msgs.Twist](s.Probe, "/cmd_vel")
	var command msgs.Twist
	var stamp, commandedAt time.Duration
	stack.Subscribe(s.Probe, "/cmd_vel_base", func(m msgs.Twist) {
		if command, commandedAt = m, stamp; time.Now().After(c.unheardUntil) {
			wheels.Send(&m)
		}
	})
	s.Every(puppetPeriod, func() {
		if stamp += puppetPeriod; stamp-commandedAt > holdOff {
			command = msgs.Twist{}
		}
		odom.Send(odometry(stamp, forward(c.step(command.Linear.X))))
		if c.joystick != 0 {
			command, commandedAt = forward(c.joystick), stamp
			wheels.Send(&command)
		}
		if asked := forward(0.6 + 0.15*math.Sin(stamp.Seconds())); c.policy {
			policy.Send(&asked)
		}
	})
	s.Run()
	c.monitor, c.mux, c.operator = c.start(monitorNode, monitorArgs), c.start(muxNode, cartMux), peer.Start(t, s.domain)
	c.awaitPolicy(always)
	return c
}

// awaitPolicy waits for the monitor to be content, and the policy to drive at speed.
func (c *cart) awaitPolicy(after time.Time) {
	c.tb.Helper()
	c.awaitCruise(c.awaitMode("policy", c.awaitState("normal", after).At))
}

// change sets the motor's gain, and waits for the alarm.
func (c *cart) change(gain float64) {
	c.tb.Helper()
	c.awaitState("alarm", c.Do(func() { c.gain = gain }))
}

// teleop has a person take the cart through its speeds until they are done, and hand it back.
func (c *cart) teleop(done func() bool) {
	c.tb.Helper()
	speeds := [...]float64{0.8, 0.3, 0.7, 0.4, 0.6, 0.2}
	for k := 0; !done(); k++ {
		if k == 40 {
			c.tb.Fatal("a minute of driving was not enough")
		}
		c.odom.AwaitCount(30, c.Do(func() { c.policy, c.joystick = false, speeds[k%len(speeds)] }))
	}
	c.Do(func() { c.policy, c.joystick = true, 0 })
}

// earn drives by hand until the flag drops after a reset.
func (c *cart) earn(reset time.Time) {
	c.tb.Helper()
	c.teleop(func() bool {
		_, found := c.status.Find(reset, func(m msgs.Status) bool { return m.State == "normal" })
		return found
	})
}

func (c *cart) park() {
	c.tb.Helper()
	parked := c.Do(func() { c.policy = false })
	c.odom.Await("a standstill", parked, func(m msgs.Odometry) bool { return m.Twist.Twist.Linear.X < 0 })
}

func (c *cart) reset() time.Time {
	c.tb.Helper()
	stack.Await(c.tb, "a reset outside any input fault", func() bool {
		accepted, _ := c.operator.Trigger("/ood_monitor/reset")
		return accepted
	})
	return time.Now()
}
