package identify

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/desk/replay"
	"github.com/ood-monitor/ood_monitor/ood"
)

// heldShare of a log's estimates are held at each end, so that one moment does not set a range.
const heldShare = 0.9

// Parameter is what some logs show of one that a simulator randomized.
type Parameter struct {
	ood.Parameter
	Estimate ood.Estimate `json:"estimate"`
	// Range is that of training, widened to hold the estimate's interval if the logs can tell the parameter.
	Range [2]float64 `json:"range"`
}

// Parameters is the result of Estimate.
type Parameters struct {
	Parameters []Parameter `json:"parameters"`
}

// estimates is a replay.Sink that keeps each new estimate of each parameter.
type estimates [][]ood.Estimate

func (estimates) StartRun(replay.Origin) {}

func (e estimates) Add(_ *ood.Sample, status *ood.Status) {
	for k, estimate := range status.Estimates {
		if stats.Finite(estimate.Value) && (len(e[k]) == 0 || e[k][len(e[k])-1] != estimate) {
			e[k] = append(e[k], estimate)
		}
	}
}

// Estimate replays a log through a model that has parameters.
func Estimate(model ood.Model, log ood.Log) (found Parameters, err error) {
	info := model.Info()
	all := make(estimates, len(info.Parameters))
	if err := replay.New(model, ood.DefaultOptions(), all).Streams(log.Streams...); err != nil {
		return found, err
	}
	for k, trained := range info.Parameters {
		if len(all[k]) == 0 {
			return found, errors.New("no run has enough driving for an estimate: record half a minute or more")
		}
		quantile := func(share float64, of func(*ood.Estimate) float64) float64 {
			return stats.Quantile(stats.Column(all[k], of), share)
		}
		p := Parameter{Parameter: trained, Range: [2]float64{trained.Low, trained.High}, Estimate: ood.Estimate{
			Value: quantile(0.5, func(e *ood.Estimate) float64 { return e.Value }),
			Low:   quantile(1-heldShare, func(e *ood.Estimate) float64 { return e.Low }),
			High:  quantile(heldShare, func(e *ood.Estimate) float64 { return e.High }),
		}}
		p.widen()
		found.Parameters = append(found.Parameters, p)
	}
	return found, nil
}

// widen makes the range hold the estimate, and its whole interval if that lies outside. What was never negative
// in training stays so.
func (p *Parameter) widen() {
	if !p.Told {
		return
	}
	e := p.Estimate
	p.Range = [2]float64{min(p.Low, e.Value), max(p.High, e.Value)}
	if e.Low > p.High || e.High < p.Low {
		p.Range = [2]float64{min(p.Low, e.Low), max(p.High, e.High)}
	}
	if p.Low >= 0 {
		p.Range[0] = max(p.Range[0], 0)
	}
}

func (p *Parameter) remark() string {
	switch widened := p.Range[1]-p.Range[0] > 1.01*(p.High-p.Low); {
	case !p.Told && p.Twin != "":
		return "the logs cannot tell it apart from " + p.Twin
	case !p.Told:
		return "the logs cannot tell it"
	case widened && p.Twin != "":
		return "widened, though it may be " + p.Twin + " that differs"
	case widened:
		return "widened"
	}
	return "as in training"
}

func short(x float64) string { return strconv.FormatFloat(x, 'g', 3, 64) }

func (found Parameters) String() string {
	table := display.Table{Columns: []display.Column{
		{Name: "parameter"}, {Name: "training"}, {Name: "this robot"}, {Name: "train on"}, {Name: ""},
	}}
	for _, p := range found.Parameters {
		estimate := "-"
		if e := p.Estimate; p.Told {
			estimate = fmt.Sprintf("%.3g (%.3g to %.3g)", e.Value, e.Low, e.High)
		}
		table.Rows = append(table.Rows, []string{p.Name, short(p.Low) + " to " + short(p.High), estimate,
			short(p.Range[0]) + " to " + short(p.Range[1]), p.remark()})
	}
	return table.String()
}

// WriteRanges writes each parameter's Range as YAML.
func (found Parameters) WriteRanges(to io.Writer) error {
	ranges := &yaml.Node{Kind: yaml.MappingNode}
	for _, p := range found.Parameters {
		var name, ends yaml.Node
		name.SetString(p.Name)
		if err := ends.Encode([]float64{significant(p.Range[0], math.Floor),
			significant(p.Range[1], math.Ceil)}); err != nil {
			return err
		}
		ends.Style, ends.LineComment = yaml.FlowStyle, p.remark()
		ranges.Content = append(ranges.Content, &name, &ends)
	}
	encoder := yaml.NewEncoder(to)
	return errors.Join(encoder.Encode(ranges), encoder.Close())
}

// significant rounds a number to three digits, up or down.
func significant(x float64, round func(float64) float64) float64 {
	if x == 0 {
		return 0
	}
	unit := math.Pow(10, math.Floor(math.Log10(math.Abs(x)))-2)
	rounded, _ := strconv.ParseFloat(short(round(x/unit)*unit), 64) // it has just been formatted
	return rounded
}
