package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// falseFlags bounds the chance that any robot of a healthy fleet is flagged.
	falseFlags = 0.05
	// leastChange is the smallest that is flagged, however sure it is.
	leastChange = 0.01
	// A ramp of largeChange over steadyPeriods or more is flagged on less proof.
	largeChange, steadyPeriods = 0.2, 3
	// leastDifference is the smallest from its peers for which a robot is flagged.
	// Healthy robots differ from birth by a few percent.
	leastDifference = 0.1
	// offsetHandicap names a change as one of gain where that explains it nearly as
	// well. For a signal that never varies, both say the same.
	offsetHandicap = 0.8
	// madToDeviation turns a median absolute deviation into a standard one.
	madToDeviation = 1.4826
)

// Status sums up a robot.
type Status string

// The statuses.
const (
	Changing Status = "changing" // it departs from its own past, and its peers do not
	Unlike   Status = "unlike"   // it is steady, but far from its peers
	Blind    Status = "blind"    // much of its motion could not be judged
	Steady   Status = "steady"
	Unknown  Status = "unknown" // it has too little past to compare with
)

func (s Status) gravity() int {
	return slices.Index([]Status{Unknown, Steady, Blind, Unlike, Changing}, s)
}

// Finding is the most telling of a robot's measures. Its figures are relative:
// -0.03 is 3% less.
type Finding struct {
	Status  Status `json:"status"`
	Signal  string `json:"signal"`
	Measure string `json:"measure"`
	// Change is against the robot's own past, at its latest log. For a robot that is
	// unlike its peers, or has no past, it is against those.
	Change   float64        `json:"change"`
	Interval stats.Interval `json:"interval"`
	// Since is the last date, or else log, before the change.
	Since string `json:"since"`
	// Peers is how far the robot lies from the fleet's median, over all its logs.
	Peers float64 `json:"against_peers"`
	// Significance is the change in standard errors.
	Significance float64 `json:"significance"`
	Trend        []Value `json:"trend"`

	// Fitted is the shape that was found in Trend. Only a change has one, or it would be drawn through noise.
	Fitted []Value `json:"fitted,omitempty"`

	// spread holds the fleet's trends.
	spread *spread
}

// Value is a measure in one period.
type Value struct {
	Period int     `json:"period"`
	Value  float64 `json:"value"`
}

// spread is the lowest and the highest tenth of the robots' trends.
type spread struct{ low, high []Value }

// compare orders findings, worst first.
func (f Finding) compare(other Finding) int {
	strength := func(f Finding) float64 {
		if f.Measure == Offset.String() {
			return offsetHandicap * f.Significance
		}
		return f.Significance
	}
	return cmp.Or(cmp.Compare(other.Status.gravity(), f.Status.gravity()), cmp.Compare(strength(other), strength(f)))
}

// Standing is one robot's place in the fleet.
type Standing struct {
	Name string `json:"name"`
	Finding
	Logs int `json:"logs"`
	// Alarms counts runs, and Watched is the seconds of driving that could alarm.
	Alarms  int     `json:"alarms"`
	Watched float64 `json:"watched_time"`
	// Blind is the seconds for which it moved, or may have, and could not be judged.
	Blind      float64   `json:"blind_time"`
	Unreadable []Failure `json:"unreadable"`
}

// Failure is a log that could not be read.
type Failure struct {
	Log   string `json:"log"`
	Error string `json:"error"`
}

// Result ranks a fleet.
type Result struct {
	// Robots are listed worst first.
	Robots []Standing `json:"robots"`
	// Common lists the signals that change in the whole fleet, which no one robot is
	// blamed for.
	Common []Finding `json:"common"`
	// Rollout is for the caller to add.
	Rollout *Rollout `json:"rollout,omitempty"`

	calendar calendar
}

// Rank compares robots that have been read. It fails if no log could be.
func Rank(info ood.Info, robots []Robot) (Result, error) {
	result := Result{Common: []Finding{}, calendar: newCalendar(robots)}
	for _, robot := range robots {
		result.Robots = append(result.Robots, newStanding(robot))
	}
	if !slices.ContainsFunc(result.Robots, func(s Standing) bool { return s.Logs > len(s.Unreadable) }) {
		return Result{}, result.emptyError()
	}
	var all [measures][]*series
	for measure := range measures {
		for watched := range info.Signals {
			all[measure] = append(all[measure], newSeries(robots, result.calendar, watched, measure))
		}
	}
	for watched, signal := range ood.Names(info.Signals) {
		var common Finding
		for measure := range measures {
			s := all[measure][watched]
			if s == nil {
				continue
			}
			j := judge{signal, measure, result.calendar, len(info.Signals) * int(measures) * len(robots)}
			j.robots(s, robots, result.Robots)
			if own := s.apartFrom(all[measure]); own != nil {
				j.apart(s, own, robots, result.Robots)
			}
			if f := j.past(s.common, fitTrends([][]point{s.common})[0], nil); f.compare(common) < 0 {
				common = f
			}
		}
		if common.Status == Changing {
			result.Common = append(result.Common, common)
		}
	}
	slices.SortStableFunc(result.Robots, func(a, b Standing) int { return a.compare(b.Finding) })
	return result, nil
}

