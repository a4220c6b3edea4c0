package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// pingPeriod lets every process go back to sleep between pings, as on a robot.
	pingPeriod = 2 * time.Millisecond
	// pingTimeout is when a ping counts as lost.
	pingTimeout = 200 * time.Millisecond
	// warmUp is how many answers each contender gives before any is timed.
	warmUp = 100
	// heartbeatPeriod is the monitor's, whose flag the muxes need.
	heartbeatPeriod = 100 * time.Millisecond
	// pingDepth is ROS 2's default.
	pingDepth = 10
)

// contender is a node whose round trip is timed.
type contender struct {
	name, namespace string
	process         process
	// scores is set if it answers readings with scores, and not commands with commands.
	scores bool

	ping    func()
	waiting bool
	sentAt  time.Duration
	answers int
	times   []time.Duration
	lost    int
	memory  footprint
}

// race pings the contenders one at a time, in a fresh order each round, so that
// whatever else the machine does falls on all of them alike.
type race struct {
	contenders []*contender
	drive      []ood.Sample
	pings      int

	node   *ros.Node
	random *rand.Rand
	round  []int
	timing bool
	moved  time.Duration // when the slowest contender last answered
	least  int           // its answers
}

func (r *race) setup(n *ros.Node) {
	r.node, r.random, r.moved = n, rand.New(rand.NewPCG(1, 1)), n.Steady()
	for _, c := range r.contenders {
		if c.scores {
			r.connectMonitor(c)
		} else {
			r.connectMux(c)
		}
	}
	n.Every(pingPeriod, r.tick)
}

func (r *race) connectMux(c *contender) {
	policy := ros.Advertise[msgs.Twist](r.node, c.namespace+"/cmd_vel_policy", ros.Latched())
	command := new(msgs.Twist)
	c.ping = func() {
		command.Linear.X++ // so that neither a zero nor a late answer is taken for this one
		policy.Publish(command)
	}
	ros.Subscribe(r.node, c.namespace+"/cmd_vel", ros.Reliable(pingDepth), func(m *msgs.Twist) {
		if *m == *command {
			r.answered(c)
		}
	})
	fallback := ros.Advertise[msgs.Bool](r.node, c.namespace+"/ood_monitor/fallback", ros.Latched())
	r.node.Every(heartbeatPeriod, func() { fallback.Publish(new(msgs.Bool)) })
}

func (r *race) connectMonitor(c *contender) {
	robot := newRobot(r.node, c.namespace, r.drive, pingDepth)
	c.ping = robot.sendReading
	ros.Subscribe(r.node, c.namespace+"/score", ros.Reliable(pingDepth), func(*msgs.Float64) {
		r.answered(c)
		robot.sendCommand() // now, since just before a ping it would leave the monitor warm
	})
}

func (r *race) answered(c *contender) {
	if !c.waiting {
		return
	}
	if r.timing {
		c.times = append(c.times, r.node.Steady()-c.sentAt)
	}
	c.waiting = false
	c.answers++
}

// tick pings the next contender, unless its last answer is still awaited.
func (r *race) tick() {
	if len(r.round) == 0 {
		r.review()
		r.round = r.random.Perm(len(r.contenders))
	}
	c := r.contenders[r.round[0]]
	r.round = r.round[1:]
	if c.waiting && r.node.Steady()-c.sentAt < pingTimeout {
		return
	}
	if c.waiting && r.timing {
		c.lost++
	}
	c.waiting, c.sentAt = true, r.node.Steady()
	c.ping()
}

// review ends the warm-up, or the race.
func (r *race) review() {
	slowest := slices.MinFunc(r.contenders, func(a, b *contender) int { return a.answers - b.answers })
	if slowest.answers > r.least {
		r.least, r.moved = slowest.answers, r.node.Steady()
	}
	r.timing = r.least >= warmUp
	if r.node.Steady()-r.moved > startupTime {
		r.node.Quit(fmt.Errorf("%s has not answered for %v", slowest.name, startupTime))
	}
	if !slices.ContainsFunc(r.contenders, func(c *contender) bool { return len(c.times) < r.pings }) {
		r.node.Quit(nil)
	}
}
