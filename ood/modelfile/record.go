package modelfile

import (
	"fmt"
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

// record is a File as flat parameters. Only the model of its method is in use.
type record struct {
	format    int
	method    string
	gaussian  ood.Gaussian
	dynamics  dynamicsRecord
	signals   signalsRecord
	inputs    inputs
	cadence   ood.Cadence
	stillness []string
	parent    string
	fitted    string
}

func newRecord(file File) *record {
	info := file.Model.Info()
	r := &record{
		format:    Version,
		method:    info.Method,
		signals:   newSignalsRecord(info),
		inputs:    newInputs(file.Layout.For(info)),
		cadence:   info.Cadence,
		stillness: stillnessWords(info.Stillness),
		parent:    file.Parent,
		fitted:    file.Fitted.UTC().Format(time.RFC3339),
	}
	switch model := file.Model.(type) {
	case *ood.Gaussian:
		r.gaussian = *model
	case *ood.Dynamics:
		r.dynamics = newDynamicsRecord(*model)
	}
	return r
}

func (r *record) file() (File, error) {
	file, features, signals := File{Model: &r.gaussian, Parent: r.parent}, r.gaussian.Features, &r.gaussian.Signals
	stillness, err := parseStillness(r.stillness)
	if err != nil {
		return File{}, err
	}
	r.gaussian.Cadence, r.gaussian.Stillness = r.cadence, stillness
	if r.method == ood.MethodDynamics {
		model, err := r.dynamics.unflatten()
		if err != nil {
			return File{}, err
		}
		model.Cadence, model.Stillness = r.cadence, stillness
		if r.format == 2 {
			model.Stillness = stillnessByRepeats(model)
		}
		file.Model, features, signals = model, model.Features, &model.Signals
	}
	if *signals, err = r.signals.describe(features); err != nil {
		return File{}, err
	}
	if err = file.Model.Validate(); err != nil {
		return File{}, err
	}
	if file.Layout, err = r.inputs.unflatten(file.Model.Info()); err != nil {
		return File{}, err
	}
	if file.Fitted, err = time.Parse(time.RFC3339, r.fitted); err != nil {
		return File{}, fmt.Errorf("model.fitted: %w", err)
	}
	return file, nil
}

func (r *record) header() param.Table {
	return param.Table{
		param.Require(prefix+"format", &r.format, "Version of this file's format.", param.AtLeast(1)),
		param.Require(prefix+"method", &r.method, "The detector.", param.OneOf(ood.MethodGaussian, ood.MethodDynamics)),
	}
}

// table ends with a required, quoted value, so a file that was cut short never loads.
func (r *record) table() param.Table {
	model := gaussianTable(&r.gaussian)
	if r.method == ood.MethodDynamics {
		model = r.dynamics.table(r.format)
	}
	table := slices.Concat(r.header(), model, r.inputs.topicsTable())
	if r.format >= 2 { // the hash of an older file covers no later name
		table = slices.Concat(table, r.signals.table(), r.inputs.sourcesTable(), param.Table{
			param.Bind(prefix+"cadence.slowest", &r.cadence.Slowest, 0, "Readings in the slowest second of training,"),
			param.Bind(prefix+"cadence.fastest", &r.cadence.Fastest, 0, "and in the fastest."),
			param.Bind(prefix+"cadence.longest", &r.cadence.Longest, 0, "The longest usual interval between readings, in seconds."),
			param.Bind(prefix+"parent", &r.parent, "", "Hash of the model that this one was taught from, if any."),
		})
	}
	if r.format >= 3 {
		table = append(table, param.Bind(prefix+"stillness", &r.stillness, nil,
			"Where each feature stood still in training: anywhere, at_zero or nowhere. Elsewhere it counts as frozen."))
	}
	return append(table, param.Require(prefix+"fitted", &r.fitted, "When the model was fitted."))
}

func commonTable(features *[]string, rate *float64, samples *int, threshold *float64) param.Table {
	return param.Table{
		param.Require(prefix+"features", features, "What is monitored, in the order of the arrays below."),
		param.Require(prefix+"rate", rate, "Readings a second in training."),
		param.Require(prefix+"samples", samples, "Readings that the fit used.", param.AtLeast(1)),
		param.Require(prefix+"threshold", threshold, "A reading exceeds when its score, a Mahalanobis distance, is above this."),
	}
}

func gaussianTable(g *ood.Gaussian) param.Table {
	return append(commonTable(&g.Features, &g.Rate, &g.Samples, &g.Threshold),
		param.Require(prefix+"mean", &g.Mean, "Mean of the readings."),
		param.Require(prefix+"covariance", &g.Covariance, "Covariance of the readings, row by row."),
		param.Require(prefix+"window", &g.Window, "The alarm looks at this many readings,"),
		param.Require(prefix+"count", &g.Count, "and fires when this many of them exceed."),
	)
}
