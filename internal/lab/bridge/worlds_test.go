package bridge

import (
	"path/filepath"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/lab/toy"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

func (r *rig) setWorld(name string) msgs.SetParametersResult {
	request := msgs.SetParametersRequest{Parameters: []msgs.Parameter{{Name: "world", Value: param.Of(name)}}}
	var response msgs.SetParametersResponse
	if err := r.Call("/sim_bridge/set_parameters", &request, &response); err != nil {
		r.T.Fatal(err)
	}
	return response.Results[0]
}

func TestSettingTheWorldTakesEffectMidRun(t *testing.T) {
	r, path := newRig(t), filepath.Join(t.TempDir(), "world.yaml")
	r.monitor(fit(t, ood.MethodDynamics))
	r.mux()
	r.bridge()
	if r.setWorld(path).Successful {
		t.Error("a missing file was accepted")
	}
	for i, world := range []toy.World{toy.Nominal(), toy.Floor()} { // one name, so the file must be read again
		save(t, path, world.Encode)
		if result := r.setWorld(path); !result.Successful {
			t.Fatal(result.Reason)
		}
		r.finish(i + 1)
		if want := world == toy.Floor(); r.raised() != want {
			t.Errorf("on %v the flag is %v", world, !want)
		}
	}
}

func TestTheScheduleCountsFromTheStart(t *testing.T) {
	r := newRig(t)
	r.monitor(fit(t, ood.MethodDynamics))
	r.mux()
	r.bridge("speed:=100", `world_schedule:=["60:nominal", "14:severe"]`)
	r.until("the start", r.underWay)
	start := r.odom.Last().Header.Stamp.Duration()
	r.until("the alarm", r.raised)
	if got := (r.odom.Last().Header.Stamp.Duration() - start).Seconds(); got < 14 || got > 16 {
		t.Errorf("the alarm came %g s after the start", got)
	}
}
