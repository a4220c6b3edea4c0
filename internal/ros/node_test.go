package ros_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/memory"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

func program(setup func(*ros.Node), parameters ...param.Param) ros.Program {
	return ros.Program{Name: "node", Parameters: parameters, Setup: func(n *ros.Node) error {
		setup(n)
		return nil
	}}
}

func start(t *testing.T, g *memory.Graph, p ros.Program, commandLine string) (*ros.Node, *bytes.Buffer) {
	t.Helper()
	logs := new(bytes.Buffer)
	n, err := p.Start(strings.Fields(commandLine), g.Dial, logs)
	if err != nil {
		t.Fatal(err)
	}
	return n, logs
}

func TestStartFailsOnAnyBadEndpoint(t *testing.T) {
	p := program(func(n *ros.Node) {
		ros.Advertise[msgs.Bool](n, "no spaces", ros.Latched()).Publish(&msgs.Bool{})
		n.Every(0, func() {})
	})
	_, err := p.Start(nil, new(memory.Graph).Dial, io.Discard)
	if err == nil || !strings.Contains(err.Error(), `"no spaces"`) || !strings.Contains(err.Error(), "period") {
		t.Errorf("got %v", err)
	}
}

func TestQuitEndsSpinAndLastWordsAreHeard(t *testing.T) {
	var g memory.Graph
	var heard []string
	start(t, &g, program(func(n *ros.Node) {
		ros.Subscribe(n, "words", ros.Reliable(10), func(m *msgs.String) { heard = append(heard, m.Data) })
	}), "")
	failure := errors.New("failure")
	n, _ := start(t, &g, program(func(n *ros.Node) {
		words := ros.Advertise[msgs.String](n, "words", ros.Reliable(10))
		n.OnClose(func() { words.Publish(&msgs.String{Data: "outer"}) })
		n.OnClose(func() { words.Publish(&msgs.String{Data: "inner"}) })
		n.Every(time.Hour, func() { n.Quit(failure) })
	}), "")
	if err := errors.Join(n.Spin(t.Context()), n.Close()); !errors.Is(err, failure) || g.Now() != time.Hour {
		t.Errorf("got %v after %v", err, g.Now())
	}
	if g.Advance(0); !slices.Equal(heard, []string{"inner", "outer"}) {
		t.Errorf("heard %q", heard)
	}
}

func TestMalformedMessagesAreDroppedAndLoggedOnce(t *testing.T) {
	var g memory.Graph
	_, logs := start(t, &g, program(func(n *ros.Node) {
		ros.Subscribe(n, "cmd", ros.Reliable(10), func(m *msgs.Twist) { t.Errorf("got %v", m) })
	}), "")
	raw, _ := g.Dial(ros.Identity{})
	cmd, _ := raw.Publisher(ros.Endpoint{Name: "/cmd", Type: "geometry_msgs/msg/Twist", QoS: ros.Reliable(10)})
	_ = cmd.Publish([]byte{0, 1, 0, 0, 9})
	_ = cmd.Publish(nil)
	if g.Advance(0); strings.Count(logs.String(), "malformed message") != 1 {
		t.Errorf("logged %s", logs)
	}
}

