package plaincsv

import (
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/ood"
)

func TestRowHoldsTheCommandThatFollowsItsReading(t *testing.T) {
	log := ood.NewLog(ood.Velocities("vx"),
		[]ood.Sample{{Values: []float64{1}, Command: []float64{0}},
			{Time: 0.25, Values: []float64{2}, Command: []float64{7}}},
		[]ood.Sample{{Values: []float64{3}}})
	var got strings.Builder
	if err := Write(&got, log); err != nil || got.String() != "time,vx,cmd_vx,episode\n0,1,7,0\n0.25,2,7,0\n0,3,,1\n" {
		t.Errorf("got %q, %v", got.String(), err)
	}
}
