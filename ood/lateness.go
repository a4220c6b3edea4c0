package ood

import (
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/evidence"
)

const (
	// A base may answer its commands up to lateSeconds late, as when its computer is busy.
	lateSeconds = 0.5
	// Once it has been on time for punctualSeconds of driving, it is excused for
	// excusedSeconds, and then not for trustSeconds.
	punctualSeconds = 3
	excusedSeconds  = 1.5
	trustSeconds    = 300
	// A late reading may miss the predictions by this many standard deviations.
	lateSigmas = 5
	// Evidence below this is what a healthy robot has.
	quietEvidence = 0.5
)

// lateness tells a base that was late once from one that has changed. A late base does
// what was predicted a moment ago, and the evidence against it comes all at once.
type lateness struct {
	predictions [][]float64 // a ring of the latest ones, for each signal
	next        int
	strays      bool // the latest reading fitted none of them
	// For how many seconds the readings have fitted those, and the evidence has not been quiet.
	fitted, risen float64
	// distrust is the driving left until the base can be excused anew.
	distrust float64
}

func newLateness(signals int, rate float64) lateness {
	l := lateness{distrust: punctualSeconds}
	for range signals {
		l.predictions = append(l.predictions, make([]float64, 1+int(lateSeconds*rate)))
	}
	return l
}

// step takes each reading that is evidence.
func (l *lateness) step(values []float64, dt float64, d *evidence.Detector, gathered float64) {
	l.fitted += dt
	l.risen += dt
	if gathered <= quietEvidence {
		l.risen = 0
	}
	if d.Driving {
		l.distrust = max(0, l.distrust-dt)
	}
	l.next++
	strayed := l.strays
	l.strays = false
	for i, ring := range l.predictions {
		predicted, r := d.Expected[i].Value, &d.Residuals[i]
		ring[l.next%len(ring)] = predicted
		margin := lateSigmas * math.Hypot(r.Jitter, r.Sigma)
		if math.Abs(values[i]-predicted) > margin {
			l.strays = l.strays || values[i] < slices.Min(ring)-margin || values[i] > slices.Max(ring)+margin
		}
	}
	if strayed && l.strays { // one alone may be noise
		l.fitted = 0
	}
}

// excuse reports whether lateness accounts for the evidence of an alarm.
func (l *lateness) excuse() bool {
	if l.distrust == 0 && l.risen <= lateSeconds && l.fitted >= l.risen+lateSeconds {
		l.distrust = trustSeconds
	}
	excused := trustSeconds - l.distrust
	return excused < excusedSeconds && l.fitted > excused
}
