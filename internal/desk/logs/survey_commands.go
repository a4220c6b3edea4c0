package logs

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// A signal follows a command if they correlate by this much, or its change if by half as much.
	followingCorrelation = 0.8
	// A command's change is taken over changeSeconds, in which a joint has begun to follow.
	changeSeconds = 0.4
	// The age of a command is counted in bins.
	ageBin  = signal.DefaultTimeout / 2
	ageBins = 40
)

// surveyHeld returns readings under the commands as they were last sent, however long ago.
func (c *chooser) surveyHeld(trial signal.Layout) ([]surveyed, error) {
	trial.Timeouts.Command = signal.Never
	readings, err := c.survey(trial, surveyReadings)
	return slices.DeleteFunc(readings, func(r surveyed) bool {
		return !stats.AllFinite(r.values) || !stats.AllFinite(r.command)
	}), err
}

func surveyedRate(readings []surveyed) float64 {
	return float64(len(readings)-1) / (readings[len(readings)-1].time - readings[0].time)
}

// surveyNewCommands settles what only the log can say of a fit's commands.
func (c *chooser) surveyNewCommands() error {
	l, found := &c.layout, false
	if len(l.Commands) == 0 && c.plain == nil && c.options.auto() && c.options.Command != NoCommands {
		if err := c.offerCommands(); err != nil {
			return err
		}
		found = true
	}
	profiles, err := c.profile(l.Commands, true)
	if err != nil {
		return err
	}
	var kept []signal.Source
	for k, s := range l.Commands {
		p := profiles[k]
		// Named signals may answer to a usual command that only a later log gives.
		_, usual := signal.Directions(signal.Commanded(s.Name))
		awaited := len(c.options.Signals) > 0 && (usual || signal.Commanded(s.Name) == signal.Steering)
		switch {
		case p.count+p.blanks == 0 && c.plain != nil:
			c.warn("the column %s is empty or holds text, so it is no command and counts as zero", s.Path)
			continue
		case p.count+p.blanks == 0 && !s.IsPart():
			return c.neverThere(s)
		case signal.IsStandard(s.Name) && signal.Find(l.Signals, s.Name) < 0 && p.low == 0 && p.high == 0 && !awaited:
			continue
		}
		if s.Blank = p.isBlankable(); s.Blank && p.count > 0 {
			c.note("%s is often NaN, which is taken to mean that it is not commanded", s.Name)
		}
		if p.absent > p.count/10 && c.plain == nil {
			s.Period = p.period()
		}
		kept = append(kept, s)
	}
	l.Commands = kept
	return c.relateControls(found)
}

// relateControls looks at how the robot's motion follows each control. One whose change it follows is a
// position. If they were found and not named, one that a single signal follows becomes that signal's command.
func (c *chooser) relateControls(pair bool) error {
	l := &c.layout
	controls := l.Controls()
	open := func(s signal.Source) bool {
		return !signal.IsStandard(s.Name) && (s.Kind == ood.KindOther || pair && s.Kind == ood.KindRate)
	}
	if !slices.ContainsFunc(controls, open) {
		return nil
	}
	readings, err := c.surveyHeld(*l)
	if err != nil || len(readings) < 2 {
		return err
	}
	span := int(stats.Clamp(changeSeconds*surveyedRate(readings), 1, float64(len(readings)-1)))
	for j, control := range controls {
		u := stats.Column(readings, func(r *surveyed) float64 { return r.command[len(l.Signals)+j] })
		change := floats.SubTo(make([]float64, len(u)-span), u[span:], u[:len(u)-span])
		var byLevel, byChange float64
		var follower string
		for i, s := range l.Signals {
			v := stats.Column(readings, func(r *surveyed) float64 { return r.values[i] })
			if r := math.Abs(stat.Correlation(u[span/2:][:len(change)], v[span:], nil)); s.Kind == ood.KindRate && r > byLevel {
				byLevel, follower = r, s.Name
			}
			if r := math.Abs(stat.Correlation(change, v[span:], nil)); s.Motion && r > byChange {
				byChange = r
			}
		}
		switch s := &l.Commands[signal.Find(l.Commands, control.Name)]; {
		case !open(control):
		case s.Kind == ood.KindOther && byChange > max(byLevel, followingCorrelation/2) && byLevel < followingCorrelation/2:
			s.Kind = ood.KindPosition
			c.note("%s asks for a position, since the robot moves when it changes", s.Name)
		case pair && byLevel > followingCorrelation && signal.Find(l.Commands, follower) < 0:
			s.Name = signal.CommandPrefix + follower
			c.note("%s:%s is the command of %s", s.From.Topic, s.Path, follower)
		}
	}
	return nil
}

