package main

import (
	"fmt"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	soakNamespace = "/soak"
	// streamDepth is the monitor's default queue.
	streamDepth = 1000
	// streamTick is how often the readings that are due go out, and maxBurst bounds
	// them, so that a stall of this program does not flood the nodes.
	streamTick, maxBurst = time.Millisecond, 8
	// maxBacklog pauses the stream before a queue must drop its oldest reading. A
	// machine that is too busy then shows as a low rate, and not as loss.
	maxBacklog = streamDepth / 2
	// readingsPerCommand gives the mux 250 Hz. It queues only a few commands, since
	// a late one is worse than none, and so is not made for kilohertz.
	readingsPerCommand = 10
	// quietTime without an answer means that no more will come.
	quietTime = time.Second
	// giveUpTime without an answer means that the missing ones are lost.
	giveUpTime = 10 * time.Second
)

// phase is how far a stream has come.
type phase int

const (
	greeting phase = iota // until both nodes answer
	settling              // until the answers to the greeting have stopped
	flowing
	draining
)

// stream sends the monitor readings with their commands, and the mux a policy's
// commands, and listens to what they publish in return, as a recorder would.
type stream struct {
	*soakCommand
	drive  []ood.Sample
	result soakResult

	node             *ros.Node
	robot            *robot
	policy           *ros.Topic[*msgs.Twist]
	command          msgs.Twist
	phase            phase
	started, heardAt time.Duration
}

func (s *stream) setup(n *ros.Node) {
	s.node, s.started, s.command.Linear.X = n, n.Steady(), 0.1
	s.robot = newRobot(n, soakNamespace, s.drive, streamDepth)
	s.policy = ros.Advertise[msgs.Twist](n, soakNamespace+"/cmd_vel_policy", ros.Reliable(streamDepth))
	qos := ros.Reliable(streamDepth)
	ros.Subscribe(n, soakNamespace+"/ood_monitor/status", qos, func(*msgs.Status) {})
	ros.Subscribe(n, soakNamespace+"/ood_monitor/score", qos, func(*msgs.Float64) {
		s.result.scores++
		s.heardAt = n.Steady()
	})
	ros.Subscribe(n, soakNamespace+"/forwarded", qos, func(m *msgs.Twist) {
		if m.Linear.X != 0 { // zeros are the mux's own
			s.result.forwarded++
		}
	})
	n.Every(heartbeatPeriod, s.advance)
	n.Every(streamTick, s.flow)
	n.Every(time.Second, s.sampleMemory)
}

func (s *stream) send() {
	s.robot.sendCommand()
	s.robot.sendReading()
	if s.result.readings%readingsPerCommand == 0 {
		s.policy.Publish(&s.command)
		s.result.commands++
	}
	s.result.readings++
}

func (s *stream) advance() {
	now := s.node.Steady()
	quiet := now-s.heardAt > quietTime
	switch {
	case s.phase == greeting && s.result.scores > 0 && s.result.forwarded > 0:
		s.phase = settling
	case s.phase == greeting && now-s.started > startupTime:
		s.node.Quit(fmt.Errorf("the nodes have not both answered in %v", startupTime))
	case s.phase == greeting:
		s.send()
	case s.phase == settling && quiet:
		s.phase, s.started, s.result = flowing, now, soakResult{nodes: s.result.nodes}
		s.sampleMemory()
	case s.phase == draining && quiet && s.result.scores >= s.result.readings,
		s.phase >= flowing && now-s.heardAt > giveUpTime:
		s.node.Quit(nil)
	}
}

func (s *stream) flow() {
	if s.phase != flowing {
		return
	}
	s.result.elapsed = s.node.Steady() - s.started
	due := min(s.Readings, int(s.result.elapsed.Seconds()*float64(s.Rate)))
	backlog := s.result.readings - s.result.scores
	s.result.backlog = max(s.result.backlog, backlog)
	for range min(maxBurst, due-s.result.readings, maxBacklog-backlog) {
		s.send()
	}
	if s.result.readings == s.Readings {
		s.phase, s.heardAt = draining, s.node.Steady()
	}
}

func (s *stream) sampleMemory() {
	if s.phase < flowing {
		return
	}
	for _, f := range s.result.nodes {
		if err := f.sample(); err != nil {
			s.node.Quit(err)
		}
	}
}
