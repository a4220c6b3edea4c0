package evaluate

import (
	"slices"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"
)

// rocStep is how far the curve moves between the points that are kept: about a
// pixel of its chart.
const rocStep = 0.004

// ROC is the trade of detections against false alarms as a threshold falls.
type ROC struct {
	// AUC is the chance that a shifted value is higher than a nominal one, with
	// a tie as half. It comes from the whole curve, before that is thinned.
	AUC float64   `json:"auc"`
	FPR []float64 `json:"false_positive_rate"`
	TPR []float64 `json:"true_positive_rate"`
}

// NewROC compares a statistic that should be higher where shifted. It returns
// nil if either side is empty.
func NewROC(nominal, shifted []float64) *ROC {
	if len(nominal) == 0 || len(shifted) == 0 {
		return nil
	}
	values := slices.Concat(nominal, shifted)
	classes := slices.Concat(make([]bool, len(nominal)), slices.Repeat([]bool{true}, len(shifted)))
	stat.SortWeightedLabeled(values, classes, nil)
	tpr, fpr, _ := stat.ROC(nil, values, classes, nil)

	roc := &ROC{AUC: integrate.Trapezoidal(fpr, tpr)}
	var kept float64
	for i := range fpr {
		// Both ends of a long step are kept, or a corner would be cut.
		if i == 0 || i == len(fpr)-1 || fpr[i+1]+tpr[i+1]-kept > rocStep {
			roc.FPR, roc.TPR = append(roc.FPR, fpr[i]), append(roc.TPR, tpr[i])
			kept = fpr[i] + tpr[i]
		}
	}
	return roc
}
