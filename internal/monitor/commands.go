package monitor

import (
	"time"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// discoveryTime is how much sooner than the monitor a new mux may find the base.
	discoveryTime = 3 * time.Second
	// A command is overdue after this many of the usual intervals, which are averaged
	// over about commandMemory. They are counted in readings, so that neither commands
	// that come in bursts nor a simulator's pace changes them.
	overdueIntervals = 1.25
	commandMemory    = 8
	// The robot does what no command explains when, since one became overdue, its
	// score has grown by a threshold, from at least half of one, or the evidence by this much.
	unexplainedEvidence = 0.2
	// A silence of more than this many intervals is no jitter. If most of its commands
	// then come together, they were held up; otherwise the publisher had paused.
	heldUpIntervals = 3
	// lingerReadings are doubted after the commands return, which makes a break in
	// the readings, so that the prediction starts afresh.
	lingerReadings = 3
)

// commandWatch tells when the base may have had commands that the monitor has not.
// They may be held up on the way, and a publisher that has just started reaches
// each subscriber at another moment.
type commandWatch struct {
	needed            bool // by the model
	timeout, patience time.Duration

	heard           bool
	heardAt         time.Duration
	since, usual    float64 // readings after the last command, and between two
	score, evidence float64 // before a command was overdue
	// doubtEnds is zero until the robot has moved unbidden in this silence.
	doubtEnds time.Duration
	readAt    float64 // the latest reading's own time
	// The intervals in the last silence, and the commands that came together after it.
	missed, together float64
	linger           int
}

func (c *commandWatch) hear(now time.Duration) {
	if c.since > 0 {
		c.missed, c.together = c.since/max(1, c.usual), 0
	}
	if c.together++; c.usual > 0 && c.missed > heldUpIntervals && c.together > c.missed/2 {
		c.linger = lingerReadings
	}
	if c.since > 0 && c.usual > 0 {
		c.usual += (min(c.since, 2*c.usual) - c.usual) / commandMemory
	} else if c.since > 0 && c.heard {
		c.usual = c.since
	}
	if now < c.doubtEnds {
		c.linger = lingerReadings
	}
	c.heard, c.heardAt, c.since, c.doubtEnds = true, now, 0, 0
}

// awaited reports that a model that predicts from commands has heard none.
func (c *commandWatch) awaited() bool { return c.needed && !c.heard }

// observe takes each reading's verdict and time. Motion that nothing explains, while a
// command is overdue, gets the benefit of the doubt once. If it lasts, it is a runaway.
func (c *commandWatch) observe(status *ood.Status, readAt float64, now time.Duration) {
	if readAt == c.readAt && status.Withheld {
		return // a repeat
	}
	c.readAt, c.linger = readAt, max(0, c.linger-1)
	c.since++
	if c.heard && now-c.heardAt <= c.timeout && (c.usual == 0 || c.since <= overdueIntervals*c.usual) {
		c.score, c.evidence = status.Score, status.Evidence
		return
	}
	unexplained := status.Score > max(c.score, status.Threshold/2)+status.Threshold || status.Evidence-c.evidence > unexplainedEvidence
	if c.needed && c.doubtEnds == 0 && unexplained {
		c.doubtEnds = now + c.patience
	} else if now < c.doubtEnds && !unexplained && status.Score < status.Threshold {
		c.doubtEnds = 0 // it was noise or a nudge, which must not use up the doubt
	}
}

func (c *commandWatch) doubted(now time.Duration) bool {
	return now < c.doubtEnds || c.needed && c.linger > 0
}
