// Package modeltest makes models whose scores a test can work out by hand.
package modeltest

import (
	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// Unit expects independent, standard normal signals, and alarms when count of the last window scores are over 3.
func Unit(rate float64, window, count int, names ...string) ood.Model {
	n := len(names)
	gaussian := fitted.Gaussian{Mean: make([]float64, n), Covariance: make([]float64, n*n), Window: window, Count: count}
	model := fitted.Model[ood.Signal]{Numbers: fitted.Numbers{Rate: rate, Samples: 1000, Threshold: 3,
		Gaussian: &gaussian}}
	for i, name := range names {
		model.Signals = append(model.Signals, signal.Standard(name))
		gaussian.Covariance[i*n+i] = 1
	}
	return ood.Model(fitted.Seal(model))
}
