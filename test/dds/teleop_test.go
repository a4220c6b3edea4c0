//go:build fastdds

package dds

import (
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

const (
	downstream = "-r cmd_vel:=cmd_vel_auto"
	// holdOff is twist_mux's usual time-out for an input.
	holdOff = 500 * time.Millisecond
)

// junction is a second mux, between ood_mux and the base. As in twist_mux, an input
// passes unless one of higher priority has spoken lately.
type junction struct {
	joystick    *msgs.Twist // nil while it is let go
	autoHeardAt time.Time
}

func newJunction(s *site, joystickWins bool) *junction {
	j := new(junction)
	wheels := stack.Advertise[msgs.Twist](s.Probe, "/cmd_vel")
	stack.Subscribe(s.Probe, "/cmd_vel_auto", func(m msgs.Twist) {
		j.autoHeardAt = time.Now()
		if j.joystick == nil || !joystickWins {
			wheels.Send(&m)
		}
	})
	s.Every(puppetPeriod, func() {
		if j.joystick != nil && (joystickWins || time.Since(j.autoHeardAt) > holdOff) {
			wheels.Send(j.joystick)
		}
	})
	return j
}

// override lets a person take the toy robot from its policy, at a third of the speed.
func override(t *testing.T, monitorArgs string) (r *robot, taken time.Time) {
	t.Parallel()
	s := newSite(t)
	r, j := s.toy(""), newJunction(s, true)
	s.Run()
	r.start(monitorNode, monitorArgs)
	r.start(muxNode, downstream)
	r.start(bridgeNode, "")
	r.awaitMode("policy", r.awaitCruise(always))
	joystick := forward(0.3)
	s.Do(func() { j.joystick = &joystick })
	return r, r.awaitCommand(joystick, always)
}

func TestATeleopOverrideIsNoAnomaly(t *testing.T) {
	r, taken := override(t, "")
	r.odom.Await("the joystick's speed", taken, func(m msgs.Odometry) bool { return m.Twist.Twist.Linear.X < 0.3 })
	r.staysQuiet()
}

func TestAMonitorWiredAheadOfTheOverrideAlarms(t *testing.T) {
	r, taken := override(t, downstream)
	r.awaitState("alarm", taken)
}

func TestAStoppedMuxLetsALowerPriorityThrough(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p, j := s.puppet(), newJunction(s, false)
	s.Run()
	p.start(monitorNode, "")
	p.start(muxNode, downstream)
	p.awaitCommand(bold, always)
	joystick := forward(-0.2)
	fault := s.Do(func() { j.joystick, p.policy = &joystick, nil })
	p.awaitCommand(joystick, p.awaitZero(fault))
}