func newStanding(robot Robot) Standing {
	s := Standing{Name: robot.Name, Logs: len(robot.Logs), Finding: Finding{Status: Unknown, Trend: []Value{}}, Unreadable: []Failure{}}
	if isBlind(robot.Logs) {
		s.Status = Blind
	}
	for _, log := range robot.Logs {
		s.Alarms, s.Watched, s.Blind = s.Alarms+log.alarms, s.Watched+log.watched, s.Blind+log.blind
		if log.err != nil {
			s.Unreadable = append(s.Unreadable, Failure{log.Path, log.err.Error()})
		}
	}
	return s
}

func (r Result) emptyError() error {
	for _, robot := range r.Robots {
		if len(robot.Unreadable) > 0 {
			return fmt.Errorf("no robot has a log that can be read; the first of %s: %s", robot.Name, robot.Unreadable[0].Error)
		}
	}
	return errors.New("the robots' folders hold no logs")
}

// judge makes findings of one series.
type judge struct {
	signal   string
	measure  Measure
	calendar calendar
	// tests is how many series of a robot the chance of a false flag is shared among.
	tests int
}

// robots gives each standing what the series says, if that is worse than it has.
func (j judge) robots(s *series, robots []Robot, standings []Standing) {
	trends, levels, spread := fitTrends(s.robots), s.levels(), j.spread(s)
	var distances []float64
	for _, level := range levels {
		if !math.IsNaN(level) {
			distances = append(distances, math.Abs(level))
		}
	}
	deviation := max(madToDeviation*stats.Median(distances), precision)
	for i, points := range s.robots {
		if points == nil {
			continue
		}
		findings := []Finding{j.past(points, trends[i], robots[i].Logs)}
		// Healthy sensors differ far more in their noise than in their scale.
		if len(distances) > 2 && j.measure != Vibration {
			findings = append(findings, j.peers(levels[i], deviation, len(distances)))
		}
		for _, f := range findings {
			if f.compare(standings[i].Finding) < 0 {
				f.Peers, f.spread = j.relative(levels[i]), spread
				standings[i].Finding = f
			}
		}
	}
}

// apart finds the changes that show only in what is a signal's own. Its partner may be the one that has
// changed, so most of the change must be there in the whole series too.
func (j judge) apart(whole, own *series, robots []Robot, standings []Standing) {
	levels := whole.levels()
	for i, t := range fitTrends(own.robots) {
		f := j.past(own.robots[i], t, robots[i].Logs)
		if f.Status == Changing && t.slope(whole.robots[i])/t.change > 0.5 && f.compare(standings[i].Finding) < 0 {
			f.Peers, f.spread = j.relative(levels[i]), j.spread(own)
			standings[i].Finding = f
		}
	}
}

// past compares points with the earlier of them. Where there is nothing to say,
// it returns the zero Finding, which is below all others.
func (j judge) past(points []point, t trend, logs []Log) Finding {
	if t.leverage == 0 {
		return Finding{}
	}
	f := j.finding(Steady, t.change, t.standardError, t.freedom)
	tests := j.tests * t.tried
	if !t.step && t.end-t.onset >= steadyPeriods && math.Abs(f.Change) >= largeChange && j.measure != Vibration {
		tests = j.tests / int(measures) // few series are noisy enough to show that by chance
	}
	if f.Significance > critical(falseFlags/float64(tests), t.freedom) && math.Abs(f.Change) >= leastChange {
		f.Status = Changing
	} else if j.measure == Vibration {
		return Finding{} // It wanders too widely to be listed on less.
	}
	f.Since = j.calendar.name(t.onset, logs)
	for _, period := range byPeriod(points) {
		at := period[0].period
		f.Trend = append(f.Trend, Value{at, j.relative(mean(period, t.intercepts))})
		if f.Status == Changing {
			f.Fitted = append(f.Fitted, Value{at, j.relative(t.change * t.at(at))})
		}
	}
	return f
}

// peers compares a robot's level with the deviation of the fleet's.
func (j judge) peers(level, deviation float64, robots int) Finding {
	freedom := min(float64(robots-1), maxFreedom)
	f := j.finding(Unknown, level, deviation, freedom)
	if f.Significance > critical(falseFlags/float64(j.tests), freedom) && math.Abs(f.Change) >= leastDifference {
		f.Status = Unlike
	}
	return f
}

func (j judge) finding(status Status, change, standardError, freedom float64) Finding {
	reach := critical(0.05, freedom) * standardError
	return Finding{
		Status: status, Signal: j.signal, Measure: j.measure.String(), Change: j.relative(change), Trend: []Value{},
		Interval:     stats.Interval{Low: j.relative(change - reach), High: j.relative(change + reach)},
		Significance: math.Abs(change) / standardError,
	}
}

// relative undoes the logarithm in which vibration is compared.
func (j judge) relative(value float64) float64 {
	if j.measure == Vibration {
		return min(math.Expm1(value), math.MaxFloat32)
	}
	return value
}

func (j judge) spread(s *series) *spread {
	periods := map[int][]float64{}
	for i, points := range s.robots {
		for _, period := range byPeriod(points) {
			periods[period[0].period] = append(periods[period[0].period], j.relative(mean(period, s.baselines[i])))
		}
	}
	var result spread
	for _, period := range slices.Sorted(maps.Keys(periods)) {
		if values := periods[period]; len(values) >= leastPeers {
			result.low = append(result.low, Value{period, stats.Quantile(values, 0.1)})
			result.high = append(result.high, Value{period, stats.Quantile(values, 0.9)})
		}
	}
	return &result
}
