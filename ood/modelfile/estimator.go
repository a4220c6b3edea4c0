package modelfile

import (
	"github.com/ood-monitor/ood_monitor/internal/core/infer"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// estimatorTable holds what a model knows of a simulator's parameters.
func (r *record) estimatorTable() param.Table {
	const group = prefix + "parameters."
	m := r.Estimator
	numbers := func(name string, field func(*infer.Parameter) *float64, description string) param.Param {
		return list(r, group+name, each(m.Parameters, field), description)
	}
	return param.Table{
		list(r, group+"names", each(m.Parameters, func(p *infer.Parameter) *string { return &p.Name }),
			"The parameters that the simulator randomized."),
		numbers("low", func(p *infer.Parameter) *float64 { return &p.Low }, "The least value of each in training,"),
		numbers("high", func(p *infer.Parameter) *float64 { return &p.High }, "and the greatest."),
		numbers("least", func(p *infer.Parameter) *float64 { return &p.Least },
			"The least that is accepted, after any lessons,"),
		numbers("greatest", func(p *infer.Parameter) *float64 { return &p.Greatest }, "and the greatest."),
		numbers("power", func(p *infer.Parameter) *float64 { return &p.Power }, "The power of each one's Box-Cox transform."),
		numbers("spread", func(p *infer.Parameter) *float64 { return &p.Spread },
			"The deviation of its estimate, so transformed."),
		numbers("explained", func(p *infer.Parameter) *float64 { return &p.Explained },
			"The share of its variance that is explained."),
		list(r, group+"twins", each(m.Parameters, func(p *infer.Parameter) *string { return &p.Twin }),
			"A parameter that it cannot be told from."),
		numbers("twin_slope", func(p *infer.Parameter) *float64 { return &p.Slope }, "How it moves with that one,"),
		numbers("twin_spread", func(p *infer.Parameter) *float64 { return &p.PairSpread },
			"and its deviation, given that one."),
		param.Require(group+"seconds", &m.Seconds, "The driving behind a typical estimate in training."),
		param.Require(group+"scales", &m.Scales, "The spread of each command and signal; 0 leaves one out."),
		param.Require(group+"prior", &m.Prior, "Covariance of those and of their derivatives, row by row."),
		param.Require(group+"weights", &m.Weights, "For each parameter, an intercept and the weights."),
		param.Bind(group+"products_low", &m.Interactions.Low, nil, "The least product of each two estimates that counts,"),
		param.Bind(group+"products_high", &m.Interactions.High, nil, "the greatest,"),
		param.Require(group+"products_weights", &m.Interactions.Weights, "and how they correct each estimate."),
	}
}
