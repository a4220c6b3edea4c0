package ros_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
)

func TestTheLogReachesRosoutAndItsLateJoiners(t *testing.T) {
	b := nodetest.New(t)
	b.Epoch = time.Unix(100, 0)
	talker := program(func(n *ros.Node) {
		n.Log.Debug().Msg("below the level")
		n.Log.Warn().Int("count", 2).Msg("two things")
		n.OnClose(func() { n.Log.Error().Msg("goodbye") })
	})
	b.Start(talker, "--disable-rosout-logs")
	node := b.Start(talker, "-r", "__ns:=/r1")
	b.Advance(time.Second)
	heard := nodetest.RecordWith[msgs.Log](b, "/rosout", ros.QoS{Reliable: true, Latched: true, Depth: 1000})
	if err := node.Close(); err != nil {
		t.Fatal(err)
	}
	b.Advance(0)
	want := []msgs.Log{
		{Stamp: msgs.Time{Sec: 100, Nanosec: 250e6}, Level: 30, Name: "r1.node", Msg: "two things count=2"},
		{Stamp: msgs.Time{Sec: 101}, Level: 40, Name: "r1.node", Msg: "goodbye"},
	}
	if diff := cmp.Diff(want, heard.Messages); diff != "" {
		t.Error(diff)
	}
}

func TestParameterEventsTellOfTheStartAndOfEachChangeThatWasMade(t *testing.T) {
	b := nodetest.New(t)
	b.Epoch = time.Unix(100, 0)
	heard := nodetest.Record[msgs.ParameterEvent](b, "/parameter_events")
	node := b.Start(program(func(*ros.Node) {}, param.Bind("speed", new(float64), 1, "", param.Above(0.0)).Writable()))
	if node.Set(msgs.Parameter{Name: "speed", Value: param.Of(-1)}) == nil || node.Set(msgs.Parameter{Name: "speed", Value: param.Of(2)}) != nil {
		t.Fatal("only the second change should be taken")
	}
	b.Advance(0)
	want := []msgs.ParameterEvent{
		{Stamp: msgs.Time{Sec: 100}, Node: "/node", New: []msgs.Parameter{{Name: "speed", Value: param.Of(1.0)}, {Name: "use_sim_time", Value: param.Of(false)}}},
		{Stamp: msgs.Time{Sec: 100}, Node: "/node", Changed: []msgs.Parameter{{Name: "speed", Value: param.Of(2.0)}}},
	}
	if diff := cmp.Diff(want, heard.Messages); diff != "" {
		t.Error(diff)
	}
}

func diagnosing(parameters ...param.Param) ros.Program {
	return program(func(n *ros.Node) { n.Diagnose(func() (fine msgs.DiagnosticStatus) { return fine }) }, parameters...)
}

func TestWarnsOnceOfSimTimeWithoutAClock(t *testing.T) {
	b := nodetest.New(t)
	log := nodetest.Record[msgs.Log](b, "/rosout")
	b.Start(diagnosing(), "-p", "use_sim_time:=true")
	b.Advance(10 * time.Second)
	if got := b.Diagnosis("node", b.Advance); got.Level != msgs.LevelWarn || !strings.Contains(got.Message, "/clock") {
		t.Errorf("diagnostics say %+v", got)
	}
	b.Send("/clock", &msgs.Clock{})
	b.Advance(10 * time.Second)
	if got := b.Diagnosis("node", b.Advance); got.Level != msgs.LevelOK || len(log.Messages) != 1 || !strings.Contains(log.Last().Msg, "/clock") {
		t.Errorf("diagnostics say %+v, and the log %+v", got, log.Messages)
	}
}

func TestWarnsOfParametersThatMissTheNodeEvenBesideSomeThatReachIt(t *testing.T) {
	const everyone, limit = "/**: {ros__parameters: {use_sim_time: false}}\n", ": {ros__parameters: {limit: {speed: 0.1}}}\n"
	for sections, want := range map[string]string{
		"node" + limit:                          "/node",
		"/**/ndoe" + limit:                      "/**/ndoe",
		"/**/node" + limit:                      "",
		"/r2/node" + limit + "/r1/node" + limit: "",
		"other: {ros__parameters: {limit.speed: 1, colour: 2}}": "",
	} {
		path := filepath.Join(t.TempDir(), "params.yaml")
		if err := os.WriteFile(path, []byte(everyone+sections), 0o600); err != nil {
			t.Fatal(err)
		}
		b := nodetest.New(t)
		log := nodetest.Record[msgs.Log](b, "/rosout")
		b.Start(diagnosing(param.Bind("limit.speed", new(float64), 0.2, "")), "-r", "__ns:=/r1", "--params-file", path)
		got := nodetest.Value(b.Diagnosis("r1/node", b.Advance), "unmatched_parameter_keys")
		if warned := len(log.Messages) > 0 && strings.Contains(log.Last().Msg, want); got != want || warned != (want != "") {
			t.Errorf("%q: diagnostics name %q, and the log says %+v", sections, got, log.Messages)
		}
	}
}
