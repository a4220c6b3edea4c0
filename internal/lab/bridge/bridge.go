// Package bridge puts a simulated robot and its two policies on a ROS 2 graph, in
// lockstep with the monitor and the mux.
package bridge

import (
	"fmt"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

const (
	// heldUp is a pause between events that means the process was not running: five polls.
	heldUp = 5 * pollPeriod
	// linger keeps the node up after its last outcome. A subscriber that is behind
	// drops what it has not read from a publisher that has left.
	linger = 500 * time.Millisecond
	// lookoutPeriod is well under the second for which the robot waits to set off.
	lookoutPeriod = 200 * time.Millisecond
	// policyMode is what the mux reports while it passes the policy.
	policyMode = "policy"
)

// Program returns the sim_bridge node.
func Program() ros.Program {
	c := new(config)
	return ros.Program{
		Name:       "sim_bridge",
		Summary:    "Drives the toy or the MuJoCo robot: publishes odom and two policies' commands, and obeys cmd_vel.",
		Parameters: c.table(),
		Setup:      func(n *ros.Node) error { return setup(n, c) },
	}
}

type bridge struct {
	node     *ros.Node
	config   *config
	period   time.Duration
	topics   topics
	course   course
	lockstep lockstep
	starter  starter

	// now is the simulated time. It starts at the system's, which suits plots.
	now time.Duration
	// due is set once the speed allows another step.
	due bool
	// ranAt is when the node last acted, on the steady clock.
	ranAt time.Duration
	// mode is what the mux last reported.
	mode string
}

func setup(n *ros.Node, c *config) error {
	robot, err := newRobot(n, c)
	if err != nil {
		return err
	}
	if err := c.worlds.open(robot.loadWorld, c.schedule, func(err error) { n.Log.Warn().Msg(err.Error()) }); err != nil {
		return err
	}
	period := robot.period()
	b := &bridge{
		node: n, config: c, period: period, topics: advertise(n, c, robot), starter: starter{timeout: c.startTimeout},
		course: course{robot: robot}, lockstep: newLockstep(period),
		now: time.Duration(n.Wall().UnixNano()), ranAt: n.Steady(),
	}
	b.course.setWorld(c.worlds.at(0))
	subscribeCommand(n, "cmd_vel", c.stamped, b.hear)
	ros.Subscribe(n, "ood_monitor/score", ros.Reliable(depth), func(*msgs.Float64) { b.act(b.lockstep.score()) })
	ros.Subscribe(n, "ood_mux/mode", ros.Reliable(depth), func(m *msgs.String) { b.mode = m.Data })
	n.Every(max(shortestStep, time.Duration(float64(period)/c.speed)), func() {
		b.due = true
		b.act(false)
	})
	n.Every(pollPeriod, func() { b.act(b.lockstep.poll()) })
	n.Diagnose(b.diagnose)
	if err := leaveToARealRobot(n); err != nil {
		return err
	}
	n.Log.Info().Str("world", c.worlds.name).Int("seed", c.seed).Msg("on the start line, waiting for the mux and the monitor")
	return nil
}

// leaveToARealRobot ends the node once another publishes odom. That may be a real
// robot, whose mux would obey the simulated policies.
func leaveToARealRobot(n *ros.Node) error {
	odom, err := n.Resolve("odom")
	if err != nil {
		return err
	}
	n.Every(lookoutPeriod, func() {
		if len(n.Publishers(odom)) > 1 {
			n.Quit(fmt.Errorf("another node publishes %s, so a real robot may hear the simulated commands; "+
				"give the simulation a ROS_DOMAIN_ID of its own", odom))
		}
	})
	return nil
}

func newRobot(n *ros.Node, c *config) (*robot, error) {
	if c.robot == mujocoRobot {
		return newBase(n, c)
	}
	return newToy(c)
}

func (b *bridge) hear(m *msgs.Twist) {
	command := b.course.robot.command(m)
	if b.config.externalDriver {
		b.lockstep.obey(command)
		return
	}
	b.act(b.lockstep.echo(command))
}

// act follows every event: it makes an offer, or else takes a step if it may.
func (b *bridge) act(offer bool) {
	now := b.node.Steady()
	if b.over() {
		if now-b.ranAt >= linger {
			b.node.Quit(nil)
		}
		return
	}
	if now-b.ranAt > heldUp { // cmd_vel may have changed unread
		b.lockstep.redo()
		offer = true
	}
	b.ranAt = now
	if offer && !b.config.externalDriver {
		b.topics.publishCommands(b.now, b.lockstep.offered)
	} else if b.due && b.lockstep.ready() {
		b.step()
	}
}

func (b *bridge) over() bool { return b.config.episodes > 0 && b.course.finished >= b.config.episodes }

func (b *bridge) step() {
	b.due = false
	b.now += b.period
	b.followWorld()
	outcome := b.course.step(b.lockstep.end())
	b.topics.publishReading(b.now, b.course.robot)
	if outcome != sim.Running {
		b.report(outcome)
	}
	if b.course.phase == parked {
		b.considerStart()
	}
	if b.course.phase == returning { // a step early, so that the reading cannot overtake it
		b.topics.episode.Publish(&msgs.Header{Stamp: msgs.TimeAt(b.now + b.period)})
	}
	b.act(b.lockstep.begin(b.course.commands()))
}

func (b *bridge) followWorld() {
	if world := b.config.worlds.at(b.course.seconds()); world != b.course.world {
		b.course.setWorld(world)
		b.node.Log.Info().Str("world", b.config.worlds.name).Msg("the world changes: " + world.description)
	}
}

func (b *bridge) considerStart() {
	trusted := b.mode == policyMode && b.lockstep.watched
	if b.starter.clear(b.node.Steady(), b.lockstep.answered, trusted) {
		b.course.phase = returning
		b.node.Log.Info().Str("mode", b.modeName()).Msg("setting off")
	}
}

func (b *bridge) report(outcome sim.Outcome) {
	b.topics.outcome.Publish(&msgs.String{Data: outcome.String()})
	b.node.Log.Info().Int("episode", b.course.finished-1).Int("steps", b.course.driven).
		Str("world", b.config.worlds.name).Str("mode", b.modeName()).Msg(outcome.String())
}

func (b *bridge) modeName() string {
	if b.mode == "" {
		return "unknown"
	}
	return b.mode
}

func (b *bridge) diagnose() msgs.DiagnosticStatus {
	status := msgs.DiagnosticStatus{Message: fmt.Sprintf("episode %d on %s", b.course.finished, b.config.worlds.name)}
	if b.course.phase == parked {
		status.Message = "on the start line"
	}
	if !b.lockstep.answered && !b.config.externalDriver {
		status.Level = msgs.LevelWarn
		status.Message += "; the policies' commands do not come back on cmd_vel"
	}
	return status
}
