package check

import (
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/memory"
)

const (
	model = "--params-file ../../../config/toy_model.yaml "
	armed = model + "--mux "
	// period is that of the toy model's readings.
	period = 250 * time.Millisecond

	twist, stamped = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"
)

// robot is a parked base with a planner. A test changes it before the check.
type robot struct {
	memory.Graph
	t *testing.T

	odom            ros.Endpoint
	period          time.Duration
	reading         msgs.Odometry
	policy, command ros.Endpoint
}

func newRobot(t *testing.T) *robot {
	return &robot{
		t: t, period: period, odom: ros.Endpoint{Name: "/odom", Type: "nav_msgs/msg/Odometry", QoS: ros.BestEffort(1)},
		policy: topic("/cmd_vel_policy", twist), command: topic("/cmd_vel", twist),
	}
}

func topic(name, typeName string) ros.Endpoint {
	return ros.Endpoint{Name: name, Type: typeName, QoS: ros.Reliable(1)}
}

func (r *robot) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *robot) node(name string) ros.Transport {
	node, err := r.Dial(ros.Identity{Name: name, Namespace: "/"})
	r.must(err)
	return node
}

func (r *robot) publishes(node string, e ros.Endpoint) ros.Publisher {
	p, err := r.node(node).Publisher(e)
	r.must(err)
	return p
}

func (r *robot) reads(node string, e ros.Endpoint) {
	r.must(r.node(node).Subscribe(e, func([]byte) { r.t.Errorf("the check published on %s", e.Name) }))
}

func (r *robot) check(args string) (string, error) {
	odom := r.publishes("base", r.odom)
	r.node("base").Every(r.period, func() {
		r.reading.Header.Stamp = msgs.TimeAt(r.Now())
		r.must(odom.Publish(new(msgs.Codec).Encode(&r.reading)))
	})
	r.reads("base", r.command)
	r.publishes("planner", r.policy)
	var out strings.Builder
	err := run(strings.Fields(args), r.Dial, &out)
	return out.String(), err
}

// withTwistMux puts a relay between the mux's /nav_vel and the base.
func withTwistMux(r *robot) {
	r.reads("twist_mux", topic("/nav_vel", twist))
	r.reads("twist_mux", topic("/joy_vel", twist))
	r.publishes("twist_mux", topic("/cmd_vel", twist))
}

func movesUnasked(r *robot) {
	r.reading.Twist.Twist.Linear.X = 0.5
	zeros := r.publishes("teleop", topic("/zeros", twist))
	r.node("teleop").Every(period, func() { r.must(zeros.Publish(new(msgs.Codec).Encode(new(msgs.Twist)))) })
}

