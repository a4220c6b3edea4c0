package identify

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
)

// World returns the simulator's nearest world. The toy robot has one response
// for both axes, so vx and vy are fitted together, without the bias that sensor
// noise gives least squares, and converted to the simulator's period.
func (r Result) World() (sim.World, error) {
	var features []int
	for feature, name := range r.features {
		if _, fitted := r.Axes[name]; fitted && (name == "vx" || name == "vy") {
			features = append(features, feature)
		}
	}
	if len(features) == 0 {
		return sim.World{}, errors.New("a world needs vx or vy, and neither was identified")
	}
	s := r.timeline.series(features...)
	_, fit, err := scan(s, r.timeline.maxLag)
	if err != nil {
		return sim.World{}, err
	}
	if fit = fit.denoised(s); !fit.stable() {
		return sim.World{}, errors.New("the fitted velocity never settles, so it makes no world")
	}
	w := resample(fit.response, sim.Period/r.Period)
	w.SensorNoise, w.ProcessNoise = fit.noises(s, 1-sim.Period*w.Drag)
	if err := w.Validate(); err != nil {
		return sim.World{}, fmt.Errorf("the log makes no world that can be simulated: %w", err)
	}
	return w, nil
}

// resample gives the noiseless world whose step is that many of the response's.
func resample(r response, steps float64) sim.World {
	a := math.Copysign(math.Pow(math.Abs(r.a), steps), r.a)
	drag := (1 - a) / sim.Period
	return sim.World{Thrust: drag * r.b / (1 - r.a), Drag: drag, Delay: int(math.Round(float64(r.lag) / steps))}
}

// noises splits the residual into standard deviations, for a world that keeps
// the share kept of its velocity in a step. With sensor noise n and process
// noise w, the residual is w[k] + n[k] - a n[k-1]. Only the sensor's part makes
// neighbours correlate: by -a/(1+a²) times its share of the variance.
func (r *regression) noises(s series, kept float64) (sensor, process float64) {
	slope := -r.a / (1 + r.a*r.a)
	share := likelyShare(r.autocorrelation(s), slope, 1/math.Sqrt(float64(len(s.rows))))
	sensor = math.Sqrt(share * r.meanSquare / (1 + r.a*r.a))
	// The process noise is scaled to keep the velocity's steady variance.
	process = math.Sqrt((1 - share) * r.meanSquare * (1 - kept*kept) / (1 - r.a*r.a))
	return sensor, process
}

// likelyShare is the posterior mean of a share, uniform on [0, 1] beforehand,
// given a measurement of slope*share. A log that says little gives one half.
func likelyShare(measured, slope, standardError float64) float64 {
	// Real residuals may correlate in ways that no share explains. The nearest
	// value that one does explain keeps the weights from underflowing.
	measured = max(min(0, slope), min(max(0, slope), measured))
	likelihood := distuv.Normal{Mu: measured, Sigma: standardError}
	const cells = 1000
	var sum, total float64
	for i := range cells {
		share := (float64(i) + 0.5) / cells
		weight := likelihood.Prob(slope * share)
		sum, total = sum+weight*share, total+weight
	}
	return sum / total
}

// Probe does in simulation what an engineer does on a robot: it drives 100 s of
// random commands, each held for a second, and returns the world they show.
func Probe(w sim.World, seed uint64) (sim.World, error) {
	episodes, err := sim.Trial{World: w, Seed: seed, Excitation: &sim.Excitation{Hold: 4, Steps: 400}, Record: true}.Run(1)
	if err != nil {
		return sim.World{}, err
	}
	result, err := Identify(sim.Log(episodes), sim.MaxDelay*sim.Period)
	if err != nil {
		return sim.World{}, err
	}
	return result.World()
}
