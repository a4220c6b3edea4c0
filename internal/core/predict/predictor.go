package predict

import (
	"cmp"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// Driving is unfamiliar from this novelty on. At twice that, a response may fall short
	// by weakerShare, so a halved one still shows.
	unfamiliar, weakerShare = 0.75, 0.3
	// CreepShare of the top speed is that below which a dead band may swallow more and more of a command.
	CreepShare = 0.2
	// After this many horizons without a command, the robot is parked.
	settleHorizons = 3
	// stillShare of its scale is what a velocity reads at rest.
	stillShare = 0.05
	// warmSeconds after a break, the filters have caught up with the robot.
	warmSeconds = 1.0
)

// Expectation is what the commands say about one signal's next reading.
type Expectation struct {
	Value float64
	// Response is the part of Value that the commands cause.
	Response float64
	// A healthy reading may lie so far Below or Above Value, for reasons that training cannot speak to.
	Below, Above float64
	// Transient is how far the signal has lately been from its target.
	Transient float64
	// Motion and Manoeuvre are the size and the change of all inputs, in the signal's unit.
	Motion, Manoeuvre float64
	// Slower is how Value would differ on a robot that responds more slowly.
	Slower float64
	// Fresh marks a reading that the prediction starts from, and so cannot judge.
	Fresh bool
}

// Unexplained is the part of a residual that lies outside the healthy interval.
func (e *Expectation) Unexplained(residual float64) float64 {
	return residual - stats.Clamp(residual, -e.Below, e.Above)
}

// Slack is the longer side of that interval.
func (e *Expectation) Slack() float64 { return max(e.Below, e.Above) }

// widen lets the reading be so much nearer to zero, or further from it.
func (e *Expectation) widen(weaker, stronger float64) {
	if e.Response < 0 {
		weaker, stronger = stronger, weaker
	}
	e.Below += weaker
	e.Above += stronger
}

// Predictor simulates a robot from its commands. It does not allocate after New.
type Predictor struct {
	// Expected holds one entry per signal.
	Expected []Expectation
	// Novelty is 0 in driving like the log's, and passes 1 in driving that is quite new.
	Novelty float64
	// Steps counts the model's periods since the last reading: one, as a rule.
	Steps int

	model     *Model `state:"-"`
	lags      []lag
	zeros     []zero
	metronome response.Metronome
	basis     basis
	settle    int // readings
	idle      int // readings since the last command
	age       int // readings since the last break
	warm      int

	correction, rest, lagged []float64 // by signal
	// point is where the inputs stand, and looked where they stood when their novelty was looked up.
	point, looked   []float64
	novelty, fading float64
	stale           bool // that novelty is not of the point
	near            int  `state:"-"` // where the next look-up begins, which changes no result
	context         []float64
}

// New returns a predictor that starts from its first reading. The model has been checked.
func New(m *Model) *Predictor {
	n, inputs := len(m.Signals), m.Inputs()
	vector := func(n int) []float64 { return make([]float64, n) }
	p := &Predictor{
		Expected: make([]Expectation, n), model: m, zeros: make([]zero, n), basis: newBasis(m),
		warm: int(math.Ceil(warmSeconds * m.Rate)), fading: stats.Approach(warmSeconds/2, m.Rate),
		correction: vector(n), rest: vector(n), lagged: vector(n),
		point: vector(2 * inputs), looked: vector(2 * inputs), context: vector(ContextTerms * inputs),
	}
	for i := range m.Signals {
		signal := &m.Signals[i]
		p.lags = append(p.lags, newLag(signal, m.Rate))
		if signal.Commanded() {
			p.settle = max(p.settle, int(math.Ceil(settleHorizons*signal.Horizon*m.Rate)))
		}
	}
	p.settle = cmp.Or(p.settle, p.warm)
	m.Correction.Regression.Predict(p.basis.expand(), p.rest)
	return p
}

// Resync forgets the robot's motion, after a break in the readings.
func (p *Predictor) Resync() { p.age = 0 }

// Restart forgets the sensors' zeros too, for another run.
func (p *Predictor) Restart() {
	p.Resync()
	clear(p.zeros)
}

// Warm reports whether the last break is long enough ago to predict every signal.
func (p *Predictor) Warm() bool { return p.age > p.warm }

