package logs

import (
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// bagOf saves a bag with one message on each "topic:Type", or none on "topic:Type:empty".
func bagOf(t *testing.T, topics string) string {
	t.Helper()
	kinds := map[string]msgs.Message{
		"Odometry": &msgs.Odometry{}, "Twist": &msgs.Twist{}, "TwistStamped": &msgs.TwistStamped{},
		"Imu": &msgs.Imu{}, "Bool": &msgs.Bool{}, "String": &msgs.String{},
	}
	var messages []bagtest.Message
	for word := range strings.FieldsSeq(topics) {
		parts := strings.Split(word, ":")
		m := bagtest.Record(parts[0], time.Second, kinds[parts[1]])
		if len(parts) > 2 {
			m.Payload = nil
		}
		messages = append(messages, m)
	}
	return saveBag(t, messages...)
}

func TestFitChoosesTheObviousTopics(t *testing.T) {
	for topics, want := range map[string][2]string{
		"/ekf:Odometry /odom:Odometry /cmd_vel_nav:Twist /cmd_vel:TwistStamped":  {"/odom", "/cmd_vel"},
		"/wheel/odometry:Odometry /imu:Imu /speed:Twist /base/cmd:Twist":         {"/wheel/odometry", "/base/cmd"},
		"/r/odom:Odometry /r/ekf/out:Odometry /r/cmd_vel:Twist /r/cmd_joy:Twist": {"/r/odom", "/r/cmd_vel"},
		"/velocity:TwistStamped /imu:Imu cmd_vel:Twist":                          {"/velocity", "cmd_vel"},
		"/imu:Imu /cmd_vel:Twist":                                 {"/imu", "/cmd_vel"},
		"/odom:Odometry:empty /ekf:Odometry /cmd_vel:Twist:empty": {"/ekf", ""},
		"/odom:Odometry /gps/velocity:TwistStamped":               {"/odom", ""},
	} {
		got := load(t, nil, bagOf(t, topics))
		if got.layout.Readings.Topic != want[0] || got.layout.Command.Topic != want[1] {
			t.Errorf("%s: got %+v", topics, got.layout)
		}
		wantText(t, got.said, "velocities from "+want[0], want[1])
	}
}

func TestFitTakesEveryAxisOfTheType(t *testing.T) {
	for topics, want := range map[string]string{"/odom:Odometry": "vx vy vz wx wy wz", "/imu:Imu": "wx wy wz"} {
		if got := strings.Join(ood.Names(load(t, nil, bagOf(t, topics)).Signals), " "); got != want {
			t.Errorf("%s: got %s", topics, got)
		}
	}
}

func TestUnclearTopicsAreListedWithTheirFlag(t *testing.T) {
	for topics, want := range map[string][]string{
		"/a/odom:Odometry /b/odom:Odometry":                   {"/a/odom", "/b/odom", "--odom"},
		"/wheel/odom:Odometry /odometry/filtered:Odometry":    {"/wheel/odom", "/odometry/filtered", "--odom"},
		"/odom:Odometry /cmd_vel_a:Twist /cmd_vel_b:Twist":    {"/cmd_vel_a", "/cmd_vel_b", "--cmd"},
		"/odom:Odometry:empty /imu:Imu /cmd_vel:Twist":        {"empty", "/odom"},
		"/odom:String /cmd_vel:Twist":                         {"/odom has the wrong type, std_msgs/msg/String"},
		"/cmd_vel:Twist":                                      {"commands but no measured velocities", "/cmd_vel"},
		"/chatter:String":                                     {"no topic holds velocities", "/chatter"},
		"/odom:Odometry /cmd_vel:Twist:empty":                 {"no commands", "/cmd_vel (Twist) is empty"},
		"/odom:Odometry /target:Twist /setpoint:TwistStamped": {"no commands", "--cmd", "/target", "/setpoint"},
	} {
		wantText(t, loadError(func(o *Options) { o.NeedCommands = true }, bagOf(t, topics)), want...)
	}
}

func TestNamedTopicsAreChecked(t *testing.T) {
	path := bagOf(t, "/odom:Odometry /imu:Imu /quiet:Twist:empty /chatter:String")
	for want, set := range map[string]func(*Options){
		"--odom: there is no topic /odo; the candidates are: /odom": func(o *Options) { o.Readings = "/odo" },
		"--odom: /chatter has the wrong type":                       func(o *Options) { o.Readings = "/chatter" },
		"--cmd: /quiet is empty":                                    func(o *Options) { o.Command = "/quiet" },
		"--inhibit: /imu has the wrong type":                        func(o *Options) { o.Inhibit = []string{"/imu"} },
		"vx is not in /imu": func(o *Options) {
			o.Features = map[string]string{"vx": "/imu"}
		},
	} {
		wantText(t, loadError(set, path), want)
	}
}

func TestNamedReadingsTakeTheirOwnRobotsCommands(t *testing.T) {
	path := bagOf(t, "/a/odom:Odometry /a/cmd_vel:Twist /b/odom:Odometry /b/cmd_vel:Twist")
	if got := load(t, func(o *Options) { o.Readings = "b/odom" }, path).layout; got.Command.Topic != "/b/cmd_vel" {
		t.Errorf("got %+v", got)
	}
	if got := load(t, func(o *Options) {
		o.Readings, o.Command = "/a/odom", NoCommands
	}, path); got.runs[0][0].Command != nil {
		t.Errorf("got %+v", got)
	}
}

func TestModelsTopicsAreFoundOrReplacedAloud(t *testing.T) {
	odom := signal.Input{Topic: "/a/wheels", Type: signal.Odometry}
	model := signal.Layout{
		Readings: odom, Command: signal.Input{Topic: "/a/drive", Type: signal.Twist}, Inhibit: []string{"/a/estop"},
		Signals: []signal.Source{signal.Expand(odom)[0], signal.Expand(signal.Input{Topic: "/a/imu", Type: signal.Imu})[2]},
	}
	const robotA, robotB = "/a/wheels:Odometry /a/drive:Twist /a/imu:Imu /a/estop:Bool ", "/b/wheels:Odometry /b/drive:Twist /b/imu:Imu /b/estop:Bool "
	for _, c := range []struct {
		topics, odom string
		want         []string
	}{
		{robotA + robotB + "/odom:Odometry /cmd_vel:Twist", "", []string{"from /a/wheels", "from /a/imu", "from /a/drive", "from /a/estop"}},
		{robotB, "", []string{"/b/wheels (Odometry) in place of /a/wheels", "from /b/imu", "from /b/drive", "from /b/estop"}},
		{robotA + robotB, "/b/wheels", []string{"from /b/wheels", "from /b/imu", "from /b/drive", "from /b/estop"}},
		{"/odom:Odometry /gyro:Imu /cmd_vel:TwistStamped", "", []string{"from /odom", "from /gyro", "from /cmd_vel", "/a/estop is missing"}},
		{"/odom:Odometry /cmd_vel:Twist", "", []string{"the model takes wz from /a/imu", "--signal wz=TOPIC"}},
	} {
		var said strings.Builder
		if _, err := loadFor([]string{bagOf(t, c.topics)}, model, listening(&said, func(o *Options) { o.Readings = c.odom })); err != nil {
			said.WriteString(err.Error())
		}
		wantText(t, said.String(), c.want...)
	}
}

func TestModelFromCSVReadsABag(t *testing.T) {
	got, err := loadFor([]string{saveBag(t, bagtest.Drive(5)...)}, layoutOf("vx"), DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	wantSamples(t, got, driven(5))
}

func TestTopicWithTwoTypesIsReported(t *testing.T) {
	got := load(t, nil, bagOf(t, "/odom:Odometry /cmd_vel:Twist /cmd_vel:TwistStamped /cmd_vel:TwistStamped"))
	wantText(t, got.said, "several types", "only the geometry_msgs/msg/TwistStamped")
}