// unexplained returns the share of the motion that each command topic leaves unexplained, under a base
// that holds its command or one that stops, whichever suits it better.
func (c *chooser) unexplained(candidates topicList) ([]float64, error) {
	surveys, commanded := make([][]surveyed, len(candidates)), make([]bool, len(c.layout.Signals))
	for k, t := range candidates {
		var err error
		if surveys[k], err = c.surveyHeld(c.layout.Moved(c.layout.Readings, t.Input)); err != nil {
			return nil, err
		}
		for _, r := range surveys[k] {
			for i, u := range r.command {
				commanded[i] = commanded[i] || u != 0 // any other signal would only dilute the comparison
			}
		}
	}
	shares := slices.Repeat([]float64{1}, len(candidates))
	for k, readings := range surveys {
		for _, timeout := range []time.Duration{signal.Never, signal.DefaultTimeout} {
			var left, all float64
			for i := 0; i < len(commanded) && len(readings) > 1; i++ {
				if commanded[i] {
					squares, share := fitResponse(readings, i, timeout)
					left, all = left+share*squares, all+squares
				}
			}
			if left < shares[k]*all {
				shares[k] = left / all
			}
		}
	}
	return shares, nil
}

// fitResponse returns the sum of a signal's squares, and the share of it that its best response leaves.
func fitResponse(readings []surveyed, i int, timeout time.Duration) (squares, share float64) {
	const longestDelay = 0.2 // seconds; the topic that the base gets needs no more
	steps := make([]response.Step, len(readings))
	for k, r := range readings {
		steps[k].Reading = r.values[i]
		squares += r.values[i] * r.values[i]
		if r.command != nil && r.age <= timeout {
			steps[k].Command = r.command[i]
		}
	}
	rate := surveyedRate(readings)
	series, err := response.NewSeries([][]response.Step{steps}, rate, longestDelay)
	if err != nil || !stats.Positive(rate) {
		return squares, 1
	}
	best := series.Fit().Response()
	best.Delay = min(best.Delay, response.LongestDelay)
	simulator, left := best.Simulator(rate), 0.0
	for _, step := range steps {
		left += math.Pow(step.Reading-simulator.Step(step.Command), 2)
	}
	return squares, left / squares
}

// ageSum holds the products of the commands of one age with their signals and with themselves.
type ageSum struct{ product, command, value, seconds float64 }

func (s *ageSum) add(other ageSum) {
	s.product, s.seconds = s.product+other.product, s.seconds+other.seconds
	s.command, s.value = s.command+other.command, s.value+other.value
}

// follows reports whether, for two seconds or more, the commands explain most of the motion.
func (s *ageSum) follows() bool { return s.seconds >= 2 && s.product*s.product > 0.6*s.command*s.value }

// findTimeout finds how long the base holds a command.
func (c *chooser) findTimeout() error {
	l := &c.layout
	readings, err := c.surveyHeld(*l)
	if err != nil {
		return err
	}
	var byAge [ageBins]ageSum
	var expired int
	entries := l.CommandEntries()
	for k, r := range readings {
		var sum ageSum
		var asks bool
		for i, u := range r.command {
			if u == 0 || entries[i].Kind == ood.KindPosition {
				continue
			}
			asks = true
			if i < len(r.values) {
				sum.add(ageSum{product: u * r.values[i], command: u * u, value: r.values[i] * r.values[i]})
				sum.seconds = stats.Clamp(r.time-readings[max(0, k-1)].time, 0, 1)
			}
		}
		byAge[min(r.age/ageBin, ageBins-1)].add(sum)
		if asks && r.age > signal.DefaultTimeout {
			expired++
		}
	}
	l.Timeouts.Command = timeoutOf(&byAge)
	switch topic, timeout := l.Commands[0].From.Topic, l.Timeouts.Command; {
	case timeout == signal.Never:
		c.note("the base holds its last command: it drove on where %s fell silent. "+
			"The model has no command time-out (see --cmd-timeout)", topic)
	case timeout > signal.DefaultTimeout:
		c.note("the base holds its last command for about %g s, which is the model's command time-out "+
			"(see --cmd-timeout)", timeout.Seconds())
	case expired > len(readings)/4:
		c.warn("at %d%% of the readings %s had fallen silent on a command other than zero, which counts as a stop; "+
			"if the base holds its commands, pass --cmd-timeout 0", 100*expired/len(readings), topic)
	}
	return nil
}

// timeoutOf returns the silence after which the robot was seen to stop, or zero
// where the log shows neither that nor that it drove on. A base that takes long to come to
// rest is not to be taken for one with a later time-out.
func timeoutOf(byAge *[ageBins]ageSum) time.Duration {
	const (
		fewestSeconds = 0.5 // for a gain that means anything
		settled       = 3   // the first bin in which a base that stopped shows it
		longestCoast  = 2 * time.Second
	)
	var peak float64
	var held, pooled ageSum
	for bin, sum := range byAge {
		pooled.add(sum)
		if pooled.seconds < fewestSeconds {
			continue
		}
		gain := math.Abs(pooled.product / pooled.command)
		if age := time.Duration(bin) * ageBin; bin >= settled && gain < 0.6*peak {
			if age < longestCoast || !held.follows() {
				return signal.DefaultTimeout
			}
			return age - ageBin
		}
		if bin >= settled {
			held.add(pooled)
		}
		peak, pooled = max(peak, gain), ageSum{}
	}
	if held.follows() {
		return signal.Never
	}
	return 0
}
