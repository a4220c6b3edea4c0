package signal

import "time"

// bootWindow bounds the first stamps of a simulator. A zero stamp before one of
// these was a time, and not the lack of one.
const bootWindow = time.Second

// clock gives the readings their times, counted from the first. It follows
// header stamps, jumps included, and bridges zero or stuck stamps with the
// receive clock.
type clock struct {
	started  bool
	now      time.Duration // the time of the latest reading
	received time.Duration // when that reading arrived
	stamp    time.Duration // the latest usable stamp
	stamped  time.Duration // the time given to the reading that bore it
	shared   int           // the later readings that have borne it too
}

// mostRepeats tells a message that was delivered twice or thrice from a parked
// robot whose stamps are stuck.
const mostRepeats = 2

// repeats reports whether a reading with the stamp and the values of the last one
// is that message again, which leaves the clock where it is.
func (c *clock) repeats(stamp time.Duration, same bool) bool {
	if c.shared++; stamp != c.stamp || !c.started {
		c.shared = 0
	}
	return same && stamp != 0 && c.shared <= mostRepeats
}

// advance moves the clock to a new reading and returns the step that it took.
func (c *clock) advance(stamp, received time.Duration) time.Duration {
	if !c.started {
		*c = clock{started: true, received: received, stamp: stamp}
		return 0
	}
	step := received - c.received
	c.received = received
	if stamp != 0 && stamp != c.stamp {
		byStamp := c.stamped + (stamp - c.stamp) - c.now
		if stamp < c.stamp { // a step back must not undo the bridging too
			byStamp = stamp - c.stamp
		}
		related := c.stamp != 0 || stamp <= bootWindow
		// Bridging may have run past the stamps, which is no jump backwards.
		overtaken := stamp > c.stamp && byStamp <= 0
		if related && !overtaken {
			step = byStamp
		}
		c.stamp, c.stamped = stamp, c.now+step
	}
	c.now += step
	return step
}
