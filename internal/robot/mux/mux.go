// Package mux is the node between the policy and the base. It wires topics to
// the ladder package, which makes every decision.
package mux

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux/ladder"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

const (
	policyTopic   = "cmd_vel_policy"
	cautiousTopic = "cmd_vel_cautious"
	outputTopic   = "cmd_vel"
	governorTopic = "ood_monitor/speed_limit"

	// tickPeriod is how late a time-out can be noticed, and the period of the zeros.
	tickPeriod = 50 * time.Millisecond
	// modePeriod repeats ~/mode for listeners that are not transient-local.
	modePeriod = 200 * time.Millisecond
	// commandDepth is ROS 2's default. It rides out a burst, and no long backlog.
	commandDepth = 10
	// flagDepth keeps a flood of false flags from pushing a true out of the queue.
	flagDepth = 1000
	// complaintPeriod keeps a stream of stale commands from flooding the log.
	complaintPeriod = 5 * time.Second

	staleComplaint = "refusing commands whose stamps are old; synchronise the source's clock with this one, " +
		"set use_sim_time if it runs on /clock, or pause it for 10 s if its clock was set back"
)

// Program returns the mux node.
func Program() ros.Program {
	c := new(config)
	return ros.Program{
		Name:       "ood_mux",
		Summary:    "Passes the policy's command to the base while ood_monitor reports no fallback, and a cautious one or zero otherwise.",
		Parameters: c.table(),
		Setup:      func(n *ros.Node) error { return setup(n, c) },
	}
}

type mux struct {
	node   *ros.Node
	config *config
	ladder *ladder.Ladder

	held      *heldFile // nil without a governor, or a file for it
	send      func(twist ladder.Twist, source *command)
	modeTopic *ros.Topic[*msgs.String]
	mode      msgs.String
	announced ladder.Decision
	refused   int
	stale     int // of those refused

	// policy and cautious are each source's last usable command. forwarded is the last
	// that went out, which gives the zeros their frame and steering.
	policy, cautious, forwarded command

	// ranAt is when a handler last ran, and resumedAt when the last stall ended.
	ranAt, resumedAt time.Duration
}

func setup(n *ros.Node, c *config) error {
	if err := errors.Join(c.complete(), refuseLoop(n)); err != nil {
		return err
	}
	m := &mux{node: n, config: c, ladder: ladder.New(&c.ladder)}
	if err := m.restore(); err != nil {
		return fmt.Errorf("governor.state_file: %w", err)
	}
	m.announced = m.ladder.Decision()
	m.send = advertiseCommand(n, c)
	m.modeTopic = ros.Advertise[msgs.String](n, "~/mode", ros.Latched())
	m.subscribeFlag("ood_monitor/stop", m.ladder.Stop) // first, so that it is discovered first
	m.subscribeFlag("ood_monitor/fallback", m.ladder.Fallback)
	m.subscribeCommand(policyTopic, &m.policy, m.ladder.Policy)
	if c.ladder.CautiousSource {
		m.subscribeCommand(cautiousTopic, &m.cautious, m.ladder.Cautious)
	} else {
		m.subscribeGovernor()
	}
	n.Every(tickPeriod, func() { m.act(m.ladder.Tick(m.now())) })
	n.Every(modePeriod, m.publishMode)
	n.Diagnose(m.diagnose)
	n.OnClose(m.lastWords)
	m.ranAt = n.Steady()
	m.publishMode()
	return nil
}

// restore takes over the governor's last limit from the process before, and keeps it
// from now on.
func (m *mux) restore() (err error) {
	path := m.config.heldPath
	if path == "" || m.config.ladder.Limits.Ceiling == 0 {
		return nil
	}
	if path == auto {
		stem, err := m.node.HomeStem()
		if err != nil {
			return err
		}
		path = stem + ".limit"
	}
	m.held, err = openHeld(path, m.node.Log.Sample(&zerolog.BurstSampler{Burst: 1, Period: complaintPeriod}))
	if err != nil {
		return err
	}
	m.ladder.Hold(m.held.speed)
	m.node.OnClose(m.held.close)
	return nil
}

// refuseLoop catches remaps that feed the mux its own output, which would repeat
// the last command for ever.
func refuseLoop(n *ros.Node) error {
	output, err := n.Resolve(outputTopic)
	if err != nil {
		return err
	}
	for _, input := range []string{policyTopic, cautiousTopic} {
		if name, err := n.Resolve(input); err == nil && name == output {
			return fmt.Errorf("%s and %s are both remapped to %s: the mux would hear its own output", input, outputTopic, output)
		}
	}
	return nil
}

