package evidence

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// Caution is the evidence above which the flag rises for a while. Above 1 it latches.
const Caution = 0.5

// DefaultBudget is one false alarm in 40 hours of driving, a working week: each costs a person a reset.
const DefaultBudget = 1.0 / 40

// The tests, each of which has its own limits.
const (
	// direct is the greatest CUSUM among the signals that follow a command of their own, or never move.
	direct = iota
	// indirect is the greatest among the others, which only the regression predicts.
	indirect
	// slowTests is the first of the moving averages.
	slowTests
	tests = slowTests + len(memories)
)

const (
	// cautionsPerHour is the budget of cautions.
	cautionsPerHour = 6
	// confidence is that with which a counted budget holds.
	confidence = 0.9
	// A log of shortSeconds doubles the square of each limit.
	shortSeconds = 100
	// The direct test's limits follow a log that stays far below them, down to topFactor times its peaks. A log of
	// priorSeconds can halve the height of a caution, and none takes it below leastShare of the prior.
	topFactor, priorSeconds, leastShare = 1.5, 500, 0.2
	// leastAlarm is more than one reading can add to the direct test.
	leastAlarm = 8
	// A slow test's usual size is taken as at least leastUsual for each score, in the root mean square, and
	// it never cautions below leastDistance: a quiet log of one day says little of the next.
	leastUsual, leastDistance = 0.45, 2.8
	// A limit lies at least peakMargin above the peak that it must pass.
	peakMargin = 1.2
	// A gross score lies at least leastGross above the usual one, which is the root of the number of signals.
	leastGross = 8.5
	// keptPeaks bounds each test's tally, however long the log.
	keptPeaks = 256
)

// priors are the limits that suited other robots, for a caution and for an alarm at the default budget.
// Those of the slow tests count standard deviations above the usual size.
var priors = [tests]Limit{direct: {9, 15}, indirect: {60, 120}, slowTests: {0.85, 14}, slowTests + 1: {1.5, 4}}

// Limit holds the two heights of one test.
type Limit struct{ Caution, Alarm float64 }

// unlimited is the limit of a model that awaits its calibration, and cuts off no peak.
var unlimited = Limit{math.MaxFloat32, 2 * math.MaxFloat32}

// Evidence maps a test's statistic onto one scale for all tests, on which its heights are Caution and 1.
func (l Limit) Evidence(statistic float64) float64 {
	if statistic <= l.Caution {
		return Caution * statistic / l.Caution
	}
	return Caution + (1-Caution)*(statistic-l.Caution)/(l.Alarm-l.Caution)
}

// statistic is the inverse of Evidence.
func (l Limit) statistic(evidence float64) float64 {
	if evidence <= Caution {
		return evidence / Caution * l.Caution
	}
	return l.Caution + (evidence-Caution)/(1-Caution)*(l.Alarm-l.Caution)
}

// Record is how the tests behaved in healthy driving.
type Record struct {
	Seconds float64
	// Usual is the root mean square of each test.
	Usual [tests]float64
	// Seen holds the heights that each test passed no more often than the budgets allow.
	Seen [tests]Limit
	// Gross is that of the lasting score, for a caution.
	Gross float64
}

// Tally makes a Record. It takes one peak from each excursion, which ends when the test has fallen to half of it.
type Tally struct {
	Seconds float64
	// peaks holds each test's highest peaks, highest first.
	// The lasting score comes after the tests.
	peaks       [tests + 1][]float64
	top, bottom [tests + 1]float64
	squares     [tests]float64
}

// Observe takes the state of a detector that has just stepped.
func (t *Tally) Observe(d *Detector) {
	if !d.Driving {
		return
	}
	t.Seconds += 1 / d.model.Rate
	for k, x := range &d.statistics {
		t.squares[k] += x * x / d.model.Rate
		t.follow(k, x)
	}
	t.follow(tests, d.lasting)
}

func (t *Tally) follow(k int, x float64) {
	switch {
	case x > t.top[k] && x > t.bottom[k]:
		t.top[k] = x
	case x < t.top[k]/2:
		t.close(k)
		fallthrough
	case t.top[k] == 0:
		t.bottom[k] = x
	}
}

