package ood

import "math"

const (
	// A command counts as unfamiliar once it is this share of the training range
	// beyond it. The slack grows from the very edge.
	unfamiliarMargin = 0.1
	// smallCommand, in m/s or rad/s, keeps a slight steering correction that
	// training lacked from casting doubt on the other features.
	smallCommand = 0.1
	// strangeFactor turns a command's relative excess into the share of the other
	// features' response that is in doubt: all of it, at half as much again.
	strangeFactor = 3
	// timidLag is the time constant, in seconds, with which the timid twin follows
	// a larger step than training had. timidMargin leaves room for a dead time too.
	timidLag    = 1.0
	timidMargin = 1.5
	// After this many horizons without a command, the robot is parked.
	settleHorizons = 3
	// slowerHorizons is the added response time that the "slower" test looks for.
	slowerHorizons = 2
)

// expectation is what the commands say about one feature's next reading.
type expectation struct {
	value float64
	// response is the part of value that the commands cause.
	response float64
	// slack is how far off value may be for reasons that training cannot speak
	// to: an unfamiliar command, or an unknown state after a break.
	slack float64
	// transient is how far the velocity has lately been from its target.
	transient float64
	// slower is how value would differ on a robot that responds more slowly.
	slower float64
	// doubt is the standard deviation of value, from too little training.
	doubt float64
	// fresh marks a reading that the prediction starts from, and so cannot judge.
	fresh bool
}

// predictor simulates the robot from its commands. Readings only set its start,
// so a lasting change shows for as long as it lasts, which a prediction from the
// last reading would hide: at 20 Hz the next reading is nearly the last.
type predictor struct {
	rate      float64
	axes      []axisPredictor
	metronome metronome
	settle    int // readings
	idle      int // readings since the last command
	synced    bool

	expected    []expectation
	unfamiliar  bool
	strangeness []float64 // by feature, from 0 to 1
}

// axisPredictor runs the fitted response, and beside it a timid twin that takes
// only such steps as training has shown. Where the two part, the model is guessing.
type axisPredictor struct {
	model                      *Axis
	line                       delayLine
	fitted, timid              follower
	ensemble                   []follower
	smoothing, lagger, creeper float64
	transient, lagged          float64
	strange                    float64 // the slack from commands beyond the range, which fades
	blind                      int     // readings until the commands in the delay line are known
}

func newPredictor(axes []Axis, rate float64) *predictor {
	p := &predictor{rate: rate, expected: make([]expectation, len(axes)), strangeness: make([]float64, len(axes))}
	for i := range axes {
		axis := &axes[i]
		p.axes = append(p.axes, newAxisPredictor(axis, rate))
		if axis.Commanded() {
			p.settle = max(p.settle, int(math.Ceil(settleHorizons*axis.Horizon*rate)))
		}
	}
	return p
}

// step fills p.expected for a sample, and reports whether the robot is driving.
func (p *predictor) step(s Sample, dt float64) (driving bool) {
	if !p.synced {
		p.metronome, p.idle, dt = metronome{}, p.settle, 1/p.rate
	}
	steps := p.metronome.steps(dt * p.rate)
	p.idle = min(p.idle+steps, p.settle+1)
	if commanded(s.Command) {
		p.idle = 0
	}
	p.unfamiliar = false
	for i := range p.axes {
		a, u := &p.axes[i], s.Command[i]
		if !p.synced {
			a.resync(u)
		}
		p.expected[i] = a.step(u, s.Values[i], steps)
		p.unfamiliar = p.unfamiliar || a.excess(u) > unfamiliarMargin*a.model.span()+restCommand
		p.strangeness[i] = max(a.strangeness(u), a.strangeness(a.fitted.x))
	}
	p.allowForSaturation(s.Command)
	p.synced = true
	return p.idle <= p.settle
}

