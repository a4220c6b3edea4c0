package signal

import (
	"math"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// patience is how long motion may go unexplained for want of commands, before it is a
	// runaway. A new mux may find the base this much sooner than it finds the monitor.
	patience = 3 * time.Second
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
	// A guess at what the base does must explain the readings for this long, since a
	// wrong one does so for a moment, as its prediction passes them.
	confirmation = 300 * time.Millisecond
)

// commandWatch tells when the base may follow other commands than the monitor has.
// They may be lost or held up on the way, a publisher that has just started reaches each
// subscriber at another moment, and in a silence some bases stop and others go on.
type commandWatch struct {
	timeout time.Duration
	// undecided says that it is not known which kind of base this is, and holds is the guess.
	undecided, holds bool

	now time.Duration // the driving time of the latest reading
	// lapsed says that at that reading the guess mattered.
	lapsed bool
	readAt float64 // its own time

	heard           bool
	heardAt         time.Duration
	since, usual    float64 // readings after the last command, and between two
	score, evidence float64 // before a command was overdue
	// The intervals in the last silence, and the commands that came together after it.
	missed, together float64
	linger           int
	doubt            doubt
	// bunched says that a command missed its reading, and came with the next.
	bunched bool
	command []float64 // at the reading before
}

// doubt is motion that nothing explains, while a command is overdue.
type doubt struct {
	open           bool
	began, refuted time.Duration // the first and the latest reading that was not explained
	guesses        int           // the times that the guess has changed since
}

// restart keeps only what is known of the base.
func (c *commandWatch) restart() {
	*c = commandWatch{timeout: c.timeout, undecided: c.undecided, holds: c.holds}
}

// assume returns the command that the base is taken to follow.
func (c *commandWatch) assume(s *value) float64 {
	if !c.undecided || s.port == nil || !s.arrival.heard || s.fresh() || !(math.Abs(s.get()) > 0) {
		return s.command()
	}
	c.lapsed = true
	if c.holds {
		return s.get()
	}
	return 0
}

// hear takes each message on a command topic.
func (c *commandWatch) hear() {
	if c.since > 0 {
		c.missed, c.together = c.since/max(1, c.usual), 0
	}
	c.together++
	heldUp := c.usual > 0 && c.missed > heldUpIntervals && c.together > c.missed/2
	c.bunched = c.usual > 0 && c.missed > overdueIntervals && c.together > 1
	if heldUp || c.doubting() {
		c.linger = lingerReadings
	}
	if c.since > 0 && c.usual > 0 {
		c.usual += (min(c.since, 2*c.usual) - c.usual) / commandMemory
	} else if c.since > 0 && c.heard {
		c.usual = c.since
	}
	c.heard, c.heardAt = true, c.now
	c.since, c.doubt = 0, doubt{}
}

// follow takes each reading's commands. A step among bunched ones reached the base at an unknown moment.
func (c *commandWatch) follow(s *ood.Sample) {
	if c.bunched && response.Stepped(c.command, s.Command) {
		c.linger = lingerReadings
	}
	c.bunched = false
	c.command = append(c.command[:0], s.Command...)
}

// observe takes each reading's verdict and time. Motion that nothing explains, while a
// command is overdue, gets the benefit of the doubt once. If it lasts, it is a runaway.
func (c *commandWatch) observe(status *ood.Status, readAt float64) {
	if readAt == c.readAt && status.Withheld {
		return // a repeat
	}
	c.readAt, c.linger = readAt, max(0, c.linger-1)
	c.since++
	if !c.heard || c.now-c.heardAt <= c.timeout && (c.usual == 0 || c.since <= overdueIntervals*c.usual) {
		c.score, c.evidence = status.Score, status.Evidence
		return
	}
	grown := status.Score > max(c.score, status.Threshold/2)+status.Threshold
	unexplained := grown || status.Evidence-c.evidence > unexplainedEvidence
	switch d := &c.doubt; {
	case !d.open && unexplained:
		*d = doubt{open: true, began: c.now, refuted: c.now}
		c.evidence = status.Evidence
		c.guess()
	case !d.open:
	case !c.doubting():
		c.holds = c.holds && !c.lapsed
	case unexplained || status.Score >= status.Threshold:
		d.refuted = c.now
		if c.now-d.began > time.Duration(d.guesses)*patience/2 {
			c.guess()
		}
	case d.guesses == 0 || c.now-d.refuted >= confirmation:
		*d = doubt{} // it was noise, a nudge or a wrong guess, which must not use up the doubt
	}
}

// guess takes the base for the other kind, if that could explain anything.
func (c *commandWatch) guess() {
	if c.lapsed {
		c.holds = !c.holds
		c.doubt.guesses++
	}
}

func (c *commandWatch) doubting() bool { return c.doubt.open && c.now-c.doubt.began < patience }

// doubted reports whether the latest reading's commands may not be the base's.
func (c *commandWatch) doubted() bool { return c.doubting() || c.linger > 0 }
