package param

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
)

func valuesOf(text, node string) (Values, error) {
	file, err := Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	return file.For(node)
}

func TestKeysMatchNodes(t *testing.T) {
	for _, c := range []struct {
		key, node string
		want      bool
	}{
		{"/**", "/mux", true}, {"/**", "/a/b/mux", true}, {`"**"`, "/a/mux", true},
		{"mux", "/mux", true}, {"mux", "/a/mux", false}, {"mux", "/mux2", false},
		{"a/mux", "/a/mux", true}, {"/a/mux", "/b/mux", false},
		{"/**/mux", "/mux", true}, {"/**/mux", "/a/b/mux", true}, {"/**/mux", "/a/ood_mux", false},
		{"/*/mux", "/a/mux", true}, {"/*/mux", "/mux", false}, {"/*/mux", "/a/b/mux", false},
		{"/a/*", "/a/mux", true}, {"/a/**", "/ab/mux", false}, {"m.x", "/mux", false},
	} {
		values, err := valuesOf(c.key+": {ros__parameters: {x: 1}}", c.node)
		if err != nil || (len(values) == 1) != c.want {
			t.Errorf("key %s, node %s: got %v, %v", c.key, c.node, values, err)
		}
	}
}

func TestReadsWhatLaunchAndUsersWrite(t *testing.T) {
	got, err := valuesOf(`
/**:
  ros__parameters: {timeout: 1, shadow: False}
robot1:
  mux:
    ros__parameters:
      timeout: 2.5
      limit: {linear: {speed: 1e-1}}
      model.mean: !!python/tuple
      - 1
      - 0.5
other:
  ros__parameters: {broken: [[1]]}
---
/robot1/mux:
  ros__parameters: {frame: "1"}
`, "/robot1/mux")
	want := Values{
		"timeout": Of(2.5), "shadow": Of(false), "limit.linear.speed": Of(0.1),
		"model.mean": Of([]float64{1, 0.5}), "frame": Of("1"),
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestNamesWhatIsWrongWithAFile(t *testing.T) {
	const head = "/**:\n  ros__parameters:\n    "
	for text, want := range map[string]string{
		head + "cov: [[1, 0], [0, 1]]":     "line 3: parameter cov: ROS 2 has no nested arrays",
		head + "x: [1, a]":                 "mixes types",
		head + "x: [{a: 1}]":               "a map is not a value",
		head + "x:":                        "has no value",
		head + "x: &a 1\n    y: *a":        "aliases",
		head + "- 1":                       "must hold a map",
		"mux:\n  ros_parameters:\n   x: 1": "line 3: a value must stand under a node's name",
		"ros__parameters: {x: 1}":          "must stand under a node's name",
		"a: [":                             "yaml",
	} {
		if _, err := valuesOf(text, "/mux"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestRefusesAFileBeyondTheLimits(t *testing.T) {
	const head = "/**:\n  ros__parameters:\n    a: "
	nested := func(open, end string, n int) string { return strings.Repeat(open, n) + "1" + strings.Repeat(end, n) }
	for want, texts := range map[string][]string{
		"32 levels":       {head + nested("{a: ", "}", 9000), head + nested("[", "]", 31), nested("{a: ", "}", 9000)},
		"256 bytes":       {head + nested("{"+strings.Repeat("a", 100)+": ", "}", 3)},
		"16 MiB":          {head + strings.Repeat("a", MaxFileSize)},
		"too many values": {head + "[" + strings.Repeat("1,", maxItems) + "1]"},
		"such as a bag":   {"\x89MCAP0\r\n\x01\x17\x00\x00\x00\x00\x00\x00\x00"},
	} {
		for _, text := range texts {
			if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.50q: got %v, want %q", text, err, want)
			}
		}
	}
	if _, err := valuesOf(head+nested("{a: ", "}", maxDepth-3), "/mux"); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := ReadFile("/dev/zero"); err == nil {
		t.Error("an endless file was read")
	}
}

func TestReadsPublicParameterFiles(t *testing.T) {
	for _, c := range []struct {
		path, node, name string
		want             Value
	}{
		{"twist_mux/twist_mux_locks.yaml", "/twist_mux", "locks.joystick.priority", Of(100)},
		{"rosbot_wildcards/ekf.yaml", "/r1/ekf_filter_node", "frequency", Of(20.0)},
		{"rosbot_wildcards/diff_drive_controller.yaml", "/rosbot_base_controller", "left_wheel_names", Of([]string{"fl_wheel_joint", "rl_wheel_joint"})},
		{"nav2/nav2_params.yaml", "/local_costmap/local_costmap", "global_frame", Of("odom")},
		{"drive_namespaced/_warthog.config.yaml", "/drive/calibration_node", "run_by_maestro", Of(true)},
	} {
		file, err := ReadFile(shareddata.Path(t, "params", c.path))
		if err != nil {
			t.Fatal(err)
		}
		if values, err := file.For(c.node); err != nil || !cmp.Equal(values[c.name], c.want) {
			t.Errorf("%s: got %s, %v", c.path, Format(values[c.name]), err)
		}
	}
}

func TestMarshalRoundTripsExactly(t *testing.T) {
	doubles := []float64{1, 1e-5, 1e21, math.Inf(1), math.Inf(-1), math.MaxFloat64}
	for source := rand.New(rand.NewPCG(1, 2)); len(doubles) < 1000; {
		doubles = append(doubles, source.NormFloat64()*math.Pow(10, source.Float64()*600-300))
	}
	texts := []string{"", "on", "1.0", "a: #b", "\"\\\n\t\x00é\u2028"}
	period, count, flags, ints, none := 1500*time.Millisecond, -3, []bool{true}, []int{1, 2}, []int(nil)
	table := Table{
		Require("a.doubles", &doubles, "Two\nlines."), Require("a.texts", &texts, ""), Require("period", &period, ""),
		Require("count", &count, ""), Require("flags", &flags, ""), Require("ints", &ints, ""),
	}
	text := append(table, Bind("none", &none, nil, "")).Marshal("first\rsecond: 1")
	got, err := valuesOf(string(text), "/any")
	if diff := cmp.Diff(table.Values(), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("/**: {ros__parameters: {a: {b: [1, 2.0]}, c: 'x', d: !!python/tuple [y, n]}}")
	f.Add("a: &a {b: *a}\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		values, _ := valuesOf(text, "/a/b")
		for name, value := range values {
			if again, err := ParseValue(Format(value)); err != nil || Format(again) != Format(value) {
				t.Errorf("%s: %s came back as %s, %v", name, Format(value), Format(again), err)
			}
		}
	})
}
