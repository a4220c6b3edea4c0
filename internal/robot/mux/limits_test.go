package mux

import (
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
)

func forward(speed float64) msgs.Twist { return msgs.Twist{Linear: msgs.Vector3{X: speed}} }

// limiting returns a rig with a cautious speed of 0.2 m/s, that can gain any speed in a step.
func limiting(t *testing.T, args ...string) *rig {
	r := newRig(t, append(args, "-p", "limit.linear_speed:=0.2", "-p", "limit.linear_acceleration:=100")...)
	r.cruise(time.Second, true)
	return r
}

func (r *rig) set(name string, value float64) {
	r.T.Helper()
	var reply msgs.SetParametersAtomicallyResponse
	request := msgs.SetParametersAtomicallyRequest{Parameters: []msgs.Parameter{{Name: name, Value: param.Of(value)}}}
	if err := r.Call("/ood_mux/set_parameters_atomically", &request, &reply); err != nil || !reply.Result.Successful {
		r.T.Fatal(err, reply)
	}
}

// cruise has the policy ask for 1 m/s.
func (r *rig) cruise(d time.Duration, raised bool) {
	offer(r.Bench, d, raised, steadily(new(forward(1))))
}

func (r *rig) govern(speed float64) { r.Send("/ood_monitor/speed_limit", &msgs.Float64{Data: speed}) }

func TestTheGovernorSetsTheLimitWhileItIsFreshAndWellFormed(t *testing.T) {
	malformed := func(r *rig) {
		r.SendBytes(ros.Endpoint{Name: "/ood_monitor/speed_limit", Type: "std_msgs/msg/Float64", QoS: ros.Reliable(1)},
			[]byte{0, 1, 0, 0})
	}
	queued := func(r *rig) {
		resume := r.mux.Suspend()
		r.govern(0.5)
		r.Advance(time.Minute)
		resume()
		r.cruise(time.Second, true) // the rest of the backlog comes much later
		r.govern(0.5)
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
		r.set("limit.linear_speed", speed)
		r.cruise(time.Second, true)
		r.want("cautious", forward(0.1))
	}
	r.cruise(2*time.Second, false)
	r.cruise(step, true)
	r.want("cautious", forward(0.4))
}

func TestLoweringTheSpeedSlowsAGovernedRobot(t *testing.T) {
	r := limiting(t, "-p", "governor.max_speed:=1")
	r.set("limit.linear_speed", 0.125)
	r.govern(0.75)
	r.cruise(step, true)
	r.want("cautious", forward(0.125))
}

func TestTheDefaultsSlowThePolicyToACrawlAtTheFlagAndRobotYAMLStatesThem(t *testing.T) {
	r := newRig(t)
	r.cruise(2*time.Second, false)
	r.flag(true)
	r.want("cautious", forward(0.1))

	defaults, stated := Program(), Program()
	nodetest.New(t).Start(defaults)
	nodetest.New(t).Start(stated, "--params-file", "../../../config/robot.yaml")
	near(t, stated.Parameters.Values(), defaults.Parameters.Values())
}

func TestTheCautiousTopicIsLimitedAndKeepsToThePolicysSpeed(t *testing.T) {
	r := fromTopic(t)
	for _, c := range []struct{ policy, want float64 }{{1, 0.1}, {0.0625, 0.0625}} {
		for range 10 {
			offer(r.Bench, step, true, steadily(new(forward(c.policy))))
			r.Send("/cmd_vel_cautious", new(forward(2)))
		}
		r.want("cautious", forward(c.want))
	}
}
