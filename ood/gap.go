package ood

// Gap is the silence, in seconds, after which an input with the given period is
// stale: the Timeout, or longer for a slow one. The rule is the same for the
// readings and for the topics behind them.
func (o Options) Gap(period float64) float64 { return longestInterval(o.Timeout, period) }
