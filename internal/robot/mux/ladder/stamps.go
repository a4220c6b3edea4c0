package ladder

import "time"

const (
	// otherClock is how far from our ROS time a stamp must be to pass for another
	// clock's, such as a simulator's. Anything nearer may be a delay.
	otherClock = time.Minute
	// driftRatio lets two clocks part by one part in this many, twice what NTP slews.
	driftRatio = 1000
	// restartSilence is the pause after which stamps that have gone backwards are
	// taken for a new clock. A delay alone never turns them back.
	restartSilence = 10 * time.Second

	// A velocity smoother goes on after its own input has ended. It holds the speed for
	// holdTime, which is Nav2's velocity_timeout, and ramps down. Meanwhile it repeats
	// the last stamp, or stamps further and further ahead.
	holdTime = time.Second
	// longestRamp is a stop from 2 m/s at 0.1 m/s², far gentler than any robot's.
	longestRamp = 20 * time.Second
	// settleTime is how long stamps must keep a steady lead to pass for a clock's step.
	settleTime = 10 * time.Second
)

// Stamps tells whether one source's commands are old. Its clock need not be ours, so a
// command is also late by what its offset from our clock exceeds the usual one.
type Stamps struct {
	// A step of the system time moves a local source's stamps against the steady
	// clock, and a remote one's against ROS time. A delay moves them against both.
	steady, ros offset

	heard, rewound    bool
	heardAt, previous time.Duration
	command           Twist
	// allowed is how late the previous stamp may grow, while it is repeated.
	allowed time.Duration
}

// Stale takes a command and its stamp, which arrived at now, or rosNow in ROS time, and
// reports whether it is more than tolerance late. A repeat of a fresh stamp has holdTime
// more, from the last change of the command. Unstamped commands are never stale.
func (s *Stamps) Stale(now, rosNow, stamp, tolerance time.Duration, command Twist) bool {
	if stamp < holdTime+tolerance { // a smoother adds its hold to a missing stamp too
		return false
	}
	repeated := stamp == s.previous
	if !repeated {
		s.allowed = tolerance
	}
	s.rewound = s.rewound || stamp < s.previous
	late := s.lateness(now, rosNow, stamp, tolerance)
	stale := late > s.allowed
	if !stale && (!repeated || command != s.command) {
		s.allowed = tolerance + min(late+holdTime, longestRamp)
	}
	s.previous, s.command = stamp, command
	s.rewound = s.rewound && stale
	return stale
}

func (s *Stamps) lateness(now, rosNow, stamp, tolerance time.Duration) time.Duration {
	age, elapsed := rosNow-stamp, now-s.heardAt
	near := age.Abs() < otherClock
	if !s.heard || s.rewound && elapsed >= restartSilence {
		sourceNow := stamp
		if near {
			sourceNow = rosNow
		}
		s.steady, s.ros = offset{usual: now - sourceNow}, offset{usual: rosNow - sourceNow}
		elapsed = 0
	}
	s.heard, s.heardAt = true, now
	late := min(s.steady.excess(now-stamp, elapsed, tolerance), s.ros.excess(age, elapsed, tolerance))
	if near {
		return max(late, age)
	}
	return late
}

// offset follows the usual difference between a clock and the stamps. It drifts either
// way, and steps only down, to a difference that has settled. So stamps from the future
// do not make the next ones look late.
type offset struct {
	usual time.Duration
	// The differences have stayed within the tolerance of level for held, and most
	// was the greatest of them.
	level, held, most time.Duration
}

func (o *offset) excess(difference, elapsed, tolerance time.Duration) time.Duration {
	drift := elapsed / driftRatio
	o.usual = min(o.usual+drift, max(o.usual-drift, difference))
	o.held += min(elapsed, tolerance) // a pause shows nothing
	o.most = max(o.most, difference)
	if (difference - o.level).Abs() > tolerance {
		o.level, o.most = difference, difference
		o.held = 0
	}
	if o.held >= settleTime {
		o.usual = min(o.usual, o.most)
	}
	return difference - o.usual
}
