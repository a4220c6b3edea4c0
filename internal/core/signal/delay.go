package signal

import "time"

// usualDelay is the lateness, on the receive clock, that a reading may have and
// still line up. A fit takes jitter of this size for noise.
const usualDelay = 100 * time.Millisecond

// delay notices readings that were held up on their way while other topics were
// not, and so meet commands from their future. A stall of every topic, as of a
// simulator, leaves the order of arrival right, and is no delay.
type delay struct {
	behind time.Duration // how late the latest reading is; zero when in step
	until  time.Duration // the driving time at which a lasting delay becomes the usual one
	pace   float64       // receive time for a unit of driving time
	others time.Duration // when another topic was last heard
}

// observe takes the step to a reading that g has yet to drive. Since the reading
// before, some other topic was heard over a span, and the last of them at latest.
func (d *delay) observe(g *ager, step, span, latest time.Duration) {
	d.others = max(d.others, latest)
	if step <= 0 || g.drivenSum == 0 {
		return
	}
	if d.behind == 0 { // the wait for a late reading says nothing of the pace
		d.pace = min(g.receivedSum/g.drivenSum, 1e3)
	}
	due := time.Duration(float64(step) * d.pace)
	late := g.now.received - g.latest.received - due
	switch {
	case d.behind > 0:
		if d.behind += late; d.behind < usualDelay/4 || g.now.driven > d.until {
			d.behind = 0
		}
	case late > usualDelay && span > due+usualDelay/2:
		d.behind, d.until = late, g.now.driven+late+longestBurst/2
	}
}

// misaligns reports whether the latest reading has met a message that came after its time.
func (d *delay) misaligns(now moment) bool { return d.behind > 0 && d.others > now.received-d.behind }
