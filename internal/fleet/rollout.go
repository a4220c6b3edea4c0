package fleet

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/interval"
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
	// Extra is the canaries' alarms an hour less the others'. Its interval, at 95%,
	// is nil while either group has not driven.
	Extra    float64            `json:"extra_alarms_per_hour"`
	Interval *interval.Interval `json:"interval"`
	Margin   float64            `json:"margin"`
	// HoursNeeded is how much more the canaries must drive, between them, for a
	// decision if the rates hold. It is nil where more hours would not give one.
	HoursNeeded *float64 `json:"hours_needed"`
}

// Group is the watched driving of some robots.
type Group struct {
	Robots int     `json:"robots"`
	Alarms int     `json:"alarms"`
	Hours  float64 `json:"hours"`

	members    []exposure
	unreadable string
}

type exposure struct{ alarms, hours float64 }

func (g *Group) add(logs []Log) {
	var e exposure
	for _, log := range logs {
		e.alarms, e.hours = e.alarms+float64(log.alarms), e.hours+log.watched/3600
		if log.err != nil {
			g.unreadable = log.Path
		}
	}
	g.Robots, g.Alarms, g.Hours = g.Robots+1, g.Alarms+int(e.alarms), g.Hours+e.hours
	if e.hours > 0 {
		g.members = append(g.members, e)
	}
}

func (g *Group) rate() float64 { return float64(g.Alarms) / g.Hours }

// interval is that of the rate, were there growth times as much driving. Where
// the robots differ by more than chance, Pearson's dispersion widens it, so that
// one sick robot neither condemns a policy nor excuses it.
func (g *Group) interval(growth float64) interval.Interval {
	var dispersion float64
	if g.Alarms > 0 && len(g.members) > 1 {
		for _, e := range g.members {
			expected := g.rate() * e.hours
			dispersion += (e.alarms - expected) * (e.alarms - expected) / expected / float64(len(g.members)-1)
		}
	}
	worth := growth / max(dispersion, 1)
	return interval.Poisson(worth*float64(g.Alarms), worth*g.Hours)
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
	if !(p.Margin > 0) || math.IsInf(p.Margin, 0) {
		return fmt.Errorf("the margin must be positive and finite, not %g", p.Margin)
	}
	return nil
}

// since returns those of a robot's logs that count. One that could not be read
// has no time, and so may be among them.
func (p Plan) since(robot Robot) []Log {
	earlier := func(log Log) bool { return compareNames(filepath.Base(log.Path), p.Since) < 0 }
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339} {
		if start, err := time.ParseInLocation(layout, p.Since, time.Local); err == nil && robot.dated() {
			earlier = func(log Log) bool { return log.err == nil && log.start.Before(start) }
		}
	}
	return slices.DeleteFunc(slices.Clone(robot.Logs), earlier)
}

// Judge decides on a plan that passed Check, from robots that have been read.
func (p Plan) Judge(robots []Robot) *Rollout {
	r := &Rollout{Decision: Wait, Margin: p.Margin}
	for _, robot := range robots {
		if slices.Contains(p.Canaries, robot.Name) {
			r.Canaries.add(p.since(robot))
		} else {
			r.Others.add(p.since(robot))
		}
	}
	if r.Canaries.Hours == 0 || r.Others.Hours == 0 {
		r.Reason = "both the canaries and the others need driving that the model knows"
		return r
	}
	r.Extra = r.Canaries.rate() - r.Others.rate()
	r.Interval = new(r.extra(1))
	switch r.Decision = r.decide(*r.Interval); {
	case r.Decision == RollBack:
		r.Reason, r.HoursNeeded = "the canaries alarm more often than the others", new(0.0)
	case r.Decision == Wait:
		r.Reason, r.HoursNeeded = "there is too little driving to tell", r.hoursNeeded()
	case r.Canaries.unreadable != "":
		r.Decision, r.Reason = Wait, "a canary's log could not be read, and may hold an alarm: "+r.Canaries.unreadable
	default:
		r.Reason, r.HoursNeeded = "the canaries alarm no more often than the margin allows", new(0.0)
	}
	return r
}

// extra combines the two rates' intervals into that of their difference, by the
// method of variance estimates recovery.
func (r *Rollout) extra(growth float64) interval.Interval {
	canaries, others := r.Canaries.interval(growth), r.Others.interval(growth)
	return interval.Interval{
		Low:  r.Extra - math.Hypot(r.Canaries.rate()-canaries.Low, others.High-r.Others.rate()),
		High: r.Extra + math.Hypot(canaries.High-r.Canaries.rate(), r.Others.rate()-others.Low),
	}
}

func (r *Rollout) decide(extra interval.Interval) Decision {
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