// subscribeCommand forwards a command in the handler that receives it. A zero is
// never too old.
func (m *mux) subscribeCommand(
	topic string, latest *command, take func(time.Duration, ladder.Twist) (ladder.Twist, bool),
) {
	typeName, decode := newDecoder(m.config)
	var stamps ladder.Stamps
	var backlog ladder.Backlog
	complaints := m.node.Log.Sample(&zerolog.BurstSampler{Burst: 1, Period: complaintPeriod})
	qos := ros.QoS{Reliable: m.config.reliable, Depth: commandDepth}
	m.node.SubscribeBytes(topic, typeName, qos, func(payload []byte) {
		now, in := m.now(), decode(payload)
		moves := in.twist != ladder.Twist{}
		if backlog.Holds(now, m.resumedAt, m.config.ladder.CommandTimeout) && moves {
			return
		}
		tolerance := m.config.stampTolerance
		if tolerance > 0 && stamps.Stale(now, m.node.Now(), in.header.Stamp.Duration(), tolerance, in.twist) && moves {
			in = unusable()
			m.stale++
			complaints.Warn().Str("topic", topic).Msg(staleComplaint)
		}
		if in.twist.Finite() {
			*latest = in
		} else {
			m.refused++
		}
		m.act(take(now, in.twist))
	})
}

// subscribeGovernor withdraws the speed on a message that is malformed, or that
// may have queued up during a stall.
func (m *mux) subscribeGovernor() {
	var codec msgs.Codec
	var speed msgs.Float64
	var backlog ladder.Backlog
	// With a depth of 1, a withdrawal could push the last limit out of the queue.
	m.node.SubscribeBytes(governorTopic, speed.TypeName(), ros.Reliable(commandDepth), func(payload []byte) {
		now := m.now()
		if codec.Decode(payload, &speed) != nil {
			speed.Data = math.NaN()
		}
		m.act(m.ladder.Govern(now, speed.Data))
		if backlog.Holds(now, m.resumedAt, m.config.ladder.CommandTimeout) {
			m.act(m.ladder.Govern(now, math.NaN()))
		}
	})
}

// subscribeFlag is volatile: a flag from the past says nothing about a monitor
// that may since have died. A malformed flag counts as a fallback.
func (m *mux) subscribeFlag(topic string, take func(time.Duration, bool) (ladder.Twist, bool)) {
	var codec msgs.Codec
	var flag msgs.Bool
	m.node.SubscribeBytes(topic, flag.TypeName(), ros.Reliable(flagDepth), func(payload []byte) {
		if codec.Decode(payload, &flag) != nil {
			m.act(m.ladder.Fallback(m.now(), true))
			return
		}
		m.act(take(m.now(), flag.Data))
	})
}

// now reads the steady clock, and notices when the process has been suspended for
// so long that the commands waiting for it have timed out.
func (m *mux) now() time.Duration {
	now := m.node.Steady()
	if now-m.ranAt > m.config.ladder.CommandTimeout {
		m.resumedAt = now
	}
	m.ranAt = now
	return now
}

// act sends the ladder's output first, and only then tells of a new decision.
func (m *mux) act(out ladder.Twist, send bool) {
	decision := m.ladder.Decision()
	if send {
		m.drive(out, decision.Mode)
	}
	if m.held != nil {
		m.held.keep(m.ladder.HeldSpeed())
	}
	if decision == m.announced {
		return
	}
	m.announced = decision
	m.publishMode()
	level := zerolog.InfoLevel
	if severity(decision) != msgs.LevelOK {
		level = zerolog.WarnLevel
	}
	m.node.Log.WithLevel(level).Str("mode", string(decision.Mode)).Msg(string(decision.Reason))
}

// drive sends a twist. Where the mux sets the speed, a car's own gentle rates would
// spread the braking.
func (m *mux) drive(out ladder.Twist, mode ladder.Mode) {
	if mode != ladder.Stop {
		m.forwarded = m.policy
		if m.ladder.FollowsCautious() {
			m.forwarded = m.cautious
		}
	}
	if mode != ladder.Policy {
		m.forwarded.drive.Acceleration, m.forwarded.drive.Jerk = 0, 0
	}
	m.send(out, &m.forwarded)
}

func (m *mux) publishMode() {
	m.mode.Data = string(m.announced.Mode)
	m.modeTopic.Publish(&m.mode)
}

// lastWords keeps the base from rolling on with the last command.
func (m *mux) lastWords() {
	if m.announced.Mode != ladder.Stop {
		m.drive(ladder.Twist{}, ladder.Stop)
		m.announced.Mode = ladder.Stop
		m.publishMode()
	}
}

func (m *mux) diagnose() msgs.DiagnosticStatus {
	decision := m.ladder.Decision()
	speed := m.ladder.SpeedLimit(m.now())
	return msgs.DiagnosticStatus{
		Level:   severity(decision),
		Message: fmt.Sprintf("%s: %s", decision.Mode, decision.Reason),
		Values: []msgs.KeyValue{
			{Key: "mode", Value: string(decision.Mode)},
			{Key: "cautious_source", Value: m.config.cautiousSource},
			{Key: "refused_commands", Value: strconv.Itoa(m.refused)},
			{Key: "stale_commands", Value: strconv.Itoa(m.stale)},
			{Key: "speed_limit", Value: strconv.FormatFloat(speed, 'g', 3, 64)},
		},
	}
}

// severity is OK for a robot that is driven or parked, and an error for one that
// is held against its policy's will.
func severity(decision ladder.Decision) msgs.Level {
	switch decision.Reason {
	case ladder.Trusted, ladder.PolicySilent:
		return msgs.LevelOK
	case ladder.StopRequested, ladder.CautiousSilent:
		return msgs.LevelError
	}
	return msgs.LevelWarn
}
