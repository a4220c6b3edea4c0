package logs

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// surveyReadings bounds what is read of a log to decide how to read it: half an hour at 50 Hz.
	// surveyValues bounds what is held of that.
	surveyReadings = 90_000
	surveyValues   = 1_000_000
	// timingReadings show how a topic keeps time.
	timingReadings = 3000
)

// survey returns the first readings that a trial layout gives.
func (c *chooser) survey(trial signal.Layout, most int) (readings []surveyed, err error) {
	most = min(most, surveyValues/max(1, len(trial.Signals)+len(trial.Commands)))
	err = c.log.stream(trial, func(r *Reading) error {
		readings = append(readings, surveyed{
			time: r.Time, logged: r.logged, age: r.CommandAge, frame: r.Frame,
			values: slices.Clone(r.Values), command: slices.Clone(r.Command),
		})
		if len(readings) >= most {
			return errEnough
		}
		return nil
	})
	return readings, unlessEnough(err)
}

// surveyed is what a survey keeps of a reading.
type surveyed struct {
	time            float64
	logged, age     time.Duration
	frame           string
	values, command []float64
}

func (c *chooser) topicOf(s signal.Source) topic {
	return c.topics.where(func(t topic) bool { return t.Input == s.From }).busiest()
}

// profile describes some sources from the start of the log. If they are awaited, it reads on until it has met each.
func (c *chooser) profile(sources []signal.Source, awaited bool) ([]*profile, error) {
	wanted, byTopic := selection{}, map[int][]*profile{}
	var profiles []*profile
	for _, s := range sources {
		i, p := c.topicOf(s).index, new(profile)
		wanted[i], byTopic[i] = append(wanted[i], s.Path), append(byTopic[i], p)
		profiles = append(profiles, p)
	}
	var events int
	err := c.log.each(wanted, func(e *event) error {
		for k, value := range e.message.Values {
			byTopic[int(e.topic)][k].add(e, value)
		}
		events++
		unseen := func(p *profile) bool { return awaited && p.count == 0 }
		if events%(surveyReadings*len(wanted)) == 0 && !slices.ContainsFunc(profiles, unseen) {
			return errEnough
		}
		return nil
	})
	return profiles, unlessEnough(err)
}

// timeSignals checks a fit's signals, and gives a period to those that do not come with every reading.
func (c *chooser) timeSignals() error {
	var timed []*signal.Source
	var sources []signal.Source
	for i, s := range c.layout.Signals {
		if s.Path != "" && !s.IsPart() {
			timed, sources = append(timed, &c.layout.Signals[i]), append(sources, s)
		}
	}
	profiles, err := c.profile(sources, c.plain == nil)
	if err != nil {
		return err
	}
	// Of the publishers on the readings' topic, the one that sends the most numbers sets the pace.
	// A table's velocities come first.
	var pace *profile
	var most float64
	for k, p := range profiles {
		sent := float64(p.count) * float64(len(slices.DeleteFunc(slices.Clone(profiles), p.isApart)))
		if c.plain != nil && signal.IsStandard(sources[k].Name) {
			sent = math.Inf(1)
		}
		if sources[k].From == c.layout.Readings && sent > most {
			pace, most = p, sent
		}
	}
	for k, p := range profiles {
		if p.count == 0 && c.plain == nil {
			return c.neverThere(sources[k])
		}
		if p.wraps() {
			c.warnOfWrap(sources[k], p)
		}
		if sources[k].From != c.layout.Readings || pace == nil || p.isApart(pace) {
			timed[k].Period = p.period()
		}
	}
	return nil
}

func (c *chooser) neverThere(s signal.Source) error {
	t := c.topicOf(s)
	fields, err := c.log.fields(topicList{t}, false)
	if err != nil {
		return err
	}
	if problem := c.log.problem(t.index); problem != nil && len(fields[t.index]) == 0 {
		return fmt.Errorf("no message on %s is a %s: %w", t.Topic, t.recorded, problem)
	}
	return fmt.Errorf("no message on %s has a finite number at %s; they have: %.2000s",
		t.Topic, s.Path, strings.Join(fields[t.index], ", "))
}

