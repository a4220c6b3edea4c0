package monitor

import (
	"time"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// discoveryTime is how much sooner than the monitor a new mux may find the base.
	discoveryTime = 3 * time.Second
	// The command topic is silent after this many of its usual intervals, which are
	// averaged over about commandMemory messages.
	silentIntervals = 3
	commandMemory   = 8
	// The robot does what no command explains when its score passes this many
	// thresholds, or the evidence has grown by this much since the last command.
	unexplainedScore    = 2
	unexplainedEvidence = 0.2
)

// commandWatch tells when silence on the command topic may not mean zero. A
// publisher that has just started reaches each subscriber at another moment, so
// the base may be driven by commands that the monitor cannot hear yet.
type commandWatch struct {
	needed            bool // by the model
	timeout, patience time.Duration

	heard          bool
	heardAt, usual time.Duration
	evidence       float64 // as the silence began
	// doubtEnds is zero until the robot has moved unbidden in this silence.
	doubtEnds time.Duration
}

func (c *commandWatch) hear(now time.Duration) {
	if interval := min(now-c.heardAt, c.timeout); c.usual > 0 {
		c.usual += (interval - c.usual) / commandMemory
	} else if c.heard {
		c.usual = interval
	}
	c.heard, c.heardAt, c.doubtEnds = true, now, 0
}

// awaited reports that a model that predicts from commands has heard none.
func (c *commandWatch) awaited() bool { return c.needed && !c.heard }

// observe takes the verdict on each reading. Motion that nothing explains, while
// the topic is silent, gets the benefit of the doubt once. If it lasts, it is a runaway.
func (c *commandWatch) observe(status *ood.Status, now time.Duration) {
	if c.heard && now-c.heardAt <= min(silentIntervals*c.usual, c.timeout) {
		c.evidence = status.Evidence
		return
	}
	unexplained := status.Score > unexplainedScore*status.Threshold || status.Evidence-c.evidence > unexplainedEvidence
	if c.needed && c.doubtEnds == 0 && unexplained {
		c.doubtEnds = now + c.patience
	}
}

func (c *commandWatch) doubted(now time.Duration) bool { return now < c.doubtEnds }
