package identify

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/interval"
)

const (
	// minRows leaves a few degrees of freedom after gain, drag and lag.
	minRows = 10
	// blockSeconds outlasts the correlation of a wheeled robot's residuals.
	blockSeconds = 2
	// A lag is ruled out when the best one is this many times as likely.
	decisiveOdds = 20
	// vagueSeconds is the spread of plausible lags that earns a warning. A fast
	// sensor's true lag may well lie between two steps.
	vagueSeconds = 0.125
	// alternating is the overshoot in one step that no wheeled robot makes, but
	// that odometry shows when it samples its encoders unevenly.
	alternating = 0.2
	// manyIrregular is the share of ill-timed readings that earns a warning.
	manyIrregular = 0.1
)

// Axis is the response of one velocity to its command.
type Axis struct {
	// Lag is in steps of the log's period. The log does not rule out the lags
	// from LagRange[0] to LagRange[1].
	Lag      int    `json:"lag"`
	LagRange [2]int `json:"lag_range"`
	// Gain and Drag are per second.
	Gain float64 `json:"gain"`
	Drag float64 `json:"drag"`
	// Response is Gain/Drag, the steady velocity under a unit command. It is
	// zero where the fit never settles.
	Response float64 `json:"response"`
	// The intervals allow for sampling error and for the bias of sensor noise.
	GainInterval     interval.Interval `json:"gain_interval"`
	DragInterval     interval.Interval `json:"drag_interval"`
	ResponseInterval interval.Interval `json:"response_interval"`
	// Residuals, Gains and Drags give the fit at each lag from 0. A residual is
	// the mean squared error of the next reading.
	Residuals []float64 `json:"residuals"`
	Gains     []float64 `json:"gains"`
	Drags     []float64 `json:"drags"`
	// Samples counts the steps that were fitted.
	Samples int `json:"samples"`
	// StandStillNoise is the standard deviation of the parked robot's readings.
	// It is nil if the robot hardly stood still.
	StandStillNoise *float64 `json:"stand_still_noise"`
	// HeldOut is nil if the log is too short to spare any of it.
	HeldOut *HeldOut `json:"held_out"`
}

func (t timeline) fitAxis(s series) (Axis, error) {
	if err := s.usable(); err != nil {
		return Axis{}, err
	}
	fits, best, err := scan(s, t.maxLag)
	if err != nil {
		return Axis{}, err
	}
	axis := Axis{
		Lag: best.lag, LagRange: plausibleLags(s, fits, best), Samples: len(s.rows),
		StandStillNoise: t.standStillNoise(s, best.response), HeldOut: t.holdOut(s),
	}
	for _, fit := range fits {
		axis.Residuals = append(axis.Residuals, fit.meanSquare)
		axis.Gains = append(axis.Gains, fit.b/t.period)
		axis.Drags = append(axis.Drags, (1-fit.a)/t.period)
	}
	axis.Gain, axis.Drag = axis.Gains[best.lag], axis.Drags[best.lag]
	axis.GainInterval, axis.DragInterval, axis.ResponseInterval = t.intervals(s, best)
	if best.stable() {
		axis.Response = axis.Gain / axis.Drag
	}
	gain, drag, response := t.intervals(s, best.denoised(s))
	axis.GainInterval = axis.GainInterval.Hull(gain)
	axis.DragInterval = axis.DragInterval.Hull(drag)
	axis.ResponseInterval = axis.ResponseInterval.Hull(response)
	return axis, nil
}

func (s series) usable() error {
	readings := slices.DeleteFunc(slices.Clone(s.v), math.IsNaN)
	switch {
	case !slices.ContainsFunc(s.u, func(u float64) bool { return u != 0 }):
		return errors.New("it is never commanded")
	case len(s.rows) < minRows:
		return fmt.Errorf("it has %d usable steps, and needs %d", len(s.rows), minRows)
	case slices.Min(readings) == slices.Max(readings):
		return errors.New("its readings never change")
	}
	return nil
}

func (t timeline) intervals(s series, r *regression) (gain, drag, response interval.Interval) {
	block := t.steps(blockSeconds)
	gain = interval.Normal(r.b/t.period, r.standardError(s, block, 0, 1)/t.period)
	drag = interval.Normal((1-r.a)/t.period, r.standardError(s, block, 1, 0)/t.period)
	if r.stable() {
		ratio := r.b / (1 - r.a)
		response = interval.Normal(ratio, r.standardError(s, block, ratio, 1)/(1-r.a))
	}
	return gain, drag, response
}

// plausibleLags is a likelihood-ratio test of each lag against the best, on the
// number of independent rows that the residuals' correlation leaves.
func plausibleLags(s series, fits []*regression, best *regression) [2]int {
	rho := max(0, best.autocorrelation(s))
	independent := float64(len(s.rows)) * (1 - rho) / (1 + rho)
	limit := math.Pow(decisiveOdds, 2/independent)
	lags := [2]int{best.lag, best.lag}
	for lag, fit := range fits {
		if fit.meanSquare <= limit*best.meanSquare {
			lags = [2]int{min(lags[0], lag), max(lags[1], lag)}
		}
	}
	return lags
}

// doubts lists the reasons not to take an axis at its word.
func (t timeline) doubts(s series, axis Axis) []string {
	var doubts []string
	add := func(format string, args ...any) { doubts = append(doubts, fmt.Sprintf(format, args...)) }
	const advice = "record commands that jump at random and are held for a second or so"
	switch first, last := axis.LagRange[0], axis.LagRange[1]; {
	case !s.varied:
		add("the command never changes within a run, so it cannot reveal the lag; %s", advice)
	case float64(last-first)*t.period > vagueSeconds:
		add("the commands cannot reveal the lag, as %d to %d steps fit about as well; %s", first, last, advice)
	case axis.Lag > 0 && axis.Lag == len(axis.Residuals)-1:
		add("the best lag is the longest that was tried, so the true one may be longer")
	}
	switch {
	case axis.Response == 0:
		add("the fitted velocity never settles, so gain and drag do not describe this axis")
	case axis.ResponseInterval.Contains(0):
		add("the log does not show that the velocity follows the command")
	case axis.Gain < 0:
		add("the velocity goes against the command; check the signs")
	case axis.Drag*t.period > 1+alternating:
		add("the readings alternate from step to step, which inflates gain and drag; rely on the steady response")
	}
	if summary := t.changeWithin(s); summary != "" {
		add("the log's last quarter differs from its first (%s); if the robot changed, choose a part with --last, --start or --end", summary)
	}
	if s.glitches > 0 {
		add("left out %d readings that are not finite or far beyond the robot's speed", s.glitches)
	}
	if float64(s.irregular) > manyIrregular*float64(len(s.rows)) {
		add("left out %d readings that did not come %.3g s after the one before", s.irregular, t.period)
	}
	return doubts
}
