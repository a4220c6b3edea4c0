package ood

import (
	"fmt"

	"github.com/ood-monitor/ood_monitor/internal/core/stats"
)

// Options are a Monitor's settings. Start from DefaultOptions.
type Options struct {
	// Timeout is the longest healthy time between readings, in seconds. It is
	// never taken as less than three of the model's periods.
	Timeout float64
	// HealthyWindow is the seconds of good readings after which a fault clears. It
	// is never taken as less than the time-out.
	HealthyWindow float64
	// RateTolerance is the factor by which the rate may differ from the model's.
	// Zero turns the check off.
	RateTolerance float64
	// Rearm resets the monitor after each alarm, to count would-be alarms.
	Rearm bool
	// SevereScore is the score that, sustained, asks for a stop. Zero turns it off.
	SevereScore float64
	// EnvelopeMin and EnvelopeMax bound the safe values of each signal, and turn the look-ahead on.
	// It asks for the fallback, without latching, while the dynamics predict a value outside
	// them within EnvelopeHorizon seconds. An infinite bound is no bound.
	EnvelopeMin, EnvelopeMax []float64
	EnvelopeHorizon          float64
}

// DefaultOptions returns the settings of the monitor node and of oodctl.
func DefaultOptions() Options {
	return Options{Timeout: 0.5, HealthyWindow: 1, RateTolerance: 1.5, EnvelopeHorizon: 1}
}

// LooksAhead reports whether there is an envelope.
func (o Options) LooksAhead() bool { return len(o.EnvelopeMin)+len(o.EnvelopeMax) > 0 }

// Gap is the silence, in seconds, after which an input with the given period is
// stale: the Timeout, or longer for a slow one. The rule is the same for the
// readings and for the topics behind them.
func (o Options) Gap(period float64) float64 { return longestInterval(o.Timeout, period) }

func (o Options) validate(threshold float64) error {
	switch {
	case !stats.Positive(o.Timeout):
		return fmt.Errorf("the time-out must be positive and finite, not %g", o.Timeout)
	case !stats.Positive(o.HealthyWindow):
		return fmt.Errorf("the healthy window must be positive and finite, not %g", o.HealthyWindow)
	case o.RateTolerance != 0 && !stats.Positive(o.RateTolerance-1):
		return fmt.Errorf("the rate tolerance must be above 1, or 0 for no check, not %g", o.RateTolerance)
	case o.SevereScore != 0 && !stats.Positive(o.SevereScore-threshold):
		return fmt.Errorf("the severe score must be above the model's threshold of %g, or 0 for none, not %g", threshold, o.SevereScore)
	}
	return nil
}