func (t *Tally) close(test int) {
	peaks := &t.peaks[test]
	place, _ := slices.BinarySearchFunc(*peaks, t.top[test], func(a, b float64) int { return cmp.Compare(b, a) })
	if t.top[test] > 0 && place < keptPeaks {
		*peaks = slices.Insert(*peaks, place, t.top[test])[:min(len(*peaks)+1, keptPeaks)]
	}
	t.top[test], t.bottom[test] = 0, 0
}

// EndRun closes the excursions that are under way.
func (t *Tally) EndRun() {
	for k := range t.peaks {
		t.close(k)
	}
}

// peak returns the rank-th highest peak of a test, counted from 0, or zero.
func (t *Tally) peak(test, rank int) float64 {
	if peaks := t.peaks[test]; rank < len(peaks) || len(peaks) == keptPeaks {
		return peaks[min(rank, keptPeaks-1)]
	}
	return 0
}

// Record sums the tally up, for a budget of so many false alarms an hour.
func (t *Tally) Record(perHour float64) Record {
	t.EndRun()
	r, hours := Record{Seconds: t.Seconds}, t.Seconds/3600
	r.Gross = t.peak(tests, int(max(cautionsPerHour, perHour)*hours))
	for k := range tests {
		r.Usual[k] = math.Sqrt(t.squares[k] / t.Seconds)
		r.Seen[k].Caution = t.peak(k, int(max(cautionsPerHour, perHour)*hours))
		r.Seen[k].Alarm = t.peak(k, allowed(perHour*hours/float64(tests)))
	}
	return r
}

// allowed returns the most events that may be seen, if their mean is to be under a budget with
// the confidence. That is Garwood's bound for a Poisson count. It is zero where even none would not prove that.
func allowed(budget float64) (events int) {
	for events < keptPeaks && (distuv.Poisson{Lambda: budget}).CDF(float64(events+1)) <= 1-confidence {
		events++
	}
	return events
}

// Plus returns the record of both drives.
func (r Record) Plus(other Record) Record {
	r.Seconds, r.Gross = r.Seconds+other.Seconds, max(r.Gross, other.Gross)
	for k, seen := range other.Seen {
		r.Usual[k] = max(r.Usual[k], other.Usual[k])
		r.Seen[k] = Limit{max(r.Seen[k].Caution, seen.Caution), max(r.Seen[k].Alarm, seen.Alarm)}
	}
	return r
}

// Calibrate sets the limits for so many false alarms an hour. Each is the one that suited other
// robots, raised where the record is short, and raised again above what the record has seen.
func (m *Model) Calibrate(r Record, perHour float64) {
	m.Record = r
	short := math.Sqrt(1 + shortSeconds/r.Seconds)
	m.Gross = short * max(peakMargin*r.Gross, leastGross+math.Sqrt(float64(len(m.Signals))))
	scores := float64(max(1, floats.Count(stats.Positive, m.Slow.Sigma)))
	// A test's tail is taken to be exponential, so its limit is linear in the logarithm of the budget.
	strictness := max(0, math.Log(cautionsPerHour/perHour)/math.Log(cautionsPerHour/DefaultBudget))
	for k, prior := range priors {
		l, seen := &m.Limits[k], r.Seen[k]
		caution, alarm := short*prior.Caution, short*(prior.Caution+strictness*(prior.Alarm-prior.Caution))
		if k == direct {
			// The longer a log stays far below the prior, the more the log counts. An alarm costs more, and follows less.
			least := max(leastShare, priorSeconds/(priorSeconds+r.Seconds))
			caution *= stats.Clamp(topFactor*seen.Caution/prior.Caution, least, 1)
			alarm = max(leastAlarm, alarm*math.Sqrt(stats.Clamp(topFactor*seen.Alarm/prior.Caution, least, 1)))
		} else if k >= slowTests {
			// A distance over so many scores varies about its usual size by about 1/√scores of that.
			// Beyond an hour, the log counts for more and more.
			usual := max(r.Usual[k], leastUsual*math.Sqrt(scores*min(1, 3600/r.Seconds)))
			deviation := usual / math.Sqrt(scores)
			caution, alarm = max(leastDistance, usual+caution*deviation), usual+alarm*deviation
		}
		l.Caution = max(caution, peakMargin*seen.Caution)
		l.Alarm = max(l.Caution+alarm-caution, peakMargin*max(l.Caution, r.Seen[k].Alarm))
	}
}