func TestSimTimeFollowsClockButTheSteadyClockDoesNot(t *testing.T) {
	g := memory.Graph{Epoch: time.Unix(100, 0)}
	simulated, _ := start(t, &g, program(func(*ros.Node) {}), "-p use_sim_time:=true -r __ns:=/r1")
	system, _ := start(t, &g, program(func(n *ros.Node) {
		clock := ros.Advertise[msgs.Clock](n, "/clock", ros.BestEffort(1))
		n.Every(time.Second, func() { clock.Publish(&msgs.Clock{Clock: msgs.Time{Sec: 7}}) })
	}), "")
	if simulated.Now() != 0 {
		t.Errorf("before /clock it is %v", simulated.Now())
	}
	g.Advance(3 * time.Second)
	got := []time.Duration{simulated.Now(), simulated.Steady(), system.Now()}
	if want := []time.Duration{7 * time.Second, 3 * time.Second, 103 * time.Second}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDiagnosticsNameMismatchesAndUnknownParameters(t *testing.T) {
	shared := filepath.Join(t.TempDir(), "shared.yaml")
	if err := os.WriteFile(shared, []byte("/**: {ros__parameters: {shadwo: true}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	var g memory.Graph
	var got []msgs.DiagnosticStatus
	start(t, &g, program(func(n *ros.Node) {
		ros.Advertise[msgs.TwistStamped](n, "/r1/cmd", ros.Reliable(1))
		ros.Subscribe(n, "/diagnostics", ros.Reliable(10), func(m *msgs.DiagnosticArray) { got = append(got, m.Status...) })
	}), "")
	_, logs := start(t, &g, program(func(n *ros.Node) {
		ros.Subscribe(n, "cmd", ros.Reliable(1), func(*msgs.Twist) {})
		n.Diagnose(func() msgs.DiagnosticStatus { return msgs.DiagnosticStatus{Message: "fine"} })
	}), "-r __ns:=/r1 --params-file "+shared)
	g.Advance(2 * time.Second)
	const mismatch = "type mismatch on /r1/cmd: this node uses geometry_msgs/msg/Twist, another geometry_msgs/msg/TwistStamped"
	want := msgs.DiagnosticStatus{
		Level: msgs.LevelWarn, Name: "r1/node", HardwareID: "/r1", Message: "fine; " + mismatch,
		Values: []msgs.KeyValue{{Key: "unknown_parameters", Value: "shadwo"}, {Key: "type_mismatch", Value: mismatch}},
	}
	if diff := cmp.Diff([]msgs.DiagnosticStatus{want, want}, got); diff != "" {
		t.Error(diff)
	}
	if strings.Count(logs.String(), mismatch) != 1 || !strings.Contains(logs.String(), "shadwo") {
		t.Errorf("logged %s", logs)
	}
}

func TestServesAllSixParameterServices(t *testing.T) {
	var g memory.Graph
	var speed, deep float64
	start(t, &g, program(func(*ros.Node) {},
		param.Bind("limit.speed", &speed, 1, "Top speed.", param.Above(0.0)).Writable(),
		param.Bind("limit.a.b", &deep, 0, ""),
	), "-p limit.speed:=2")
	names := []string{"limit.speed", "absent"}
	set := func(to float64) []msgs.Parameter {
		return []msgs.Parameter{{Name: "limit.speed", Value: param.Of(to)}, {Name: "use_sim_time", Value: param.Of(true)}}
	}
	refusal := msgs.SetParametersResult{Reason: "parameter use_sim_time is read-only while the node runs"}
	for _, c := range []struct {
		service            string
		request, got, want msgs.Message
	}{
		{"list_parameters", &msgs.ListParametersRequest{}, &msgs.ListParametersResponse{},
			&msgs.ListParametersResponse{Names: []string{"limit.speed", "limit.a.b", "use_sim_time"}, Prefixes: []string{"limit", "limit.a"}}},
		{"list_parameters", &msgs.ListParametersRequest{Prefixes: []string{"limit", "use"}, Depth: 1}, &msgs.ListParametersResponse{},
			&msgs.ListParametersResponse{Names: []string{"limit.speed"}, Prefixes: []string{"limit"}}},
		{"get_parameter_types", &msgs.GetParameterTypesRequest{Names: names}, &msgs.GetParameterTypesResponse{},
			&msgs.GetParameterTypesResponse{Types: []msgs.ParameterType{msgs.ParameterDouble, msgs.ParameterNotSet}}},
		{"describe_parameters", &msgs.DescribeParametersRequest{Names: names}, &msgs.DescribeParametersResponse{},
			&msgs.DescribeParametersResponse{Descriptors: []msgs.ParameterDescriptor{
				{Name: "limit.speed", Type: msgs.ParameterDouble, Description: "Top speed.", AdditionalConstraints: "above 0"}, {Name: "absent"}}}},
		{"set_parameters", &msgs.SetParametersRequest{Parameters: set(3)}, &msgs.SetParametersResponse{},
			&msgs.SetParametersResponse{Results: []msgs.SetParametersResult{{Successful: true}, refusal}}},
		{"set_parameters_atomically", &msgs.SetParametersAtomicallyRequest{Parameters: set(4)}, &msgs.SetParametersAtomicallyResponse{},
			&msgs.SetParametersAtomicallyResponse{Result: refusal}},
		{"get_parameters", &msgs.GetParametersRequest{Names: names}, &msgs.GetParametersResponse{},
			&msgs.GetParametersResponse{Values: []msgs.ParameterValue{param.Of(3.0), {}}}},
	} {
		err := g.Call("/node/"+c.service, c.request, c.got)
		if diff := cmp.Diff(c.want, c.got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Error(c.service, err, diff)
		}
	}
}
