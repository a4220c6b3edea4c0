package modelfile

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// The files in testdata were written by the release that introduced their
// version, from the values below. Neither may ever change.
func released() map[string]File {
	odom, imu := signal.Input{Topic: "/odom", Type: "nav_msgs/msg/Odometry"}, signal.Input{Topic: "/imu", Type: "sensor_msgs/msg/Imu"}
	twist := func(topic string) signal.Input { return signal.Input{Topic: topic, Type: "geometry_msgs/msg/Twist"} }
	fitted := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	commanded := ood.Axis{
		Response:   ood.Response{Gain: 0.9, Delay: 0.11, TimeConstant: 0.08, Slew: 2},
		Ensemble:   []ood.Response{{Gain: 0.91, Delay: 0.1, TimeConstant: 0.09, Slew: 2.1}, {Gain: 0.89, Delay: 0.12, TimeConstant: 0.07}},
		Curve:      ood.Curve{Bend: []float64{0.01, 0, -0.02}, Doubt: []float64{0.15, 0.05, 1e-05}},
		MinCommand: -0.2, MaxCommand: 0.5, MaxStep: 0.4, Horizon: 0.25,
		Noise:     ood.Spread{Base: 0.003, Speed: 0.02, Transient: 0.3},
		Jitter:    ood.Spread{Base: 0.02, Speed: 0.06, Transient: 0.2},
		Vibration: ood.Vibration{Level: 0.05, Speed: 0.4, Slope: 0.5},
		Limits:    []float64{11, 12, 13, 14, 15, 16, 17},
	}
	uncommanded := ood.Axis{
		Response: ood.Response{Gain: 1, TimeConstant: 1}, Offset: 0.03, Horizon: 0.4,
		Noise: commanded.Noise, Jitter: commanded.Jitter, Limits: commanded.Limits,
	}
	velocities := ood.Signals{{Name: "vx", Unit: "m/s"}, {Name: "wz", Unit: "rad/s"}}
	joints := Input{Topic: "/joint_states", Type: "sensor_msgs/msg/JointState"}
	files := map[string]File{
		"v2_gaussian.yaml": {
			Model: &ood.Gaussian{
				Features: []string{"vx", "current"}, Rate: 20, Samples: 1200, Mean: []float64{1.0 / 3, 0},
				Covariance: []float64{0.04, 0.001, 0.001, 1}, Threshold: math.Pi, Window: 5, Count: 3,
				Cadence: ood.Cadence{Slowest: 5, Fastest: 21, Longest: 0.25},
				Signals: ood.Signals{velocities[0], {Name: "current", Unit: "A", Role: ood.RoleMeasured}, {Name: "throttle", Role: ood.RoleControl}},
			},
			Layout: Layout{
				Readings: odom, Rate: 20, Motion: signal.PoseChange, Command: twist("/cmd_vel"),
				Features:    []Feature{{Name: "vx", From: odom}, {Name: "current", From: joints, Path: "effort[left]", Unit: "A", Period: time.Second}},
				Commands:    []Feature{{Name: "throttle", From: Input{Topic: "/throttle", Type: "std_msgs/msg/Float32"}, Path: "data"}},
				Timeouts:    Timeouts{Command: signal.Never, Inhibit: 1100 * time.Millisecond},
				Definitions: map[string]string{joints.Type: "string[] name\nfloat64[] effort\n", "std_msgs/msg/Float32": "float32 data\n"},
				Columns:     map[string]string{"time": "t", "current": "Motor \"I\" (A)"}, TimeUnit: time.Millisecond,
			},
			Fitted: fitted, Parent: "4fad15cdd17a", Hash: "2b16a5e9eff6",
		},
		"v1_gaussian.yaml": {
			Model: &ood.Gaussian{
				Features: []string{"vx", "wz"}, Rate: 20, Samples: 1200, Mean: []float64{1.0 / 3, 0},
				Covariance: []float64{0.04, 0.001, 0.001, 1}, Threshold: math.Pi, Window: 5, Count: 3, Signals: velocities,
			},
			Layout: signal.Layout{Rate: 20, Features: []signal.Feature{{Name: "vx"}, {Name: "wz"}}},
			Fitted: fitted, Hash: "4fad15cdd17a",
		},
		"v1_dynamics.yaml": {
			Model: &ood.Dynamics{
				Features: []string{"vx", "wz", signal.Disagreement}, Rate: 20, Samples: 2400,
				Axes:       []ood.Axis{commanded, commanded, uncommanded},
				Covariance: []float64{1e-05, 0, 0, 0, 0.0004, 0, 0, 0, 0.01}, Threshold: 3.2,
				Budget:  ood.Budget{PerHour: 0.025, Low: 0.001, High: 0.2, Extrapolated: true},
				Signals: append(velocities, ood.Signal{Name: signal.Disagreement, Role: ood.RoleMeasured}),
			},
			Layout: signal.Layout{
				Readings: odom, Rate: 20, Frame: "base_link", Command: twist("/cmd_vel"), Inhibit: []string{"/estop"},
				Features: []signal.Feature{{Name: "vx", From: odom}, {Name: "wz", From: imu}, {Name: signal.Disagreement}},
				Policies: []signal.Input{twist("/a"), twist("/b")},
			},
			Fitted: fitted, Hash: "e2470a62209d",
		},
	}
	third, model := files["v2_gaussian.yaml"], *files["v2_gaussian.yaml"].Model.(*ood.Gaussian)
	model.Stillness = []ood.Stillness{ood.StillAtZero, ood.StillNowhere}
	third.Model, third.Hash = &model, "cc67ad35af82"
	files["v3_gaussian.yaml"] = third
	return files
}

