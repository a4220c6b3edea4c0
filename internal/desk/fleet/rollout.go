package fleet

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cast"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// Plan describes a staged rollout.
type Plan struct {
	// Canaries names the robots that run the new policy.
	Canaries []string
	// Since is when they began to: a date, a time, or the name of the first log.
	// Empty, it lets every log count.
	Since string
	// Margin is the extra alarms in an hour of driving that can be lived with.
	Margin float64
}

// Decision is what to do with a new policy.
type Decision string

// The decisions.
const (
	Promote  Decision = "promote"
	Wait     Decision = "wait"
	RollBack Decision = "roll back"
)

// Rollout compares the canaries' rate of alarms with that of the other robots.
type Rollout struct {
	Decision Decision `json:"decision"`
	Reason   string   `json:"reason"`
	Canaries Group    `json:"canaries"`
	Others   Group    `json:"others"`
	// Extra is the canaries' alarms an hour less the others'. Its interval holds at 95%
	// however often it is asked for, and is nil while either group has not driven.
	Extra    float64         `json:"extra_alarms_per_hour"`
	Interval *stats.Interval `json:"interval"`
	Margin   float64         `json:"margin"`
	// HoursNeeded is how much more the canaries must drive, between them, for a
	// decision if the rates hold. It is nil where more hours would not give one.
	HoursNeeded *float64 `json:"hours_needed"`
}

// Group is the watched driving of some robots.
type Group struct {
	Robots int     `json:"robots"`
	Alarms int     `json:"alarms"`
	Hours  float64 `json:"hours"`

	members []exposure
	// doubt says what may hide an alarm of the group's.
	doubt string
}

type exposure struct{ alarms, hours float64 }

func (g *Group) add(name string, logs []Log) {
	if isBlind(logs) {
		g.doubt = "the monitor was blind on " + name
	}
	var e exposure
	for _, log := range logs {
		e.alarms, e.hours = e.alarms+float64(log.alarms), e.hours+log.watched/3600
		if log.err != nil {
			g.doubt = log.Path + " could not be read"
		}
	}
	g.Robots, g.Alarms, g.Hours = g.Robots+1, g.Alarms+int(e.alarms), g.Hours+e.hours
	if e.hours > 0 {
		g.members = append(g.members, e)
	}
}

func (g *Group) rate() float64 { return float64(g.Alarms) / g.Hours }

// concentration is the variance of the group's rate, for robots whose own rates have a
// variance of one. It is 1/n for n robots that drive alike.
func (g *Group) concentration() (sum float64) {
	for _, e := range g.members {
		sum += e.hours * e.hours / (g.Hours * g.Hours)
	}
	return sum
}

// heterogeneity returns the variance of the robots' own rates, by DerSimonian and Laird's
// method of moments, and its degrees of freedom, were there growth times as much driving.
func heterogeneity(growth float64, groups ...*Group) (variance, freedom float64) {
	var excess, weight float64
	for _, g := range groups {
		for _, e := range g.members {
			excess += growth * e.hours * math.Pow(e.alarms/e.hours-g.rate(), 2)
		}
		others := float64(len(g.members) - 1)
		excess, freedom = excess-others*g.rate(), freedom+others
		weight += growth * g.Hours * (1 - g.concentration())
	}
	return max(0, excess/weight), freedom
}

// Check refuses a plan that does not fit the robots, which need not have been read.
func (p Plan) Check(robots []Robot) error {
	for _, name := range p.Canaries {
		if !slices.ContainsFunc(robots, func(r Robot) bool { return r.Name == name }) {
			return fmt.Errorf("the canary %q is none of the robots, which are named by their folders", name)
		}
	}
	if !slices.ContainsFunc(robots, func(r Robot) bool { return !slices.Contains(p.Canaries, r.Name) }) {
		return errors.New("every robot is a canary, which leaves none to compare them with")
	}
	if _, dated := p.date(); !dated && !slices.ContainsFunc(robots, p.namesALog) {
		return fmt.Errorf("%q is neither a date, a time nor the name of a log", p.Since)
	}
	if !(p.Margin > 0) || math.IsInf(p.Margin, 0) {
		return fmt.Errorf("the margin must be positive and finite, not %g", p.Margin)
	}
	return nil
}

func (p Plan) date() (start time.Time, ok bool) {
	start, err := cast.StringToDateInDefaultLocation(p.Since, time.Local)
	return start, err == nil || p.Since == ""
}

func (p Plan) namesALog(robot Robot) bool {
	return slices.ContainsFunc(robot.Logs, func(log Log) bool {
		return strings.HasPrefix(filepath.Base(log.Path), p.Since)
	})
}

