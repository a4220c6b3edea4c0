package identify

import (
	"fmt"
	"math"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// manyLost is the share of lost readings that earns a warning.
const manyLost = 0.05

// Signal is the response of one velocity to its command. A figure that the log
// does not pin down is nil.
type Signal struct {
	// Fit is the best response, with whatever the Posterior leaves open.
	Fit       response.Response  `json:"-"`
	Posterior response.Posterior `json:"posterior"`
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

// newSignal gives the figures that describe the response itself.
func newSignal(p *response.Fit) Signal {
	a := Signal{Fit: p.Response(), Samples: p.Count, Scan: Scan{[]float64{}, []float64{}, []float64{}}}
	a.Noise = noise(p.Series, a.Fit)
	a.Posterior, a.longer = p.Posterior()
	if e := a.Posterior.Gain; e != nil {
		a.Response, a.ResponseInterval = &e.Value, new(e.At95())
	}
	if e := a.Posterior.Delay; e != nil {
		steps := func(seconds float64) int { return min(p.MaxLag, max(0, int(math.Round(seconds*p.Rate)))) }
		a.Lag, a.LagRange = new(steps(e.Value)), &[2]int{steps(e.At95().Low), steps(e.At95().High)}
	}
	if a.Lag == nil || a.Posterior.TimeConstant == nil {
		return a
	}
	thrust, drag := p.Stepwise()
	a.Gain, a.GainInterval = &thrust.Value, &stats.Interval{Low: thrust.Low, High: thrust.High}
	a.Drag, a.DragInterval = &drag.Value, &stats.Interval{Low: drag.Low, High: drag.High}
	return a
}

// doubts lists the reasons not to take a signal at its word.
func doubts(p *response.Fit, a Signal) []string {
	var doubts []string
	add := func(format string, args ...any) { doubts = append(doubts, fmt.Sprintf(format, args...)) }
	const advice = "record commands that jump at random and are held for a second or so"
	switch {
	case a.longer:
		add("the best lag is the longest that was tried, so the true one may be longer; raise --max-lag")
	case a.Response == nil:
		add("the log does not show that the velocity follows the command and settles, so it gives no figures; check the topics and --max-lag")
	case !p.Varied:
		add("the command never changes within a run, so it cannot reveal the lag or the time constant; %s", advice)
	case a.Lag == nil:
		add("the commands cannot reveal the lag, as short and long ones fit about as well; %s", advice)
	case a.Drag == nil:
		add("the commands cannot reveal the time constant; %s", advice)
	}
	if a.Response != nil && *a.Response < 0 {
		add("the velocity goes against the command; check the signs")
	}
	if summary := changeWithin(p); summary != "" {
		add("the log's last quarter differs from its first (%s); if the robot changed, choose a part with --last, --start or --end", summary)
	}
	if p.Glitches > 0 {
		add("left out %d readings that are not finite or far beyond the robot's speed", p.Glitches)
	}
	if float64(p.Lost) > manyLost*float64(p.Count) {
		add("%d steps of %.3g s have no reading, so the timing is rough", p.Lost, 1/p.Rate)
	}
	return doubts
}
