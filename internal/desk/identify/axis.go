package identify

import (
	"fmt"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/ood"
)

// manyLost is the share of lost readings that earns a warning.
const manyLost = 0.05

// Axis is the response of one velocity to its command. A figure that the log
// does not pin down is nil.
type Axis struct {
	// Fit is the best response, with whatever the Posterior leaves open.
	Fit       ood.Response `json:"-"`
	Posterior Posterior    `json:"posterior"`
	// Lag is the dead time in whole readings, and LagRange its 95% interval.
	Lag      *int    `json:"lag"`
	LagRange *[2]int `json:"lag_range"`
	// Gain and Drag, per second, give the response at that lag and within its
	// limits as dv/dt = Gain u - Drag v. Response is Gain/Drag, the steady gain.
	Gain     *float64 `json:"gain"`
	Drag     *float64 `json:"drag"`
	Response *float64 `json:"response"`
	// Their intervals are at 95%.
	GainInterval     *stats.Interval `json:"gain_interval"`
	DragInterval     *stats.Interval `json:"drag_interval"`
	ResponseInterval *stats.Interval `json:"response_interval"`
	Scan
	// Samples counts the steps that were fitted.
	Samples int   `json:"samples"`
	Noise   Noise `json:"noise"`
	// StandStillNoise is the standard deviation of the parked robot's readings.
	// It is nil if the robot hardly stood still.
	StandStillNoise *float64 `json:"stand_still_noise"`
	// HeldOut is nil if the log is too short to spare any of it.
	HeldOut *HeldOut `json:"held_out"`

	// longer says that the delay may lie beyond the search.
	longer bool
}

// axis gives the figures that describe the response itself.
func (p *problem) axis(best fit) Axis {
	a := Axis{Fit: p.response(best.x), Samples: p.count, Scan: Scan{[]float64{}, []float64{}, []float64{}}}
	a.Noise = p.noise(a.Fit)
	a.Posterior, a.longer = p.posterior(best)
	if e := a.Posterior.Gain; e != nil {
		a.Response, a.ResponseInterval = &e.Value, new(e.at95())
	}
	if e := a.Posterior.Delay; e != nil {
		steps := func(seconds float64) int { return min(p.maxLag, max(0, int(math.Round(seconds*p.rate)))) }
		a.Lag, a.LagRange = new(steps(e.Value)), &[2]int{steps(e.at95().Low), steps(e.at95().High)}
	}
	if a.Lag == nil || a.Posterior.TimeConstant == nil {
		return a
	}
	whole, free := p.atWholeLag(best.x, p.free), without(p.free, delay)
	p.evaluate(&p.errors, whole.x)
	p.differentiate(whole.x, free)
	around := func(value float64, slopes point) (*float64, *stats.Interval) {
		_, variance := p.variance(whole, free, slopes)
		return &value, new(stats.Normal(value, math.Sqrt(variance)))
	}
	drag := 1 / (whole.x[settle] + 1/p.rate)
	a.Drag, a.DragInterval = around(drag, point{settle: -drag * drag})
	a.Gain, a.GainInterval = around(a.Fit.Gain*drag, point{gain: a.Fit.Gain / best.x[gain] * drag, settle: -a.Fit.Gain * drag * drag})
	return a
}

// doubts lists the reasons not to take an axis at its word.
func (p *problem) doubts(a Axis) []string {
	var doubts []string
	add := func(format string, args ...any) { doubts = append(doubts, fmt.Sprintf(format, args...)) }
	const advice = "record commands that jump at random and are held for a second or so"
	switch {
	case a.longer:
		add("the best lag is the longest that was tried, so the true one may be longer; raise --max-lag")
	case a.Response == nil:
		add("the log does not show that the velocity follows the command and settles, so it gives no figures; check the topics and --max-lag")
	case !p.varied:
		add("the command never changes within a run, so it cannot reveal the lag or the time constant; %s", advice)
	case a.Lag == nil:
		add("the commands cannot reveal the lag, as short and long ones fit about as well; %s", advice)
	case a.Drag == nil:
		add("the commands cannot reveal the time constant; %s", advice)
	}
	if a.Response != nil && *a.Response < 0 {
		add("the velocity goes against the command; check the signs")
	}
	if summary := p.changeWithin(); summary != "" {
		add("the log's last quarter differs from its first (%s); if the robot changed, choose a part with --last, --start or --end", summary)
	}
	if p.glitches > 0 {
		add("left out %d readings that are not finite or far beyond the robot's speed", p.glitches)
	}
	if float64(p.lost) > manyLost*float64(p.count) {
		add("%d steps of %.3g s have no reading, so the timing is rough", p.lost, 1/p.rate)
	}
	return doubts
}