// Unfamiliar reports whether the log held no driving like the present.
func (p *Predictor) Unfamiliar() bool { return p.Novelty > unfamiliar }

// Step fills Expected for a reading dt seconds after the last, and reports whether the robot is driving.
func (p *Predictor) Step(r *Reading, dt float64) (driving bool) {
	if p.age == 0 {
		p.metronome, p.idle, dt = response.Metronome{}, p.settle, 1/p.model.Rate
		p.Novelty, p.stale = 0, true
	}
	p.Steps = p.metronome.Steps(dt * p.model.Rate)
	p.idle = min(p.idle+p.Steps, p.settle+1)
	if p.model.Active(r) {
		p.idle = 0
	}
	driving = p.idle <= p.settle
	for i := range p.lags {
		l, z, u := &p.lags[i], &p.zeros[i], p.model.input(r, i)
		if p.age == 0 {
			l.resync(u, !driving && p.model.still(r))
		}
		l.step(u, r.Values[i]-l.model.Offset-z.offset, p.Steps, &p.Expected[i])
		if !driving && l.model.Zero.Range > 0 && p.model.still(r) {
			z.observe(l.model.Zero, r.Values[i], p.model.Rate)
		}
	}
	p.follow(r)
	p.lookUp(driving)
	p.correct(p.model.sag(r))
	p.age = min(p.age+1, p.warm+1)
	return driving
}

// Active reports whether a reading asks for motion. Where the commands cannot show that, as with
// none or with a position that is held, it reports whether the robot moves. A robot with no inputs
// at all is always active.
func (m *Model) Active(r *Reading) bool {
	scales, held := m.Correction.Scales, false
	for i, u := range r.Command {
		held = held || m.Positions[i] && scales[i] > 0
		if !m.Positions[i] && math.Abs(u) > restShare*cmp.Or(scales[i], 1) {
			return true
		}
	}
	if r.Command == nil || held {
		return r.Steered || !m.still(r) || !slices.ContainsFunc(scales, stats.Positive)
	}
	return false
}

// still reports whether every signal of motion is near zero.
func (m *Model) still(r *Reading) bool {
	for i, value := range r.Values {
		signal := &m.Signals[i]
		if m.Motion[i] && math.Abs(value) > stillShare*signal.Scale+signal.Zero.Range {
			return false
		}
	}
	return true
}

// follow moves the inputs' filters on to a reading.
func (p *Predictor) follow(r *Reading) {
	for k := range p.basis.inputs {
		in := &p.basis.inputs[k]
		in.raw = stats.Clamp(p.model.input(r, in.place)/in.scale, -largestInput, largestInput)
		state, fresh := in.raw, p.age == 0
		if in.place < len(p.lags) {
			state = stats.Clamp(p.lags[in.place].follower.State/in.scale, -largestInput, largestInput)
			fresh = p.Expected[in.place].Fresh
		}
		if fresh {
			in.start(state)
			continue
		}
		for range p.Steps {
			in.filter(&p.basis.weights)
		}
		if in.place >= len(p.lags) {
			state = in.filtered[1]
		}
		if p.Steps > 0 {
			in.state, in.slope = state, (state-in.state)*p.model.Rate/float64(p.Steps)
		}
	}
}

// lookUp finds the inputs' novelty, whenever they have moved. It rises at once, and falls slowly,
// since the robot takes time to leave a state that it was in.
func (p *Predictor) lookUp(driving bool) {
	inputs := len(p.basis.inputs)
	for k := range p.basis.inputs {
		in := &p.basis.inputs[k]
		p.point[k], p.point[inputs+k] = in.raw, in.filtered[2]
		if in.place >= p.model.commands() { // a reading counts without its noise
			p.point[k] = in.state
		}
	}
	switch {
	case !driving || inputs == 0:
		p.novelty, p.stale = 0, true
	case p.stale || squaredDistance(p.point, p.looked) > newDistance*newDistance/16:
		copy(p.looked, p.point)
		p.novelty, p.near = p.model.Correction.Familiar.novelty(p.point, p.near)
		p.stale = false
	}
	now := p.novelty
	for i := range p.lags { // a command that the log never gave is no input, and so is not among the points
		signal, u := &p.model.Signals[i], p.lags[i].command
		excess := math.Abs(u-stats.Clamp(u, signal.MinCommand, signal.MaxCommand)) / cmp.Or(p.model.Correction.Scales[i],
			signal.Scale)
		now = max(now, stats.Clamp(excess, 0, 1)/newDistance)
	}
	if p.Novelty += p.fading * (now - p.Novelty); now > p.Novelty {
		p.Novelty = now
	}
}

