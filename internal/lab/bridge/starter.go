package bridge

import "time"

// settleTime is how long the mux must have passed the policy. It outlasts the
// mux's default ramp, which follows any fallback during the start-up.
const settleTime = time.Second

// starter holds the robot on the start line while the other nodes find each
// other. The mux is cautious until then, which would pass for a swap.
type starter struct {
	timeout           time.Duration
	answered, trusted streak
}

// streak times a condition.
type streak struct {
	holds bool
	since time.Duration
}

// lasted reports whether the condition has held, at every call, for span.
func (s *streak) lasted(holds bool, now, span time.Duration) bool {
	if !s.holds {
		s.since = now
	}
	s.holds = holds
	return holds && now-s.since >= span
}

// clear reports whether to set off. Without an answer on cmd_vel it never does,
// since nothing could move the robot.
func (s *starter) clear(now time.Duration, answered, trusted bool) bool {
	settled := s.trusted.lasted(answered && trusted, now, settleTime)
	timedOut := s.answered.lasted(answered, now, s.timeout)
	return settled || timedOut
}
