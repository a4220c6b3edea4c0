package ladder

import "time"

const (
	// driftRatio lets two clocks part by one part in this many, twice what NTP slews.
	driftRatio = 1000
	// restartSilence is the pause after which stamps that have gone backwards are
	// taken for a new clock. A delay alone never turns them back.
	restartSilence = 10 * time.Second
)

// Stamps tells how late one source's commands are. Its clock need not be ours, so a
// command is late by what its offset from our clock exceeds the usual one.
type Stamps struct {
	// A step of the system time moves a local source's stamps against the steady
	// clock, and a remote one's against ROS time. A delay moves them against both.
	steady, ros offset

	heard, rewound    bool
	heardAt, previous time.Duration
}

// Stale takes the stamp of a command that arrived at now, or rosNow in ROS time, and
// reports whether it is more than tolerance late. Unstamped commands never are.
func (s *Stamps) Stale(now, rosNow, stamp, tolerance time.Duration) bool {
	if stamp == 0 {
		return false
	}
	elapsed := now - s.heardAt
	rewound := s.rewound || stamp < s.previous
	if !s.heard || rewound && elapsed >= restartSilence {
		s.steady, s.ros, elapsed = offset{usual: now - stamp}, offset{usual: rosNow - stamp}, 0
	}
	stale := min(s.steady.excess(now-stamp, elapsed), s.ros.excess(rosNow-stamp, elapsed)) > tolerance
	s.heard, s.heardAt, s.previous, s.rewound = true, now, stamp, rewound && stale
	return stale
}

// offset follows the least difference between a clock and the stamps. It takes two
// commands in a row to lower it, so one stamp from the future does no harm.
type offset struct{ usual, previous time.Duration }

func (o *offset) excess(difference, elapsed time.Duration) time.Duration {
	o.usual = min(o.usual+elapsed/driftRatio, max(difference, o.previous))
	o.previous = difference
	return difference - o.usual
}
