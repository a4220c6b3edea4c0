package logs

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
)

// surveyReadings bounds what is read of a log to decide how to read it: half an hour at 50 Hz.
const surveyReadings = 90_000

// survey visits the first readings that a trial layout gives.
func (r *recording) survey(trial signal.Layout, most int, visit func(*Reading)) error {
	return unlessEnough(r.quiet().stream(trial, func(reading *Reading) error {
		visit(reading)
		if most--; most == 0 {
			return errEnough
		}
		return nil
	}))
}

// findMotion compares an Odometry's twist with the change of its pose. A twist
// that is empty, or that agrees better once it is turned, is not the body's.
func (r *recording) findMotion(readings signal.Input) (signal.Motion, error) {
	const (
		memory = 0.1  // of the means that average a pose's noise away
		moving = 0.03 // m/s
	)
	velocities := func(kind signal.Motion) (all [][2]float64, err error) {
		trial := signal.Layout{Readings: readings, Motion: kind, Features: []signal.Feature{{Name: "vx"}, {Name: "vy"}}}
		var mean [2]float64
		err = r.survey(trial, surveyReadings/3, func(reading *Reading) {
			for i, value := range reading.Values {
				if !notFinite(value) {
					mean[i] += memory * (value - mean[i])
				}
			}
			all = append(all, mean)
		})
		return all, err
	}
	pose, err := velocities(signal.PoseChange)
	if err != nil || !slices.ContainsFunc(pose, func(v [2]float64) bool { return math.Hypot(v[0], v[1]) > moving }) {
		return signal.BodyTwist, err
	}
	body, err := velocities(signal.BodyTwist)
	if err != nil || !slices.ContainsFunc(body, func(v [2]float64) bool { return v != [2]float64{} }) {
		return signal.PoseChange, err
	}
	// The first pose gives no velocity.
	misfit := func(twist [][2]float64) (sum float64) {
		for k := range min(len(pose), len(twist)-1) {
			sum += floats.Distance(pose[k][:], twist[k+1][:], 2)
		}
		return sum
	}
	world, err := velocities(signal.WorldTwist)
	if misfit(world) < misfit(body)/2 && slices.ContainsFunc(world, func(v [2]float64) bool { return v != [2]float64{} }) {
		return signal.WorldTwist, err
	}
	return signal.BodyTwist, err
}

// response is how the features followed one command topic, with no time-out.
type response struct {
	// fits has one regression for each feature, under a base that holds its
	// command and under one that stops.
	fits [2][]lagFit
	// byAge sums, by the command's age, its products with the features and with itself.
	byAge [ageBins]ageSum
	// used marks the controls that were ever other than zero.
	used []bool
	// expired counts the readings whose commands, not all zero, had timed out.
	expired, readings int
}

const (
	ageBin  = signal.DefaultTimeout / 2
	ageBins = 40
)

type ageSum struct{ product, command, value, seconds float64 }

func (r *recording) measureResponse(trial signal.Layout) (*response, error) {
	trial.Timeouts.Command = signal.Never
	n := len(trial.Features)
	m := &response{fits: [2][]lagFit{make([]lagFit, n), make([]lagFit, n)}, used: make([]bool, len(trial.Controls()))}
	var last float64
	return m, r.survey(trial, surveyReadings, func(reading *Reading) {
		dt := min(max(reading.Time-last, 0), 1)
		last = reading.Time
		m.add(reading, dt)
	})
}

func (m *response) add(r *Reading, dt float64) {
	nonZero := func(u float64) bool { return u != 0 && !notFinite(u) }
	for i, u := range r.Controls {
		m.used[i] = m.used[i] || nonZero(u)
	}
	fresh, commanded := r.CommandAge <= signal.DefaultTimeout, slices.ContainsFunc(r.Command, nonZero)
	if m.readings++; !fresh && (commanded || slices.ContainsFunc(r.Controls, nonZero)) {
		m.expired++
	}
	sum := &m.byAge[min(r.CommandAge/ageBin, ageBins-1)]
	if commanded {
		sum.seconds += dt
	}
	for i, u := range r.Command {
		v := r.Values[i]
		if notFinite(u) || notFinite(v) {
			continue
		}
		if u != 0 {
			sum.product, sum.command, sum.value = sum.product+u*v, sum.command+u*u, sum.value+v*v
		}
		if m.fits[0][i].add(u, v, dt); !fresh {
			u = 0
		}
		m.fits[1][i].add(u, v, dt)
	}
}

// unexplained is the share of the given features' squares that the commands leave, under the base that suits them better.
func (m *response) unexplained(features []int) float64 {
	best := 1.0
	for _, fits := range m.fits {
		var left, all float64
		for _, i := range features {
			left, all = left+fits[i].residual(), all+fits[i].squares
		}
		if left < best*all {
			best = left / all
		}
	}
	return best
}

// timeout returns the silence after which the robot was seen to stop, or zero
// where the log shows neither that nor that it drove on. A base that takes long to come to
// rest is not to be taken for one with a later time-out.
func (m *response) timeout() time.Duration {
	const (
		fewestSeconds = 0.5 // for a gain that means anything
		settled       = 3   // the first bin in which a base that stopped shows it
		longestCoast  = 2 * time.Second
	)
	var peak float64
	var held, pooled ageSum
	for bin, sum := range m.byAge {
		pooled = ageSum{pooled.product + sum.product, pooled.command + sum.command, pooled.value + sum.value, pooled.seconds + sum.seconds}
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
			held = ageSum{held.product + pooled.product, held.command + pooled.command, held.value + pooled.value, held.seconds + pooled.seconds}
		}
		peak, pooled = max(peak, gain), ageSum{}
	}
	if held.follows() {
		return signal.Never
	}
	return 0
}

// follows reports whether, for two seconds or more, the commands explain most of the motion.
func (s ageSum) follows() bool { return s.seconds >= 2 && s.product*s.product > 0.6*s.command*s.value }

// lags are time constants, in seconds, whose mixtures come close to any base's response.
var lags = [...]float64{0.03, 0.1, 0.3, 1}

// lagFit is the least-squares fit of a value to a command behind each of the lags.
type lagFit struct {
	lagged, cross [len(lags)]float64
	gram          [len(lags) * len(lags)]float64
	squares       float64
}

func (f *lagFit) add(command, value, dt float64) {
	f.squares += value * value
	if command == 0 && f.gram[0] == 0 {
		return
	}
	for i, lag := range lags {
		f.lagged[i] += (command - f.lagged[i]) * dt / (lag + dt)
	}
	for i, x := range f.lagged {
		f.cross[i] += x * value
		floats.AddScaled(f.gram[i*len(lags):][:len(lags)], x, f.lagged[:])
	}
}

func (f *lagFit) residual() float64 {
	gram := f.gram
	for i := range lags {
		gram[i*len(lags)+i] *= 1 + 1e-6 // a steady command makes the lags alike
	}
	var weights mat.VecDense
	cross := mat.NewVecDense(len(lags), f.cross[:])
	if weights.SolveVec(mat.NewDense(len(lags), len(lags), gram[:]), cross) != nil {
		return f.squares
	}
	return f.squares - mat.Dot(&weights, cross)
}