func TestNamesEachProblemWithItsRemedy(t *testing.T) {
	for name, test := range map[string]struct {
		args     string
		change   func(*robot)
		problems int
		want     []string
	}{
		"a sound robot": {armed, func(*robot) {}, 0, []string{"/odom", "Odometry", "/base", "4.0", "No problem found"}},
		"its own nodes already running": {armed, func(r *robot) {
			r.publishes("ood_mux", topic("/cmd_vel", twist))
			r.publishes("ood_monitor", topic("/ood_monitor/fallback", "std_msgs/msg/Bool"))
		}, 0, nil},
		"the monitor alone": {model, func(r *robot) { r.policy.Name = "/cmd_vel" }, 0, nil},
		"the monitor alone on an unused topic": {model + "-r cmd_vel:=cmd_vel_base", func(r *robot) { r.policy.Name = "/cmd_vel" },
			1, []string{"nothing publishes /cmd_vel_base", "the graph offers /cmd_vel"}},
		"odometry elsewhere": {armed, func(r *robot) { r.odom.Name = "/wheel/odom" },
			1, []string{"nothing publishes /odom, which /ood_monitor reads", "the graph offers /wheel/odom"}},
		"a base that reads elsewhere": {armed, func(r *robot) { r.command.Name = "/drive" },
			1, []string{"nothing subscribes to /cmd_vel", "the graph offers /drive"}},
		"a stamped policy": {armed, func(r *robot) { r.policy.Type = stamped },
			1, []string{"/planner publishes /cmd_vel_policy as " + stamped + ", but /ood_mux reads " + twist, "input_type"}},
		"a stamped base": {armed, func(r *robot) { r.command.Type = stamped }, 1, []string{"but /base reads " + stamped, "output_type"}},
		"best-effort odometry": {"-p reliable:=true " + armed, func(*robot) {},
			1, []string{"/base publishes /odom best-effort", "reliable to false"}},
		"a transient-local base": {armed, func(r *robot) { r.command.QoS = ros.Latched() }, 1, []string{"/base asks for /cmd_vel transient-local"}},
		"another rate": {armed, func(r *robot) { r.period = period / 5 },
			1, []string{"20.0", "wrong rate", "4 Hz", "Publish at the model's rate"}},
		"a silent driver": {armed, func(r *robot) { r.period = time.Hour }, 1, []string{"stale input", "driver is running"}},
		"another frame": {model + "-p model.frame:=base_link", func(r *robot) { r.policy.Name, r.reading.ChildFrameID = "/cmd_vel", "odom" },
			1, []string{"wrong frame", "in odom, the model in base_link"}},
		"a robot that moves unasked": {model + "-r cmd_vel:=zeros", movesUnasked, 1, []string{"would raise an alarm"}},
		"no cautious policy": {armed + "-p cautious_source:=topic", func(*robot) {}, 1,
			[]string{"nothing publishes /cmd_vel_cautious"}},
		"a planner that still drives the base": {armed, func(r *robot) { r.policy.Name = "/cmd_vel" },
			2, []string{"nothing publishes /cmd_vel_policy", "/planner publishes /cmd_vel, and so bypasses the mux"}},
		"a bypass that also listens": {armed, func(r *robot) {
			r.reads("dock", topic("/cmd_vel", twist))
			r.publishes("dock", topic("/cmd_vel", twist))
		}, 1, []string{"/dock publishes /cmd_vel, and so bypasses"}},
		"a bypass that also relays": {armed, func(r *robot) {
			r.reads("dock", topic("/cmd_vel", twist))
			r.publishes("dock", topic("/cmd_vel", twist))
			r.publishes("dock", topic("/dock/echo", twist))
		}, 1, []string{"/dock publishes /cmd_vel, and so bypasses"}},
		"a bypass behind a relay": {armed + "-r cmd_vel:=nav_vel", func(r *robot) {
			withTwistMux(r)
			r.publishes("dock", topic("/cmd_vel", twist))
		}, 1, []string{"/dock publishes /cmd_vel, and so bypasses"}},
		"a joystick": {armed + "-r cmd_vel:=nav_vel", func(r *robot) {
			withTwistMux(r)
			r.publishes("joy", topic("/joy_vel", twist))
		}, 0, []string{"Note: /joy can drive the base past the mux, through /twist_mux's input /joy_vel"}},
		"a command that is not the mux's": {armed + "-r cmd_vel:=nav_vel", func(r *robot) {
			r.reads("recorder", topic("/nav_vel", twist))
			r.publishes("dock", topic("/cmd_vel", twist))
		}, 1, []string{"to which nothing leads from the mux's /nav_vel"}},
		"a loop": {armed + "-r cmd_vel:=nav_vel -r cmd_vel_policy:=cmd_vel", withTwistMux,
			2, []string{"comes back to its input /cmd_vel, through /twist_mux"}},
		"a policy that reads its last command": {armed, func(r *robot) { r.reads("planner", topic("/cmd_vel", twist)) },
			0, []string{"Note: /planner reads /cmd_vel, after the mux"}},
		"such a policy behind a smoother": {armed, func(r *robot) {
			r.reads("policy", topic("/cmd_vel", twist))
			r.publishes("policy", topic("/raw", twist))
			r.publishes("recovery", topic("/raw", twist))
			r.reads("planner", topic("/raw", twist))
		}, 0, []string{"Note: /policy reads /cmd_vel, after the mux"}},
		"such a policy that also drives the base": {armed + "-r cmd_vel:=nav_vel", func(r *robot) {
			withTwistMux(r)
			r.reads("planner", topic("/cmd_vel", twist))
			r.publishes("planner", topic("/cmd_vel", twist))
		}, 1, []string{"Problem: /planner publishes /cmd_vel, and so bypasses"}},
		"a bypass behind the monitor's topic": {armed, func(r *robot) {
			r.reads("stamper", topic("/cmd_vel", twist))
			r.publishes("stamper", topic("/wheels", stamped))
			r.publishes("dock", topic("/wheels", stamped))
		}, 1, []string{"Problem: /dock publishes /wheels, and so bypasses"}},
		"accepted bypasses beside another": {"--bypass dock --bypass /follow " + armed, func(r *robot) {
			for _, node := range []string{"dock", "follow", "rogue"} {
				r.publishes(node, topic("/cmd_vel", twist))
			}
		}, 1, []string{"Note: /dock publishes", "Note: /follow publishes", "Problem: /rogue publishes"}},
		"a played flag": {armed, func(r *robot) { r.publishes("player", topic("/ood_monitor/fallback", "std_msgs/msg/Bool")) },
			1, []string{"/player also publishes /ood_monitor/fallback"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRobot(t)
			test.change(r)
			out, err := r.check(test.args)
			if got := strings.Count(out, "Problem: "); got != test.problems || (err != nil) != (got > 0) ||
				slices.ContainsFunc(test.want, func(text string) bool { return !strings.Contains(out, text) }) {
				t.Errorf("want %d problems and %q; got %v after:\n%s", test.problems, test.want, err, out)
			}
		})
	}
}

func TestTakesNoFileOrPortOfARunningMonitor(t *testing.T) {
	home := t.TempDir()
	t.Setenv("ROS_HOME", home)
	r := newRobot(t)
	movesUnasked(r)
	metrics, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	defer metrics.Close()
	out, _ := r.check("-p metrics_address:=" + metrics.Addr().String() + " -r cmd_vel:=zeros " + model)
	if left, err := os.ReadDir(home); err != nil || len(left) > 0 || !strings.Contains(out, "alarm") {
		t.Errorf("left %v (%v) after:\n%s", left, err, out)
	}
}

func TestRefusesWhatTheNodesWould(t *testing.T) {
	for args, want := range map[string]struct {
		text   string
		status int
	}{
		"":                                   {"ood_monitor would not start", cli.ExitFailed},
		armed + "-r cmd_vel_policy:=cmd_vel": {"ood_mux would not start", cli.ExitFailed},
		armed + "-p limit.speed:=0.1":        {"no parameter limit.speed", cli.ExitFailed},
		model + "--seconds":                  {"--seconds wants", cli.ExitUsage},
		model + "--bypass --mux":             {"--bypass wants", cli.ExitUsage},
		model + "--seconds 1":                {"--seconds wants", cli.ExitUsage},
	} {
		if _, err := newRobot(t).check(args); err == nil || !strings.Contains(err.Error(), want.text) || cli.ExitStatus(err) != want.status {
			t.Errorf("%q: got %v", args, err)
		}
	}
}
