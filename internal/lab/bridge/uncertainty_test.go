//go:build mujoco

package bridge

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/lab/mujoco"
	"github.com/ood-monitor/ood_monitor/internal/lab/neural"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestANeuralPolicysUncertaintyComesWithEachReading(t *testing.T) {
	velocity := warehouse.Velocity{Response: response.Response{Gain: 1, TimeConstant: 0.1, Slew: 2}}
	identified := func(*rand.Rand) warehouse.Identified {
		return warehouse.Identified{Rate: 10, Forward: velocity, Turn: velocity}
	}
	learnt, err := neural.Imitate(warehouse.Tight(), identified, 1)
	must(t, err)
	var text strings.Builder
	must(t, learnt.Policy.Encode(&text))
	path := filepath.Join(t.TempDir(), "policy.yaml")
	must(t, os.WriteFile(path, []byte(text.String()), 0o600))
	robot, err := mujoco.New(3, mujoco.Change{})
	must(t, err)
	trial := warehouse.NewRobot(robot).Trial(learnt.Policy)
	trial.Record = true
	want, err := trial.Episode(0)
	must(t, err)

	r := newRig(t)
	heard := nodetest.Record[msgs.Float64](r.Bench, "/policy_uncertainty")
	r.alone("robot:=mujoco", "policy:="+path, "seed:=3", "speed:=20")
	r.finish(1)
	first := slices.IndexFunc(r.odom.Messages, func(m msgs.Odometry) bool { return m.Twist.Twist.Linear.X > 0.5 }) -
		slices.IndexFunc(want.Samples, func(s ood.Sample) bool { return s.Values[0] > 0.5 })
	for step, sample := range want.Samples {
		if got, want := heard.Messages[first+step].Data, sample.Values[len(sample.Values)-1]; got != want || got <= 0 {
			t.Fatalf("step %d has an uncertainty of %g, want %g", step, got, want)
		}
	}
}
