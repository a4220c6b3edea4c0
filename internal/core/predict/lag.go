package predict

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// smallCommand, as a share of a large one, keeps a slight steering correction
	// that training lacked from casting doubt on the other signals.
	smallCommand = 0.1
	// noveltyFactor turns a command's relative excess into the share of the other
	// signals' response that is in doubt: all of it, at half as much again.
	noveltyFactor = 3
	// boundLag is the time constant, in seconds, with which the lower bound follows
	// a larger step than training had. boundMargin leaves room for a dead time too.
	boundLag    = 1.0
	boundMargin = 1.5
	// slowerHorizons is the added response time that the "slower" test looks for.
	slowerHorizons = 2
)

// lag runs one signal's fitted response, and beside it a lower bound that takes
// only such steps as training has shown. Where the two part, the model is guessing.
type lag struct {
	model         *Signal `state:"-"`
	line          stats.History
	fitted, bound response.Follower
	ensemble      []response.Follower
	commanded     bool
	margin        float64 // how far beyond the range a command is still familiar
	// The weights of a new reading over the horizon, slowerHorizons of them, and boundLag.
	smoothing, lagger, creeper float64
	transient, lagged          float64
	saturation                 float64 // the slack from commands beyond the range, which fades
	// The shares by which gaps in the familiar points may strengthen and weaken it, likewise.
	above, below float64
	blind        int // readings until the commands in the delay line are known
}

func newLag(signal *Signal, rate float64) lag {
	l := lag{
		model: signal, line: response.NewDelayLine(rate), fitted: response.NewFollower(signal.Response, rate),
		commanded: signal.Commanded(), margin: unfamiliarMargin*signal.span() + signal.restCommand(),
		smoothing: stats.Approach(signal.Horizon, rate), lagger: stats.Approach(slowerHorizons*signal.Horizon, rate),
		creeper: stats.Approach(boundLag, rate),
	}
	l.bound = l.fitted
	for _, member := range signal.Ensemble {
		l.ensemble = append(l.ensemble, response.NewFollower(member, rate))
	}
	return l
}

// resync starts again from the next readings, with the command u.
func (l *lag) resync(u float64) {
	l.line.Fill(u)
	l.blind = l.fitted.Lag + 1
}

// excess is how far a command lies beyond the familiar range.
func (l *lag) excess(u float64) float64 {
	return math.Abs(u - stats.Clamp(u, l.model.MinCommand, l.model.MaxCommand))
}

// novelty is that excess, from 0 to 1.
func (l *lag) novelty(u float64) float64 {
	excess := l.excess(u)
	if excess == 0 {
		return 0
	}
	return min(noveltyFactor*excess/(math.Abs(u)+smallCommand*l.model.largeCommand()), 1)
}

func (l *lag) step(u, reading float64, steps int, e *Expectation) {
	for range steps {
		l.advance(u)
	}
	fresh := l.blind > 0
	if fresh {
		l.blind--
		l.start(u, reading)
	}
	response := l.fitted.Reading()
	bend, doubt := l.model.curveAt(l.fitted.State)
	var squares float64
	for i := range l.ensemble {
		off := l.ensemble[i].Reading() - response
		squares += off * off
	}
	*e = Expectation{}
	e.Value, e.Response, e.Fresh = response*(1+bend)+l.model.Offset, response, fresh
	e.Slack = math.Abs(l.fitted.Gain) * max(math.Abs(l.fitted.State-l.bound.State),
		boundMargin*(math.Abs(u-l.bound.State)-l.model.MaxStep))
	e.Transient, e.Slower = l.transient, l.lagged-response
	e.Doubt = math.Sqrt(doubt*response*doubt*response + squares/float64(max(1, len(l.ensemble))))
}

func (l *lag) advance(u float64) {
	l.line.Push(u)
	l.transient += l.smoothing * (math.Abs(l.fitted.Gain*(u-l.fitted.State)) - l.transient)
	due := l.fitted.Due(&l.line)
	l.fitted.Follow(due)
	shown := max(l.bound.Approach*l.model.MaxStep, l.creeper*math.Abs(due-l.bound.State))
	l.bound.Slew, l.bound.Brake = min(l.fitted.Slew, shown), min(l.fitted.Brake, shown)
	l.bound.Follow(due)
	for i := range l.ensemble {
		member := &l.ensemble[i]
		member.Follow(member.Due(&l.line))
	}
	l.lagged += l.lagger * (l.fitted.Reading() - l.lagged)
}

// start sets the fitted response from a reading, and its bound from the command.
// If that reading was wild, the slack between the two covers the error.
func (l *lag) start(u, reading float64) {
	span := l.model.span()
	l.fitted.State = stats.Clamp((reading-l.model.Offset)/l.fitted.Gain, min(u, l.model.MinCommand)-span,
		max(u, l.model.MaxCommand)+span)
	l.bound.State = u
	for i := range l.ensemble {
		l.ensemble[i].State = l.fitted.State
	}
	l.above, l.below = 0, 0
	l.transient, l.saturation, l.lagged = 0, 0, l.fitted.Reading()
}
