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

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/predict"
	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

// released gives what each file in testdata means. The files were written by the release that
// introduced their format, and may never change.
func released() map[string]File {
	odom := Input{Topic: "/odom", Type: signal.Odometry}
	joints := Input{Topic: "/joint_states", Type: "sensor_msgs/msg/JointState"}
	throttle := Input{Topic: "/throttle", Type: "std_msgs/msg/Float32"}
	twist := Input{Topic: "/cmd_vel", Type: signal.Twist}
	date := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	first := fitted.Model[ood.Signal]{Signals: []ood.Signal{signal.Standard("vx"), signal.Standard("wz")},
		Numbers: fitted.Numbers{
			Rate: 20, Samples: 1200, Threshold: math.Pi,
			Gaussian: &fitted.Gaussian{
				Mean: []float64{1.0 / 3, 0}, Covariance: []float64{0.04, 0.001, 0.001, 1}, Window: 5, Count: 3,
			},
		}}
	second := first
	second.Signals = []ood.Signal{first.Signals[0], {Name: "current", Unit: "A", Kind: ood.KindEffort}}
	second.Controls = []ood.Signal{{Name: "throttle"}}
	second.Cadence = fitted.Cadence{Slowest: 5, Fastest: 21, Longest: 0.25}
	third := second
	third.Stillness = []fitted.Stillness{fitted.StillAtZero, fitted.StillNowhere}
	layout := Layout{
		Readings: odom, Rate: 20, Command: twist,
		Signals: []Source{
			{Signal: second.Signals[0], From: odom, Path: "from_pose.linear.x"},
			{Signal: second.Signals[1], From: joints, Path: "effort[left]", Period: time.Second},
		},
		Commands: []Source{
			{Signal: ood.Signal{Name: "cmd_vx"}, From: twist, Path: "linear.x"},
			{Signal: second.Controls[0], From: throttle, Path: "data"},
		},
		Timeouts:    Timeouts{Command: signal.Never, Inhibit: 1100 * time.Millisecond},
		Definitions: map[string]string{joints.Type: "string[] name\nfloat64[] effort\n", throttle.Type: "float32 data\n"},
		Columns:     map[string]string{"time": "t", "current": "Motor \"I\" (A)"}, TimeUnit: time.Millisecond,
	}
	seal := func(m fitted.Model[ood.Signal]) ood.Model { return ood.Model(fitted.Seal(m)) }
	return map[string]File{
		"v1_gaussian.yaml": {
			Model: seal(first), Fitted: date, Hash: "4fad15cdd17a",
			Layout: Layout{Rate: 20, Signals: []Source{{Signal: first.Signals[0]}, {Signal: first.Signals[1]}}},
		},
		"v2_gaussian.yaml": {Model: seal(second), Layout: layout, Fitted: date, Parent: "4fad15cdd17a", Hash: "2b16a5e9eff6"},
		"v3_gaussian.yaml": {Model: seal(third), Layout: layout, Fitted: date, Parent: "4fad15cdd17a", Hash: "cc67ad35af82"},
	}
}

func TestADynamicsModelOfFormat1IsMigratedWhole(t *testing.T) {
	file, err := Read("testdata/v1_dynamics.yaml")
	if err != nil || file.Hash != "e2470a62209d" {
		t.Fatalf("hash %s, %v", file.Hash, err)
	}
	model := fitted.Open(file.Model)
	want := predict.Signal{
		Response:   response.Response{Gain: 0.9, Delay: 0.11, TimeConstant: 0.08, Slew: 2},
		MinCommand: -0.2, MaxCommand: 0.5, Horizon: 0.25, Scale: 0.45,
		Noise:  predict.Spread{Base: 0.003, Speed: math.Hypot(0.02, 1e-05), Transient: 0.3}, // with the curve's least doubt
		Jitter: predict.Spread{Base: 0.02, Speed: 0.06, Transient: 0.2},
	}
	if diff := cmp.Diff(want, model.Normals[0].Signals[1]); diff != "" || model.Budget != 0.025 || model.Threshold != 3.2 {
		t.Errorf("%+v, threshold %g\n%s", model.Budget, model.Threshold, diff)
	}
	var sources []string
	for _, s := range slices.Concat(file.Layout.Signals, file.Layout.Commands) {
		sources = append(sources, s.Name+"="+s.From.Topic+":"+s.Path)
	}
	if diff := cmp.Diff([]string{
		"vx=/odom:twist.twist.linear.x", "wz=/imu:angular_velocity.z", "disagreement=:",
		"cmd_vx=/cmd_vel:linear.x", "cmd_wz=/cmd_vel:angular.z",
	}, sources); diff != "" {
		t.Error(diff)
	}
	if l := file.Layout; l.Frame != "base_link" || len(l.Policies) != 2 || !slices.Equal(l.Inhibit, []string{"/estop"}) {
		t.Errorf("the layout is %+v", l)
	}
}

var opened = cmp.Transformer("open", fitted.Open[ood.Model, ood.Signal])

func expectFile(t *testing.T, path string, want File) {
	t.Helper()
	got, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if want.Hash == "" { // written again, in today's format
		got.Hash = ""
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), opened); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

func TestEveryReleasedVersionOpensWhole(t *testing.T) {
	for name, want := range released() {
		expectFile(t, filepath.Join("testdata", name), want)
	}
}

func TestWhatIsWrittenReadsBackExactly(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.yaml")
	for _, name := range names {
		want, err := Read(name)
		if err != nil {
			t.Fatal(err)
		}
		name = filepath.Base(name)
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

func TestTheLayoutKeepsOnlyTheModelsSignals(t *testing.T) {
	want := released()["v2_gaussian.yaml"]
	want.Hash = ""
	file := want
	file.Layout.Signals = append([]signal.Source{{Signal: signal.Standard("vy"), From: signal.Input{Topic: "/lidar"}}},
		want.Layout.Signals...)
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
		{gaussian, "format: 1", "format: 5", "upgrade"},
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
	if err := Write(path, File{}); err == nil {
		t.Error("wrote an empty model")
	}
	expectFile(t, path, released()["v1_gaussian.yaml"])
}

func TestWriteRefusesAModelThatIsTooLargeToRead(t *testing.T) {
	file, err := Read("testdata/v2_dynamics.yaml")
	if err != nil {
		t.Fatal(err)
	}
	familiar := &fitted.Open(file.Model).Normals[0].Correction.Familiar
	familiar.Points = slices.Repeat(familiar.Points, 1+1_000_000/len(familiar.Points))
	path := filepath.Join(t.TempDir(), "model.yaml")
	err = Write(path, file)
	if _, missing := os.Stat(path); err == nil || !strings.Contains(err.Error(), "could not be read again") ||
		missing == nil {
		t.Errorf("got %v", err)
	}
}
