package monitor

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// servo follows position targets with a time constant, at 20 Hz.
func servo(seed uint64, seconds int, lag float64) (run []ood.Sample) {
	random := rand.New(rand.NewPCG(seed, 4))
	var q, goal, target float64
	for k := range 20 * seconds {
		q += (target - q) * -math.Expm1(-0.05/lag)
		run = append(run, ood.Sample{
			Time: float64(k) / 20, Values: []float64{q}, Command: []float64{target}, Parameters: []float64{lag},
		})
		if k%15 == 0 {
			goal = random.Float64()
		}
		target += (goal - target) / 2
	}
	return run
}

func TestAModelFromASimulatorPublishesItsEstimatesAndItsState(t *testing.T) {
	log := ood.Log{Signals: []ood.Signal{{Name: "q_knee", Kind: ood.KindPosition}}, Parameters: []string{"lag"}}
	for k := range 40 {
		log.Streams = append(log.Streams, ood.NewStream("simulated", servo(uint64(k), 20, 0.1+0.005*float64(k))))
	}
	model, _, err := ood.FitDynamics(log, ood.DefaultDynamicsOptions())
	must(t, err)
	command := modelfile.Source{Signal: ood.Signal{Name: "cmd_q_knee", Kind: ood.KindPosition}}
	r := newRig(t, modelfile.File{Model: model, Layout: modelfile.Layout{Commands: []modelfile.Source{command}}})
	estimates := nodetest.Record[msgs.Float64MultiArray](r.Bench, "/ood_monitor/estimates")
	states := nodetest.Record[msgs.String](r.Bench, "/ood_monitor/state")
	r.start(`sources:=["q_*=joint_states:sensor_msgs/msg/JointState:position[*]",
		"cmd_q_*=targets:std_msgs/msg/Float64MultiArray:data[#]"]`)
	for _, s := range servo(99, 30, 0.7) {
		r.Send("/targets", &msgs.Float64MultiArray{Data: s.Command})
		r.Send("/joint_states", &msgs.JointState{Name: []string{"knee"}, Position: s.Values})
		r.wait(50 * time.Millisecond)
	}
	all := estimates.Take()
	if first, last := all[0].Data, all[len(all)-1]; !math.IsNaN(first[0]) || last.Dimensions[1].Label != "lag" ||
		!(last.Data[0] > 0.4 && last.Data[1] < last.Data[0] && last.Data[2] > 0.7) {
		t.Errorf("the first estimate is %v, and the last %+v", first, last)
	}
	r.want(ood.StateAlarm, "lag is 0.")
	var heard []string
	for _, state := range states.Take() {
		heard = append(heard, state.Data)
	}
	if got := strings.Join(slices.Compact(heard), " "); !strings.HasSuffix(got, "normal alarm") {
		t.Errorf("~/state said %s", got)
	}
}
