package ladder

import "time"

// Config holds the ladder's settings.
type Config struct {
	// HeartbeatTimeout is how long a flag stands, true or false, and a governor's speed.
	HeartbeatTimeout time.Duration
	// CommandTimeout is how long a source may be silent.
	CommandTimeout time.Duration
	// ZeroTime is how long zero is repeated after a stop begins. It is bounded so
	// that a mux further downstream can pass on to its other sources.
	ZeroTime time.Duration
	// RampTime is how long the policy takes to reach full speed after a start or a fallback.
	RampTime time.Duration
	// StartStopped holds the robot until the monitor first gives the all-clear.
	StartStopped bool
	// CautiousSource gives the cautious rung a source of its own, in place of the policy.
	CautiousSource bool
	// Limits bound the cautious rung, whatever its source.
	Limits Limits
	// ZeroVeto keeps the cautious source to the policy's speed, and stops it at the
	// policy's zero. It knows nothing of the obstacle or the zone that may be the reason.
	ZeroVeto bool
}

// DefaultConfig returns the mux's defaults: a fallback slows the policy to a crawl.
func DefaultConfig() Config {
	return Config{
		HeartbeatTimeout: 500 * time.Millisecond,
		CommandTimeout:   500 * time.Millisecond,
		ZeroTime:         time.Second,
		RampTime:         time.Second,
		Limits:           Limits{LinearSpeed: 0.1, AngularSpeed: 0.5, LinearAcceleration: 0.5, AngularAcceleration: 1.5},
		ZeroVeto:         true,
	}
}