// since returns those of a robot's logs that count. One that could not be read
// has no time, and so may be among them.
func (p Plan) since(robot Robot) []Log {
	earlier := func(log Log) bool { return compareNames(filepath.Base(log.Path), p.Since) < 0 }
	if start, ok := p.date(); ok && robot.dated() {
		earlier = func(log Log) bool { return log.err == nil && log.start.Before(start) }
	}
	return slices.DeleteFunc(slices.Clone(robot.Logs), earlier)
}

// CheckDates refuses a date for robots that have been read, and whose logs have none.
func (p Plan) CheckDates(robots []Robot) error {
	undated := slices.IndexFunc(robots, func(robot Robot) bool { return !robot.dated() })
	if undated >= 0 && !slices.ContainsFunc(robots, p.namesALog) {
		return fmt.Errorf("the logs of %s have no dates: in place of %s, name the first log that counts",
			robots[undated].Name, p.Since)
	}
	return nil
}

// compare decides by the alarms alone.
func (p Plan) compare(robots []Robot) *Rollout {
	r := &Rollout{Decision: Wait, Margin: p.Margin}
	for _, robot := range robots {
		if slices.Contains(p.Canaries, robot.Name) {
			r.Canaries.add(robot.Name, p.since(robot))
		} else {
			r.Others.add(robot.Name, p.since(robot))
		}
	}
	if r.Canaries.Hours > 0 && r.Others.Hours > 0 {
		r.Extra = r.Canaries.rate() - r.Others.rate()
		r.Interval = new(r.extra(1))
		r.Decision = r.decide(*r.Interval)
	}
	return r
}

// Judge decides on a plan that passed both checks.
func (p Plan) Judge(robots []Robot) *Rollout {
	r := p.compare(robots)
	switch {
	case r.Interval == nil:
		r.Reason = "both the canaries and the others need driving that the model knows"
	case r.Decision == RollBack:
		r.Reason, r.HoursNeeded = "the canaries alarm more often than the others", new(0.0)
	case r.Canaries.doubt != "":
		r.Decision, r.Reason = Wait, r.Canaries.doubt+", which may hide an alarm"
	case r.Decision == Promote:
		r.Reason, r.HoursNeeded = "the canaries alarm no more often than the margin allows", new(0.0)
	default:
		r.Reason, r.HoursNeeded = "there is too little driving to tell", r.hoursNeeded()
		if r.HoursNeeded == nil {
			r.Reason = "the robots differ too much for these canaries ever to tell: add more"
		}
	}
	return r
}

// unusual is the two-sided chance, at one look, that canaries are more unusual than is allowed
// for. It is well below 5%, since robots' rates are skewed and the looks are many.
const unusual = 0.002

// extra is the interval of the difference between the two rates, were there growth times
// as much driving. It combines chance in each count with how far robots differ by
// themselves, by the method of variance estimates recovery.
func (r *Rollout) extra(growth float64) stats.Interval {
	chance := func(g *Group) stats.Interval {
		return stats.PoissonSequence(growth*float64(g.Alarms), growth*g.Hours, 1/r.Margin)
	}
	canaries, others := chance(&r.Canaries), chance(&r.Others)
	variance, freedom := heterogeneity(growth, &r.Canaries, &r.Others)
	if freedom == 0 { // two robots may differ by as much as they alarm
		variance, freedom = r.Canaries.rate()*r.Others.rate(), maxFreedom
	}
	spread := critical(unusual, freedom) * math.Sqrt(variance*(r.Canaries.concentration()+r.Others.concentration()))
	reach := func(parts ...float64) float64 { return floats.Norm(append(parts, spread), 2) }
	return stats.Interval{
		Low:  r.Extra - reach(r.Canaries.rate()-canaries.Low, others.High-r.Others.rate()),
		High: r.Extra + reach(canaries.High-r.Canaries.rate(), r.Others.rate()-others.Low),
	}
}

func (r *Rollout) decide(extra stats.Interval) Decision {
	switch {
	case extra.High <= r.Margin:
		return Promote
	case extra.Low > 0:
		return RollBack
	}
	return Wait
}

// mostHours, ten years of driving, is where the search for enough gives up.
const mostHours = 1e5

func (r *Rollout) hoursNeeded() *float64 {
	for growth := 1.02; growth*r.Canaries.Hours < mostHours; growth *= 1.02 {
		if r.decide(r.extra(growth)) != Wait {
			return new((growth - 1) * r.Canaries.Hours)
		}
	}
	return nil
}
