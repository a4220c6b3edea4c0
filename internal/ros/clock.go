package ros

import (
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// clockPatience allows for discovery, before a silent /clock is called missing.
const clockPatience = 3 * time.Second

const noClock = "use_sim_time is set, but nothing is heard on /clock, so ROS time stands still"

// clock is ROS time: the system's, or under use_sim_time the last /clock.
type clock struct {
	simulated   bool
	first, last time.Duration
	// missing is set once /clock is overdue, until it is heard.
	heard, missing bool
}

func (c *clock) parameters() param.Table {
	return param.Table{param.Bind("use_sim_time", &c.simulated, false,
		"Take ROS time from /clock. Heartbeats and time-outs keep to the steady clock.")}
}

func (n *Node) followClock() {
	c := &n.clock
	if !c.simulated {
		return
	}
	Subscribe(n, "/clock", BestEffort(1), func(m *msgs.Clock) {
		if c.last = m.Clock.Duration(); !c.heard {
			c.first = c.last
		}
		c.heard, c.missing = true, false
	})
	n.Every(clockPatience, func() {
		if !c.heard && !c.missing {
			c.missing = true
			n.Log.Warn().Msg(noClock)
		}
	})
}

// Now returns ROS time, since its epoch, for stamps. It can jump or pause, and
// under use_sim_time it is zero until /clock is first heard.
func (n *Node) Now() time.Duration {
	if n.clock.simulated {
		return n.clock.last
	}
	return time.Duration(n.Wall().UnixNano())
}

// Elapsed returns the time by which messages age: Steady, or under use_sim_time the ROS
// time since the first /clock. A message that outruns that one is thus not decades old.
func (n *Node) Elapsed() time.Duration {
	if n.clock.simulated {
		return n.clock.last - n.clock.first
	}
	return n.Steady()
}

// SimTime reports whether use_sim_time is set.
func (n *Node) SimTime() bool { return n.clock.simulated }

// Steady returns the time since an arbitrary start, for time-outs. It never
// jumps or pauses.
func (n *Node) Steady() time.Duration { return n.transport.Steady() }

// Wall returns the system time, whatever use_sim_time says.
func (n *Node) Wall() time.Time { return n.transport.Wall() }
