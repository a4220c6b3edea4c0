package transfer

import (
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/lab/train"
)

func TestCalibrationFollowsTheDelayAndNominalTrainingDoesNot(t *testing.T) {
	var calls int
	nominal, err := Measure(train.Nominal, 1, func() { calls++ })
	if err != nil {
		t.Fatal(err)
	}
	calibrated, err := Measure(train.Calibrate, 1, func() { calls++ })
	if err != nil {
		t.Fatal(err)
	}
	for i := range MaxDelay {
		if n, c := nominal.Cells[i], calibrated.Cells[i]; n.Delay != i+1 || n.Mean > 170 || c.Mean < 190 {
			t.Errorf("nominal %+v, calibrated %+v", n, c)
		}
	}
	if calls != 2 {
		t.Errorf("%d reports of progress", calls)
	}
}

func TestIntervalWidensWhereSeedsDisagree(t *testing.T) {
	steady, varied := newCell(1, []int{150, 150, 150, 150, 150}), newCell(1, []int{110, 130, 150, 170, 190})
	if i := steady.Interval; steady.Mean != 150 || i.Low < 144 || i.Low > 145 || i.High < 155 || i.High > 156 {
		t.Errorf("steady: %+v", steady)
	}
	// Student's t for 4 degrees of freedom is 2.776, and the standard error 14.14.
	if i := varied.Interval; i.Low < 110.7 || i.Low > 110.8 || i.High < 189.2 || i.High > 189.3 {
		t.Errorf("varied: %+v", varied)
	}
}

func TestDifferenceInsideTheIntervalsIsNoise(t *testing.T) {
	row := func(s train.Strategy, goals int) Row {
		return Row{Strategy: s, Cells: []Cell{newCell(1, []int{goals})}}
	}
	got := Leaders([]Row{row(train.Nominal, 139), row(train.Both, 197), row(train.CVaR, 200)}, 1)
	if !slices.Equal(got, []train.Strategy{train.Both, train.CVaR}) {
		t.Errorf("got %v", got)
	}
}