// allowForSaturation adds slack for commands beyond the range. A response may stop
// growing there, but must still reach what it reached in training. And wheels are
// shared, so a faster turn than ever may cost forward speed too.
func (p *predictor) allowForSaturation(command []float64) {
	for i := range p.axes {
		a, e := &p.axes[i], &p.expected[i]
		slack := math.Abs(a.fitted.gain) * a.excess(command[i])
		for j, strangeness := range p.strangeness {
			if j != i && strangeness > 0 {
				slack = max(slack, strangeness*math.Abs(e.response))
			}
		}
		a.strange = max(a.strange*(1-a.lagger), slack)
		e.slack = max(e.slack, a.strange)
	}
}

func newAxisPredictor(axis *Axis, rate float64) axisPredictor {
	a := axisPredictor{
		model: axis, line: newDelayLine(rate), fitted: newFollower(axis.Response, rate),
		smoothing: axis.smoothing(rate), lagger: approach(slowerHorizons*axis.Horizon, rate), creeper: approach(timidLag, rate),
	}
	a.timid = a.fitted
	for _, member := range axis.Ensemble {
		a.ensemble = append(a.ensemble, newFollower(member, rate))
	}
	return a
}

// resync starts again from the next readings, with the command u.
func (a *axisPredictor) resync(u float64) {
	a.line.fill(u)
	a.blind = a.fitted.lag + 1
}

// excess is how far a command lies beyond the familiar range.
func (a *axisPredictor) excess(u float64) float64 {
	return math.Abs(u - clamp(u, a.model.MinCommand, a.model.MaxCommand))
}

func (a *axisPredictor) strangeness(u float64) float64 {
	return clamp(strangeFactor*a.excess(u)/(math.Abs(u)+smallCommand), 0, 1)
}

func (a *axisPredictor) step(u, reading float64, steps int) expectation {
	for range steps {
		a.advance(u)
	}
	fresh := a.blind > 0
	if fresh {
		a.blind--
		a.start(u, reading)
	}
	response := a.fitted.velocity()
	bend, doubt := a.model.curveAt(a.fitted.x)
	e := expectation{
		value:     response*(1+bend) + a.model.Offset,
		response:  response,
		slack:     math.Abs(a.fitted.gain) * max(math.Abs(a.fitted.x-a.timid.x), timidMargin*(math.Abs(u-a.timid.x)-a.model.MaxStep)),
		transient: a.transient,
		slower:    a.lagged - response,
		fresh:     fresh,
	}
	variance := doubt * response * doubt * response
	for i := range a.ensemble {
		off := a.ensemble[i].velocity() - response
		variance += off * off / float64(len(a.ensemble))
	}
	e.doubt = math.Sqrt(variance)
	return e
}

func (a *axisPredictor) advance(u float64) {
	a.line.push(u)
	a.transient += a.smoothing * (math.Abs(a.fitted.gain*(u-a.fitted.x)) - a.transient)
	due := a.fitted.delayed(&a.line, 0, u)
	a.fitted.follow(due)
	a.timid.slew = min(a.fitted.slew, max(a.timid.approach*a.model.MaxStep, a.creeper*math.Abs(due-a.timid.x)))
	a.timid.brake = min(a.fitted.brake, a.timid.slew)
	a.timid.follow(due)
	for i := range a.ensemble {
		member := &a.ensemble[i]
		member.follow(member.delayed(&a.line, 0, u))
	}
	a.lagged += a.lagger * (a.fitted.velocity() - a.lagged)
}

// start sets the fitted response from a reading, and its twin from the command.
// If that reading was wild, the slack between the two covers the error.
func (a *axisPredictor) start(u, reading float64) {
	span := a.model.span()
	a.fitted.x = clamp((reading-a.model.Offset)/a.fitted.gain, min(u, a.model.MinCommand)-span, max(u, a.model.MaxCommand)+span)
	a.timid.x = u
	for i := range a.ensemble {
		a.ensemble[i].x = a.fitted.x
	}
	a.transient, a.strange, a.lagged = 0, 0, a.fitted.velocity()
}
