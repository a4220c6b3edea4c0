package signal

import "time"

const (
	// paceMemory is how far back the pace of a replay is averaged. It is long
	// beside a burst, which then hardly moves it.
	paceMemory = 10 * time.Second
	// longestBurst is the most driving that may arrive all at once. Beyond it
	// the readings alone age a message, so a frozen receive clock hides nothing.
	longestBurst = 2 * time.Second
)

// moment is a time on the two clocks by which a message ages. Neither runs
// backwards.
type moment struct {
	driven   time.Duration // by the steps between readings
	received time.Duration
}

// ager tells how much driving has passed since a message arrived. The receive
// clock alone is wrong in a fast replay or a slow simulator, and the readings
// alone are wrong when they come in a burst, so a message is only as old as
// both agree.
type ager struct {
	now      moment
	previous moment // now, as of the reading before the latest
	latest   moment // now, as of the latest reading

	started bool
	raw     time.Duration // the caller's receive clock

	// Fading sums of recent steps, in seconds. Their ratio is the pace.
	drivenSum, receivedSum float64
}

// receive notes the arrival of any message.
func (g *ager) receive(received time.Duration) {
	if g.started {
		g.now.received += max(received-g.raw, 0)
	}
	g.started, g.raw = true, received
}

// drive notes a reading that lies step after the one before. At the first
// reading and across a jump backwards, the time waited stands in for the step.
func (g *ager) drive(step time.Duration) {
	waited := g.now.received - g.latest.received
	if step <= 0 {
		step = waited
	}
	g.now.driven += step
	g.previous, g.latest = g.latest, g.now

	keep := 1 - min(step.Seconds()/paceMemory.Seconds(), 1)
	g.drivenSum = keep*g.drivenSum + step.Seconds()
	g.receivedSum = keep*g.receivedSum + waited.Seconds()
}

// place returns the driving time of a message that arrived between the last
// two readings.
func (g *ager) place(received time.Duration) time.Duration {
	step, waited := g.latest.driven-g.previous.driven, g.latest.received-g.previous.received
	if waited == 0 {
		return g.latest.driven
	}
	before := float64(g.latest.received-received) * (float64(step) / float64(waited))
	return g.latest.driven - time.Duration(before)
}

// older reports whether, at the latest reading, more than limit has passed
// since then.
func (g *ager) older(then moment, limit time.Duration) bool {
	driven := g.latest.driven - then.driven
	if driven <= limit {
		return false
	}
	if driven-longestBurst > limit || g.receivedSum == 0 {
		return true
	}
	pace := max(g.drivenSum/g.receivedSum, 1)
	return pace*(g.latest.received-then.received).Seconds() > limit.Seconds()
}
