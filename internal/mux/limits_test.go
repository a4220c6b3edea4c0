package mux

import (
	"slices"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/nodetest"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/msgs"
)

func forward(speed float64) msgs.Twist { return msgs.Twist{Linear: msgs.Vector3{X: speed}} }

// limiting returns a rig in limit mode whose robot can gain any speed in a step.
func limiting(t *testing.T, args ...string) *rig {
	return newRig(t, append(args, "-p", "cautious_source:=limit", "-p", "limit.linear_acceleration:=100")...)
}

// cruise has the policy ask for 1 m/s.
func (r *rig) cruise(d time.Duration, raised bool) {
	offer(r.Bench, d, raised, steadily(new(forward(1))))
}

func (r *rig) govern(speed float64) { r.Send("/ood_monitor/speed_limit", &msgs.Float64{Data: speed}) }

func TestTheGovernorSetsTheLimitWhileItIsFreshAndWellFormed(t *testing.T) {
	malformed := func(r *rig) {
		r.SendBytes(ros.Endpoint{Name: "/ood_monitor/speed_limit", Type: "std_msgs/msg/Float64", QoS: ros.Reliable(1)}, []byte{0, 1, 0, 0})
	}
	queued := func(r *rig) {
		resume := r.mux.Suspend()
		r.govern(0.5)
		r.Advance(time.Minute)
		resume()
		r.Advance(step)
		r.cruise(step, true)
	}
	silent := func(r *rig) { r.cruise(4*step, true) }
	for _, spoil := range []func(*rig){malformed, queued, silent} {
		r := limiting(t, "-p", "governor.max_speed:=0.5")
		r.cruise(step, true)
		r.govern(0.75)
		r.cruise(step, true)
		r.want("cautious", forward(0.5))
		spoil(r)
		r.cruise(step, true)
		r.want("cautious", forward(0.2))
	}
	r := limiting(t)
	r.cruise(step, true)
	r.govern(0.75)
	r.cruise(step, true)
	r.want("cautious", forward(0.2))
}

func TestALimitSetWhileRunningIsLoweredAtOnceAndRaisedAfterTheFallback(t *testing.T) {
	r := limiting(t)
	for _, speed := range []float64{0.1, 0.4} {
		var reply msgs.SetParametersAtomicallyResponse
		request := msgs.SetParametersAtomicallyRequest{Parameters: []msgs.Parameter{{Name: "limit.linear_speed", Value: param.Of(speed)}}}
		if err := r.Call("/ood_mux/set_parameters_atomically", &request, &reply); err != nil || !reply.Result.Successful {
			t.Fatal(err, reply)
		}
		r.cruise(time.Second, true)
		r.want("cautious", forward(0.1))
	}
	r.cruise(2*time.Second, false)
	r.cruise(step, true)
	r.want("cautious", forward(0.4))
}

func TestNav2IsToldTheLimitAndThenLeftAlone(t *testing.T) {
	r := limiting(t, "-p", "speed_limit_topic:=speed_limit", "-p", "governor.max_speed:=1")
	r.cruise(5*time.Second, false)
	nav2 := nodetest.Record[msgs.SpeedLimit](r.Bench, "/speed_limit") // late, and perhaps limited by an earlier mux
	want := func(limits ...float64) {
		t.Helper()
		var got []float64
		for _, m := range nav2.Take() {
			if got = append(got, m.SpeedLimit); m.Percentage {
				t.Error("the limit is a percentage")
			}
		}
		if !slices.Equal(slices.Compact(got), limits) {
			t.Errorf("Nav2 was told %v, want %v", got, limits)
		}
	}
	r.cruise(2*time.Second, false)
	want(0)
	r.cruise(2*time.Second, false)
	want()
	r.cruise(time.Second, true)
	r.govern(0)
	r.cruise(time.Second, true)
	r.cruise(2*time.Second, false)
	want(0.2, crawl, 0.2, 0)

	for zone, told := range map[float64][]float64{0.1: {0.1}, 0.6: {0.2, 0.6}} {
		r.Send("/speed_limit", &msgs.SpeedLimit{SpeedLimit: zone})
		nav2.Take()
		r.cruise(time.Second, true)
		r.cruise(2*time.Second, false)
		want(told...)
	}
}
