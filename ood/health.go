package ood

import "cmp"

const (
	// One backward jump is a bag that loops. This many, each within jumpMemory
	// seconds of the last, are two publishers or a broken clock.
	repeatedJumps = 3
	jumpMemory    = 2.0
	// More than half of unjudgedSeconds lost is a fault. They are kept in slots.
	unjudgedSeconds = 5.0
	unjudgedSlots   = 40
	// Impossible values raise the flag once they outlast a knock, long before they
	// can count as a runaway.
	knockSeconds  = 0.2
	knockReadings = 2
)

// health turns what the screen finds into faults, and holds the current one.
type health struct {
	period, gap, healthyWindow float64
	// Rates below slowest and above fastest are faults, unless fastest is zero.
	slowest, fastest float64

	finding         // the current fault
	healthy float64 // seconds of readings since it was last seen
	missed  finding // why time last went unjudged

	jumps     int
	sinceJump float64
	stuck     int // readings withheld since time last advanced
	// Repeats cannot make the rate too high, nor can a parked robot's equal readings,
	// taken for repeats, make it too low.
	all, distinct rateMeter
	unjudged      unjudged
}

func newHealth(m *model, options Options) health {
	period := 1 / m.Rate
	meter := rateMeter{enough: rateIntervals(period)}
	h := health{period: period, gap: longestInterval(options.Timeout, period), all: meter, distinct: meter}
	// One interval must never be enough to clear a fault.
	h.healthyWindow = max(options.HealthyWindow, h.gap)
	if options.RateTolerance > 0 {
		h.slowest = cmp.Or(m.Cadence.Slowest, m.Rate) / options.RateTolerance
		h.fastest = cmp.Or(m.Cadence.Fastest, m.Rate) * options.RateTolerance
	}
	return h
}

func (h *health) raise(found finding) {
	h.finding, h.healthy = found, 0
}

func (h *health) raiseFault(fault Fault) { h.raise(finding{fault: fault, signal: -1}) }

// observe takes each admission, and why the monitor was blind for it, if it was.
// Of several faults, the last and most specific stands.
func (h *health) observe(a admission, blind finding, inhibited bool) {
	switch a.order {
	case opening:
	case afterGap:
		h.raiseFault(FaultStale)
	case afterJump:
		h.jumped()
	default:
		h.sinceJump += a.dt
		h.healthy += a.dt
		if h.healthy > h.healthyWindow {
			h.finding = finding{}
		}
		// Rests under an inhibit must not make up for the driving between them.
		if !inhibited || blind.fault != FaultNone {
			h.checkUnjudged(a.dt, blind)
		}
		h.checkRate(a)
	}
	if a.impossible > max(knockReadings, int(knockSeconds/h.period)) {
		h.raise(finding{fault: FaultImpossible, signal: a.culprit})
	}
}

func (h *health) checkUnjudged(dt float64, blind finding) {
	// Readings are withheld for a moment after any trouble, which is then still to blame.
	settling := blind.fault == FaultUnjudged && h.unjudged.lost > dt/2 && h.missed.detail != ""
	if blind.fault != FaultNone && !settling {
		h.missed = blind
	}
	lifted := h.missed.fault == FaultInhibited && blind.fault == FaultNone
	if h.unjudged.add(dt, blind.fault != FaultNone) > unjudgedSeconds/2 && !lifted {
		h.raise(h.missed)
	}
}

func (h *health) jumped() {
	if h.sinceJump > jumpMemory {
		h.jumps = 0
	}
	h.jumps++
	h.sinceJump = 0
	if h.jumps >= repeatedJumps {
		h.raiseFault(FaultTimeJumps)
	}
}

func (h *health) checkRate(a admission) {
	if h.stuck++; a.dt > 0 || !a.suspend {
		h.stuck = 0
	}
	slow := h.all.add(a.dt) < h.slowest
	fast := a.order != repeated && h.distinct.add(a.dt) > h.fastest && h.fastest > 0
	if slow || fast || h.stuck >= max(minRateIntervals, int(h.gap/h.period)) {
		h.raiseFault(FaultRate)
	}
}

// unjudged is a sliding sum of the time that went unscored.
type unjudged struct {
	slots  [unjudgedSlots]float64
	newest int
	filled float64 // seconds in the newest slot
	lost   float64
}

// add notes the last dt seconds, and returns the sum.
func (u *unjudged) add(dt float64, lost bool) float64 {
	const slot = unjudgedSeconds / unjudgedSlots
	for u.filled = min(u.filled+dt, unjudgedSeconds); u.filled >= slot; u.filled -= slot {
		u.newest = (u.newest + 1) % unjudgedSlots
		u.lost, u.slots[u.newest] = u.lost-u.slots[u.newest], 0
	}
	if lost {
		u.slots[u.newest] += dt
		u.lost += dt
	}
	return u.lost
}
