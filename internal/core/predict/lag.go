package predict

import (
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// lag runs one signal's response to its own command.
type lag struct {
	model     *Signal `state:"-"`
	line      stats.History
	follower  response.Follower
	commanded bool
	// command is the latest, and told says that there has ever been one.
	command float64
	told    bool
	// smoothing is the weight of a new reading over the horizon, and lagger over twice that.
	smoothing, lagger float64
	transient, lagged float64
	blind             int // readings until the commands in the delay line are known
}

func newLag(signal *Signal, rate float64) lag {
	return lag{
		model: signal, line: response.NewDelayLine(rate), follower: response.NewFollower(signal.Response, rate),
		commanded: signal.Commanded(),
		smoothing: stats.Approach(signal.Horizon, rate), lagger: stats.Approach(2*signal.Horizon, rate),
	}
}

// resync starts again from the next readings, with the command u. A robot at rest has no others on their way.
func (l *lag) resync(u float64, resting bool) {
	l.line.Fill(u)
	if l.blind = 1; !resting {
		l.blind += l.follower.Lag
	}
}

// step moves on by so many periods, and begins the expectation of a reading.
func (l *lag) step(u, reading float64, steps int, e *Expectation) {
	f := &l.follower
	l.command, l.told = u, l.told || u != 0
	if !l.commanded && !l.told && l.blind == 0 && f.State == 0 { // most signals of a jointed robot
		*e = Expectation{Value: l.model.Offset}
		return
	}
	for range steps {
		l.line.Push(u)
		l.transient += l.smoothing * (math.Abs(f.Gain*(u-f.State)) - l.transient)
		f.Follow(f.Due(&l.line))
		l.lagged += l.lagger * (f.Reading() - l.lagged)
	}
	*e = Expectation{Fresh: l.blind > 0}
	if e.Fresh {
		l.blind--
		span := l.model.span()
		f.State = stats.Clamp(reading/f.Gain, min(u, l.model.MinCommand)-span, max(u, l.model.MaxCommand)+span)
		l.transient, l.lagged = math.Abs(f.Gain*(u-f.State)), f.Reading()
	}
	e.Response = f.Reading()
	e.Value = e.Response + l.model.Offset
	e.Transient, e.Slower = l.transient, l.lagged-e.Response
}