func expectFile(t *testing.T, path string, want File) {
	t.Helper()
	got, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if want.Hash == "" { // written again, in today's format
		got.Hash = ""
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

func TestEveryReleasedVersionOpensWhole(t *testing.T) {
	for name, want := range released() {
		expectFile(t, filepath.Join("testdata", name), want)
	}
}

func TestWhatIsWrittenReadsBackExactly(t *testing.T) {
	for name, want := range released() {
		path := filepath.Join(t.TempDir(), name)
		if err := Write(path, want); err != nil {
			t.Fatal(err)
		}
		if !strings.HasPrefix(name, fmt.Sprint("v", Version)) {
			want.Hash = ""
		}
		expectFile(t, path, want)
	}
}

func TestTheLayoutKeepsOnlyTheModelsFeatures(t *testing.T) {
	want := released()["v1_dynamics.yaml"]
	want.Hash = ""
	file := want
	file.Layout.Features = append([]signal.Feature{{Name: "vy", From: signal.Input{Topic: "/lidar"}}}, want.Layout.Features...)
	path := filepath.Join(t.TempDir(), "model.yaml")
	if err := Write(path, file); err != nil {
		t.Fatal(err)
	}
	expectFile(t, path, want)
}

// editedCopy writes a fixture with one piece of its text replaced.
func editedCopy(t *testing.T, name, old, replacement string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil || !strings.Contains(string(text), old) {
		t.Fatalf("%s has no %q: %v", name, old, err)
	}
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHarmlessEditsChangeNothing(t *testing.T) {
	for old, replacement := range map[string]string{
		"rate: 20.0":       "rate: 20",
		"/**:":             "/robot1/my_monitor:",
		"ros__parameters:": "ros__parameters:\n    shadow: true",
	} {
		expectFile(t, editedCopy(t, "v1_gaussian.yaml", old, replacement), released()["v1_gaussian.yaml"])
	}
}

func TestDamageIsNamed(t *testing.T) {
	const gaussian, dynamics = "v1_gaussian.yaml", "v1_dynamics.yaml"
	for _, c := range []struct{ name, old, replacement, want string }{
		{gaussian, "format: 1", "format: 4", "upgrade"},
		{gaussian, "format: 1", "formats: 1", "no model"},
		{gaussian, `"gaussian"`, `"forest"`, "model.method"},
		{gaussian, "count: 3", "cuont: 3", "model.count"},
		{gaussian, "[0.04, 0.001, 0.001, 1.0]", "[[0.04, 0.001], [0.001, 1.0]]", "nested"},
		{gaussian, "[0.04, 0.001, 0.001, 1.0]", "[0.04, 0.2, 0.2, 1.0]", "collinear"},
		{gaussian, "[0.04, 0.001, 0.001, 1.0]", "[0.04, 1.0]", "covariance has 2 values"},
		{gaussian, "rate: 20.0", "rate: .inf", "rate"},
		{gaussian, `"2026-12-25T12:00:00Z"`, `"yesterday"`, "model.fitted"},
		{gaussian, "frame:", "frames:", "model.frames is no parameter"},
		{dynamics, "[11.0, 12.0, ", "[", "vx: the model's list of limits has 5"},
		{dynamics, "[0.91, ", "[", "model.vx.ensemble"},
		{dynamics, `["vx", "wz", "disagreement"]`, `["vx", "vy", "disagreement"]`, "model.vy.gain"},
		{dynamics, `["/a", "/b"]`, `["/a"]`, "policy_topics has 1"},
		{gaussian, `"wz"]`, `"w.z"]`, "cannot name a signal"},
		{gaussian, "frame:", "parent:", "model.parent is no parameter"},
		{"v2_gaussian.yaml", `["m/s", "A"]`, `["m/s"]`, "model.units has 1"},
		{"v2_gaussian.yaml", `"measured"`, `"guessed"`, "model.roles"},
		{"v2_gaussian.yaml", `controls: ["throttle"]`, `controls: ["vx"]`, "two signals"},
		{dynamics, "gain: 0.9", "gain: 0.0", "the model of vx"},
	} {
		if _, err := Read(editedCopy(t, c.name, c.old, c.replacement)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: want an error with %q, got %v", c.replacement, c.want, err)
		}
	}
}

func TestAFileCutShortNeverLoads(t *testing.T) {
	text, err := os.ReadFile("testdata/v1_gaussian.yaml")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "cut.yaml")
	for length := range len(strings.TrimSpace(string(text))) {
		if err := os.WriteFile(path, text[:length], 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); err == nil {
			t.Fatalf("loaded the first %d bytes", length)
		}
	}
}

func TestABadModelLeavesTheOldFile(t *testing.T) {
	path := editedCopy(t, "v1_gaussian.yaml", "", "")
	if err := Write(path, File{Model: &ood.Gaussian{}}); err == nil {
		t.Error("wrote an empty model")
	}
	expectFile(t, path, released()["v1_gaussian.yaml"])
}

func TestWriteRefusesAModelThatIsTooLargeToRead(t *testing.T) {
	file, err := Read("testdata/v2_dynamics.yaml")
	if err != nil {
		t.Fatal(err)
	}
	coverage := &file.Model.(*ood.Dynamics).Correction.Coverage
	coverage.Points = slices.Repeat(coverage.Points, 1+1_000_000/len(coverage.Points))
	path := filepath.Join(t.TempDir(), "model.yaml")
	err = Write(path, file)
	if _, missing := os.Stat(path); err == nil || !strings.Contains(err.Error(), "could not be read again") || missing == nil {
		t.Errorf("got %v", err)
	}
}
