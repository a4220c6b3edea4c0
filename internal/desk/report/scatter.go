package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/chart"
)

// scatterMargin is how many of the ellipse's half-widths beyond the bulk of the
// readings still count as on the scale.
const scatterMargin = 4

// dimension is one signal of the scored readings: what the score measures the
// distance of, and where the model expects it.
type dimension struct {
	axis           chart.Axis
	mean, variance float64
	under, over    []float64
}

func (r *Recorder) dimension(i int) dimension {
	d := dimension{axis: chart.Axis{Label: r.info.Signals[i].Name + " residual"}, variance: r.covariance(i, i)}
	// Around a prediction that never moves, the readings themselves can be shown.
	predicted := column(r.all.Items, func(r reading) float64 { return r.predictions[i] })
	if len(predicted) > 1 && slices.Min(predicted) == slices.Max(predicted) {
		d.axis.Label, d.mean = r.info.Signals[i].Name, predicted[0]
	}
	if unit := r.info.Signals[i].Unit; unit != "" {
		d.axis.Label += " (" + unit + ")"
	}
	place := func(r reading) float64 { return d.mean + r.residuals[i] }
	d.under, d.over = column(r.under.Items, place), column(r.over.Items, place)
	if r.over.Seen() > len(r.over.Items) {
		d.over = append(d.over, place(r.worst))
	}

	radius := r.info.Threshold * math.Sqrt(d.variance)
	fence := chart.Fence(column(r.all.Items, place), scatterMargin*radius)
	ellipse := chart.Range{Min: d.mean - radius, Max: d.mean + radius}
	d.axis.Range = ellipse.Reaching(slices.Concat(d.under, d.over), fence).Padded()
	return d
}

func (r *Recorder) covariance(i, j int) float64 {
	return r.info.Covariance[i*len(r.info.Signals)+j]
}

// scatters shows the readings of some signals against the training ellipse,
// two to a chart.
func (r *Recorder) scatters(signals []int) []chart.Chart {
	if len(signals) == 1 {
		return []chart.Chart{r.strip()}
	}
	var charts []chart.Chart
	for pair := range slices.Chunk(signals, 2) {
		if len(pair) == 1 {
			pair = []int{signals[0], pair[0]}
		}
		charts = append(charts, r.scatter(pair[0], pair[1]))
	}
	return charts
}

func (r *Recorder) scatter(i, j int) chart.Chart {
	x, y := r.dimension(i), r.dimension(j)
	ellipse := chart.Ellipse(chart.Point{X: x.mean, Y: y.mean}, x.variance, r.covariance(i, j), y.variance, r.info.Threshold)
	return chart.Chart{
		Title: fmt.Sprintf("%s and %s", r.info.Signals[i].Name, r.info.Signals[j].Name),
		X:     x.axis, Y: y.axis,
		Layers: append(r.clouds(chart.Points(x.under, y.under), chart.Points(x.over, y.over)),
			chart.Lines{Label: "training ellipse", Colour: chart.Ink, Pieces: [][]chart.Point{ellipse}}),
	}
}

// strip stands in for the scatter of a model with one signal, whose ellipse is
// two limits. It spreads the readings out by their score.
func (r *Recorder) strip() chart.Chart {
	x := r.dimension(0)
	deviation := math.Sqrt(x.variance)
	score := func(value float64) float64 { return math.Abs(value-x.mean) / deviation }
	top := max(score(x.axis.Min), score(x.axis.Max))
	limits := chart.Lines{Label: "training limits", Colour: chart.Ink}
	for _, side := range []float64{-1, 1} {
		limit := x.mean + side*r.info.Threshold*deviation
		limits.Pieces = append(limits.Pieces, []chart.Point{{X: limit}, {X: limit, Y: top}})
	}
	return chart.Chart{
		Title: r.info.Signals[0].Name,
		X:     x.axis, Y: chart.Axis{Range: chart.Range{Max: top}, Label: "standard deviations"},
		Layers: append(r.clouds(chart.Points(x.under, column(x.under, score)), chart.Points(x.over, column(x.over, score))), limits),
	}
}

func (r *Recorder) clouds(under, over []chart.Point) []chart.Layer {
	return []chart.Layer{
		chart.Dots{Label: display.Count(r.under.Seen()) + " under the threshold", Colour: chart.Blue, Points: under},
		chart.Dots{Label: display.Count(r.over.Seen()) + " over", Colour: chart.Violet, Points: over},
	}
}