// surveyReadings notes, for a fit, the frame of the readings and whether their stamps make a clock.
func (c *chooser) surveyReadings() error {
	if !c.options.fitting {
		return nil
	}
	l := &c.layout
	own := slices.DeleteFunc(slices.Clone(l.Signals), func(s signal.Source) bool { return s.From != l.Readings })
	readings, err := c.survey(signal.Layout{Readings: l.Readings, Signals: own}, timingReadings)
	if err != nil || len(readings) == 0 {
		return err
	}
	l.Frame = cmp.Or(l.Frame, readings[0].frame)
	inWorld := slices.Contains([]string{"map", "odom", "world"}, path.Base(l.Frame))
	if inWorld && l.Readings.Type != signal.Odometry && signal.Find(c.readings.parts, "vx") >= 0 {
		c.warn("%s is in the frame %s, and has no orientation to turn it by: if that frame is the world's, "+
			"vx and vy do not follow the commands", c.readings.Topic, l.Frame)
	}
	if c.options.choosing && !l.ByArrival && !keepTime(readings) {
		l.ByArrival = true
		c.warn("the stamps of %s disagree with the times at which its messages arrived, so those are used", l.Readings.Topic)
	}
	return nil
}

// keepTime reports whether stamps make a clock. One may run at any steady pace, as a simulator's does, and
// may be reset. But it does not jump back every few seconds, and no robot's readings are seconds apart.
func keepTime(readings []surveyed) bool {
	const fewSeconds, slightShare = 3, 0.1
	var steps []float64
	var jumps, back float64
	for k, r := range readings[1:] {
		step := r.time - readings[k].time
		steps = append(steps, step)
		if step < 0 {
			jumps, back = jumps+1, back-step
		}
	}
	logged := (readings[len(readings)-1].logged - readings[0].logged).Seconds()
	jumpy := jumps > 1 && jumps*fewSeconds > logged && back > slightShare*logged
	sluggish := stats.Median(steps) > fewSeconds && logged < float64(len(steps))
	return logged <= 0 || !jumpy && !sluggish
}

// findDerivation compares an Odometry's twist with the change of its pose. A twist
// that is empty, or that agrees better once it is turned, is not the body's.
func (c *chooser) findDerivation() (string, error) {
	const (
		memory = 0.1  // of the means that average a pose's noise away
		moving = 0.03 // m/s
	)
	var err error
	velocities := func(derivation string) (means [][2]float64) {
		trial := signal.Layout{Readings: c.layout.Readings, Signals: signal.Expand(c.layout.Readings)[:2]}
		signal.Derive(trial.Signals, trial.Readings, derivation)
		readings, surveyErr := c.survey(trial, surveyReadings/3)
		err = cmp.Or(err, surveyErr)
		var mean [2]float64
		for _, r := range readings {
			for i, value := range r.values {
				if stats.Finite(value) {
					mean[i] += memory * (value - mean[i])
				}
			}
			means = append(means, mean)
		}
		return means
	}
	filled := func(twist [][2]float64) bool {
		return slices.ContainsFunc(twist, func(v [2]float64) bool { return v != [2]float64{} })
	}
	pose := velocities(signal.FromPose)
	if !slices.ContainsFunc(pose, func(v [2]float64) bool { return math.Hypot(v[0], v[1]) > moving }) {
		return signal.OdometryTwist, err
	}
	body := velocities(signal.OdometryTwist)
	if !filled(body) {
		return signal.FromPose, err
	}
	// The first pose gives no velocity.
	misfit := func(twist [][2]float64) (sum float64) {
		for k := range min(len(pose), len(twist)-1) {
			sum += floats.Distance(pose[k][:], twist[k+1][:], 2)
		}
		return sum
	}
	if world := velocities(signal.IntoBody); misfit(world) < misfit(body)/2 && filled(world) {
		return signal.IntoBody, err
	}
	return signal.OdometryTwist, err
}