// sag is the share by which a supply lies from its usual voltage. A motor's speed, or the current that
// it draws, may be off by as much.
func (m *Model) sag(r *Reading) (share float64) {
	for i := range m.Signals {
		if signal := &m.Signals[i]; signal.Supply {
			share = max(share, math.Abs(r.Values[i]-signal.Offset)/signal.Scale)
		}
	}
	return min(share, LargestSag)
}

// correct adds the regression and the zeros to what the lags expect.
func (p *Predictor) correct(sag float64) {
	p.model.Correction.Regression.Predict(p.basis.expand(), p.correction)
	motion, manoeuvre := p.basis.activity()
	for i := range p.Expected {
		e, l, z := &p.Expected[i], &p.lags[i], &p.zeros[i]
		e.Motion, e.Manoeuvre = motion*l.model.Scale, manoeuvre*l.model.Scale
		if p.model.Explanatory(i) || l.model.Supply { // it is not predicted, and passes at any likely size
			e.widen(2*l.model.Scale, 2*l.model.Scale)
			continue
		}
		linear, corrected := math.Abs(e.Response), p.correction[i]-p.rest[i]
		e.Value += p.correction[i] + z.offset
		e.Response += corrected
		e.widen(sag*math.Abs(e.Response), sag*math.Abs(e.Response))
		if l.model.Zero.Range > 0 {
			doubt := z.doubt(l.model.Zero, float64(p.Steps)/p.model.Rate)
			e.widen(doubt, doubt)
		}
		if l.commanded || l.model.Constant {
			p.allow(e, l, linear, max(math.Abs(corrected), math.Abs(p.correction[i])))
			continue
		}
		if e.Fresh = !p.Warm() && len(p.basis.inputs) > 0; e.Fresh {
			p.lagged[i] = corrected
		}
		p.lagged[i] += l.lagger * (corrected - p.lagged[i])
		e.Slower = p.lagged[i] - corrected
		e.Transient = math.Abs(e.Slower)
	}
}

// allow widens the interval of a signal that follows its own command, for what the log could not show:
// the gain and the acceleration in new driving, a top speed just beyond the log's, and a dead band.
func (p *Predictor) allow(e *Expectation, l *lag, linear, corrected float64) {
	novelty, state := stats.Clamp(p.Novelty, 0, 1), l.follower.State
	creeping := 1 - e.Motion/(CreepShare*l.model.Scale)
	unsure := max(novelty, creeping)*corrected + novelty*e.Transient
	if !p.Warm() {
		unsure += corrected
	}
	weaker := math.Abs(l.follower.Gain * (state - stats.Clamp(state, l.model.MinCommand, l.model.MaxCommand)))
	doubt := min(1, p.Novelty*p.Novelty/(4*unfamiliar*unfamiliar))
	weaker += doubt * weakerShare * (linear - weaker)
	if creep := CreepShare * l.model.TopSpeed(); linear < creep {
		weaker += linear * (1 - linear/creep)
	}
	e.widen(unsure+weaker, unsure+doubt*linear+novelty*max(0, math.Abs(state)-linear))
}

// Context says how the robot is being driven: for each input its size, now and over
// the last second, and how much it is changing.
func (p *Predictor) Context() []float64 {
	for k := range p.basis.inputs {
		in, c := &p.basis.inputs[k], p.context[ContextTerms*k:]
		c[0], c[1], c[2] = math.Abs(in.raw), math.Abs(in.filtered[2]), math.Abs(in.raw-in.filtered[2])
	}
	return p.context
}

// Leaves reports whether a signal would leave [low, high] within so many readings,
// under the command u and with its present residual.
func (p *Predictor) Leaves(i int, u, residual float64, readings int, low, high float64) bool {
	l := &p.lags[i]
	future := l.follower
	offset := p.Expected[i].Value - future.Reading() + residual
	for ahead := 1; ahead <= readings; ahead++ {
		future.Follow(future.DueAhead(&l.line, ahead, u-l.model.centre()))
		if v := future.Reading() + offset; !(v >= low && v <= high) {
			return true
		}
	}
	return false
}
