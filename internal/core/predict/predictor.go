package predict

import (
	"cmp"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

const (
	// distrust times a commanded signal's Tolerance is the share of its correction that may be overfitted.
	distrust = 5
	// A command counts as unfamiliar once it is this share of the training range
	// beyond it. The slack grows from the very edge.
	unfamiliarMargin = 0.1
	// After this many horizons without a command, the robot is parked.
	settleHorizons = 3
	// stillShare of its scale is what a velocity that serves as an input reads at rest.
	stillShare = 0.05
	// Such a velocity is not predicted, and passes up to this many times its scale.
	freeScales = 2
	// warmSeconds after a break, the filters have caught up with the robot.
	warmSeconds = 1.0
)

// Expectation is what the commands say about one signal's next reading.
type Expectation struct {
	Value float64
	// Response is the part of Value that the commands cause.
	Response float64
	// Slack is how far off Value may be for reasons that training cannot speak to:
	// an unfamiliar command, or an unknown state after a break. Headroom is more of
	// it, on the side that its sign gives.
	Slack, Headroom float64
	// Transient is how far the signal has lately been from its target.
	Transient float64
	// Motion and Manoeuvre are the size and the change of all inputs, in the signal's unit.
	Motion, Manoeuvre float64
	// Slower is how Value would differ on a robot that responds more slowly.
	Slower float64
	// Doubt is the standard deviation of Value, from too little training.
	Doubt float64
	// Fresh marks a reading that the prediction starts from, and so cannot judge.
	Fresh bool
}

// Unexplained is the part of a residual that the slack does not cover.
func (e *Expectation) Unexplained(residual float64) float64 {
	if residual*e.Headroom > 0 {
		room := e.Slack + math.Abs(e.Headroom)
		return residual - stats.Clamp(residual, -room, room)
	}
	return residual - stats.Clamp(residual, -e.Slack, e.Slack)
}

// Predictor simulates a robot from its commands. It does not allocate after New.
type Predictor struct {
	// Expected holds one entry per signal.
	Expected []Expectation
	// Unfamiliar marks inputs that training lacked, and Familiarity falls from 1 to 0 with their distance.
	Unfamiliar  bool
	Familiarity float64
	// Steps counts the model's periods since the last reading: one, as a rule.
	Steps int

	model     *Model `state:"-"`
	lags      []lag
	metronome response.Metronome
	settle    int // readings
	idle      int // readings since the last command
	age       int // readings since the last break
	warm      int
	novelty   []float64 // by signal

	basis                    basis
	correction, rest, lagged []float64   // by signal
	fading                   float64     // the weight of a new distance that is less
	beyond                   float64     // how far an input lies outside its range, in scales
	slowest                  [][]float64 // see Familiar.slowest
	neighbours               neighbours
	point                    []float64
	context                  []float64
}

// New returns a predictor that starts from its first reading. The model has been checked.
func New(m *Model) *Predictor {
	n, inputs := len(m.Signals), m.Inputs()
	vector := func(n int) []float64 { return make([]float64, n) }
	p := &Predictor{
		Expected: make([]Expectation, n), Familiarity: 1, model: m, warm: int(math.Ceil(warmSeconds * m.Rate)), novelty: vector(n),
		basis: newBasis(m), correction: vector(n), rest: vector(n), lagged: vector(n),
		fading:     stats.Approach(warmSeconds/2, m.Rate),
		neighbours: newNeighbours(&m.Correction.Familiar, inputs), point: vector(2 * inputs),
		context: vector(ContextTerms * inputs),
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
	p.slowest = m.Correction.Familiar.slowest(inputs)
	return p
}

// Resync forgets the robot's motion, after a break in the readings.
func (p *Predictor) Resync() { p.age = 0 }

// Warm reports whether the last break is long enough ago to predict every signal.
func (p *Predictor) Warm() bool { return p.age > p.warm }

// Step fills Expected for a reading dt seconds after the last, and reports whether
// the robot is driving.
func (p *Predictor) Step(r *Reading, dt float64) (driving bool) {
	if p.age == 0 {
		p.metronome, p.idle, dt = response.Metronome{}, p.settle, 1/p.model.Rate
	}
	p.Steps = p.metronome.Steps(dt * p.model.Rate)
	p.idle = min(p.idle+p.Steps, p.settle+1)
	if p.model.Active(r) {
		p.idle = 0
	}
	p.Unfamiliar = false
	for i := range p.lags {
		l, u := &p.lags[i], r.command(i)
		if p.age == 0 {
			l.resync(u)
		}
		l.step(u, r.Values[i], p.Steps, &p.Expected[i])
		p.Unfamiliar = p.Unfamiliar || l.excess(u) > l.margin
		p.novelty[i] = max(l.novelty(u), l.novelty(l.fitted.State))
	}
	p.allowForSaturation(r)
	p.follow(r)
	p.correct()
	if len(p.point) > 0 {
		p.allowForGaps()
	}
	p.age = min(p.age+1, p.warm+1)
	return p.idle <= p.settle
}

// Active reports whether a reading asks for motion. Where the commands cannot show that, as with
// none or with a position that is held, it reports whether the robot moves. A robot with no inputs
// at all is always active.
func (m *Model) Active(r *Reading) bool {
	scales, held := m.Correction.Scales, false
	for i, u := range r.Command {
		held = held || m.Positions[i] && scales[i] > 0
		rest := restShare * scales[i]
		if i < len(m.Signals) {
			rest = m.Signals[i].restCommand()
		}
		if !m.Positions[i] && math.Abs(u) > rest {
			return true
		}
	}
	for i, value := range r.Values {
		if (m.Explanatory(i) || held && m.Motion[i]) && math.Abs(value) > stillShare*m.Signals[i].Scale {
			return true
		}
	}
	return r.Steered || r.Command == nil && !slices.ContainsFunc(scales, stats.Positive)
}

// allowForSaturation adds slack for commands beyond the range. A response may stop
// growing there, but must still reach what it reached in training. And wheels are
// shared, so a faster turn than ever may cost forward speed too.
func (p *Predictor) allowForSaturation(r *Reading) {
	for i := range p.lags {
		l, e := &p.lags[i], &p.Expected[i]
		slack := math.Abs(l.fitted.Gain) * l.excess(r.command(i))
		for j, novelty := range p.novelty {
			if j != i && novelty > 0 {
				slack = max(slack, novelty*math.Abs(e.Response))
			}
		}
		l.saturation = max(l.saturation*(1-l.lagger), slack)
		e.Slack = max(e.Slack, l.saturation)
	}
}

// follow moves the inputs' filters on to a reading.
func (p *Predictor) follow(r *Reading) {
	for k := range p.basis.inputs {
		in := &p.basis.inputs[k]
		in.raw = stats.Clamp(p.model.input(r, in.place)/in.scale, -largestInput, largestInput)
		state, fresh := in.raw, p.age == 0
		if in.place < len(p.lags) {
			state, fresh = stats.Clamp(p.lags[in.place].fitted.State/in.scale, -largestInput, largestInput),
				p.Expected[in.place].Fresh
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

// correct adds the regression to what the lags expect.
func (p *Predictor) correct() {
	regression := &p.model.Correction.Regression
	regressors := p.basis.expand()
	p.beyond = 0
	for k, j := 0, stateTerm; k < len(p.basis.inputs); k, j = k+1, j+termsPerInput {
		p.beyond = max(p.beyond, regressors[j]-regression.High[j], regression.Low[j]-regressors[j])
	}
	regression.Predict(regressors, p.correction)
	motion, manoeuvre := p.basis.activity()
	for i := range p.Expected {
		e, l := &p.Expected[i], &p.lags[i]
		e.Motion, e.Manoeuvre = motion*l.model.Scale, manoeuvre*l.model.Scale
		if p.model.Explanatory(i) {
			e.Slack = freeScales * l.model.Scale
			continue
		}
		response := p.correction[i] - p.rest[i]
		e.Value, e.Response = e.Value+p.correction[i], e.Response+response
		if l.commanded {
			if !p.Warm() {
				e.Slack += math.Abs(response)
			}
			e.Slack += min(1, distrust*l.model.Tolerance) * math.Abs(p.correction[i])
			continue
		}
		if e.Fresh = !p.Warm() && len(p.basis.inputs) > 0; e.Fresh {
			p.lagged[i] = response
		}
		p.lagged[i] += l.lagger * (response - p.lagged[i])
		e.Slower = p.lagged[i] - response
		e.Transient = math.Abs(e.Slower)
	}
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
	future, offset := l.fitted, l.model.Offset+p.correction[i]+residual
	for ahead := 1; ahead <= readings; ahead++ {
		future.Follow(future.DueAhead(&l.line, ahead, u))
		bend, _ := l.model.curveAt(future.State)
		if v := future.Reading()*(1+bend) + offset; !(v >= low && v <= high) {
			return true
		}
	}
	return false
}
