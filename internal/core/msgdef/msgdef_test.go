package msgdef

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

const jointState = "sensor_msgs/msg/JointState"

func parse(t *testing.T, name, text string) *Type {
	t.Helper()
	parsed, err := Library{}.Parse(name, text, false)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func plan(t *testing.T, of *Type, paths ...string) *Plan {
	t.Helper()
	p, err := of.Compile(paths, "")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func joints(names string, efforts ...float64) []byte {
	return bytes.Clone(new(msgs.Codec).Encode(&msgs.JointState{Name: strings.Fields(names), Effort: efforts}))
}

// cdr packs values that need no padding.
func cdr(values ...any) []byte {
	payload := []byte{0, 1, 0, 0}
	for _, value := range values {
		payload, _ = binary.Append(payload, binary.LittleEndian, value)
	}
	return payload
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("want %q, got %v", part, err)
	}
}

func TestAJointIsFoundInAnyOrderOrIsAbsent(t *testing.T) {
	p, values := plan(t, parse(t, jointState, ""), "effort[left]", "effort[1]"), make([]float64, 2)
	for _, c := range []struct {
		payload []byte
		want    []float64
	}{
		{joints("left right", 1, 2), []float64{1, 2}},
		{joints("right arm left", 3, 4, 5), []float64{5, 4}},
		{joints("right lefty", 6, 7), []float64{Absent(), 7}},
		{joints("left right"), []float64{Absent(), Absent()}},
		{joints("right left", 8), []float64{Absent(), Absent()}},
	} {
		same := func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
		if _, err := p.Read(c.payload, values); err != nil || !slices.EqualFunc(values, c.want, same) {
			t.Errorf("got %v, %v, want %v", values, err, c.want)
		}
	}
	payload := joints("right left", 1, 2)
	if n := testing.AllocsPerRun(10, func() { _, _ = p.Read(payload, values) }); n != 0 || IsAbsent(math.NaN()) {
		t.Errorf("%g allocations", n)
	}
}

func TestNamesMayFollowTheArrayOrLieAboveIt(t *testing.T) {
	of := parse(t, "arm/msg/State", "Point desired\nstring[] joint_names\n===\nMSG: arm/Point\nint32[] positions")
	payload := cdr(uint32(2), int32(-5), int32(6), uint32(2), uint32(4), []byte("hip\x00"), uint32(4), []byte("toe\x00"))
	values := make([]float64, 1)
	if _, err := plan(t, of, "desired.positions[toe]").Read(payload, values); err != nil || values[0] != 6 {
		t.Errorf("got %v, %v", values, err)
	}
	if paths, err := of.Paths(payload); err != nil || !slices.Equal(paths, []string{"desired.positions[hip]", "desired.positions[toe]"}) {
		t.Errorf("got %v, %v", paths, err)
	}
}

func TestEveryKindOfLineIsUnderstood(t *testing.T) {
	of := parse(t, "a/B", "# a title\r\nuint8 A=1\nuint8 B = 2 # c\nstring S=\"x # y\"\nstring<=5 s \"a=b\"\nbyte[<=3] raw [1, 2]\n"+
		"float32\tamps -1.5 # [A] drawn\nHeader header\ntime t\nstd_msgs/msg/Bool[2] flags\nEmpty none\n===\nMSG: a/Empty\n")
	want := "string s\nuint8[] raw\nfloat32 amps\nstd_msgs/Header header\nbuiltin_interfaces/Time t\nstd_msgs/Bool[2] flags\na/Empty none\n"
	if got, _, _ := strings.Cut(of.Text(), "="); got != want {
		t.Error(cmp.Diff(want, got))
	}
	if unit, err := of.Unit("amps"); unit != "A" || err != nil {
		t.Errorf("got %q, %v", unit, err)
	}
}

func TestAROS1DefinitionIsKeptAsROS2HasIt(t *testing.T) {
	of, err := Library{}.Parse("a/B", "Header header\n===\nMSG: std_msgs/Header\nuint32 seq\ntime stamp\nstring frame_id", true)
	if err != nil || of.Text() != parse(t, "a/B", "Header header").Text() {
		t.Errorf("got %v", err)
	}
}

func TestAWrongPathListsTheFields(t *testing.T) {
	for path, want := range map[string]string{
		"efort[a]":          "has no field efort[a]; its numbers are: header.stamp.sec, header.stamp.nanosec, position[NAME], velocity[NAME], effort[NAME]",
		"effort":            "needs an index or a name",
		"effort[-1]":        "too short",
		"effort[0].x":       "has no field",
		"header[0].stamp":   "has no array",
		"header.frame_id":   "has no number",
		"header.stamp":      "has no number",
		"header.stamp.sec.": "has no field",
		"":                  "has no field",
	} {
		_, err := parse(t, jointState, "").Compile([]string{path}, "")
		wantError(t, err, want)
	}
	_, err := parse(t, "std_msgs/msg/UInt8MultiArray", "").Unit("data[left]")
	wantError(t, err, "no array of names")
}

func TestAMessageOfAnotherLayoutIsNeverANumber(t *testing.T) {
	p := plan(t, parse(t, "px4_msgs/msg/Rates", "uint64 timestamp\nfloat32[3] xyz"), "xyz[0]")
	whole := cdr(uint64(1), [3]float32{1, 2, 3})
	for want, payload := range map[string][]byte{
		"it ends after":  whole[:len(whole)-4],
		"4 bytes follow": cdr(uint64(1), [4]float32{1, 2, 3, 4}),
		"8 bytes follow": cdr(uint64(1), [5]float32{1, 2, 3}),
		"not plain CDR":  append([]byte{0, 3}, whole[2:]...),
		"too few":        nil,
	} {
		_, err := p.Read(payload, make([]float64, 1))
		if wantError(t, err, want); !errors.Is(err, msgs.ErrMalformed) {
			t.Errorf("got %v", err)
		}
	}
	if _, err := p.Read(append(whole, 0, 0, 0, 0), make([]float64, 1)); err != nil {
		t.Errorf("padded as a C struct: %v", err)
	}
}

// chain is a definition of n types, each of which holds the next as fields say.
func chain(n int, fields string) string {
	var text string
	for i := range n {
		text += fmt.Sprintf(fields+"\n===\nMSG: a/T%[1]d\n", i)
	}
	return text + "int8 x"
}

func TestDefinitionsBeyondTheLimitsAreRefused(t *testing.T) {
	for want, text := range map[string]string{
		"contains itself":   "B[] more",
		"nest deeper":       chain(MaxDepth, "T%d next"),
		"more fields":       chain(20, "T%d left\nT%[1]d right"),
		"longer than":       strings.Repeat("#", MaxText+1),
		"length outside":    "int8[99999999999999999999] x",
		"no field and no":   "int8",
		"two fields named":  "int8 x\nint8 x",
		"--msg-path":        "other/Thing x",
		"not the name of a": "a/b/c/d x",
	} {
		_, err := Library{}.Parse("a/B", text, false)
		wantError(t, err, want)
	}
	parse(t, "a/B", chain(MaxDepth-1, "T%d next"))
}

func TestTheLibraryLooksInOrder(t *testing.T) {
	given, installed := t.TempDir(), t.TempDir()
	for path, text := range map[string]string{filepath.Join(given, "a/msg/B.msg"): "int8 given", filepath.Join(installed, "share/a/msg/B.msg"): "int8 installed"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("AMENT_PREFIX_PATH", "/nowhere:"+installed)
	known := map[string]string{"a/msg/B": "int8 known"}
	for _, c := range []struct {
		library Library
		want    string
	}{
		{Library{[]string{given}, known}, "given"},
		{Library{[]string{filepath.Join(given, "a")}, known}, "given"},
		{Library{nil, known}, "known"},
		{Library{}, "installed"},
	} {
		if of, err := c.library.Parse("a/B", "", false); err != nil || of.Text() != "int8 "+c.want+"\n" {
			t.Errorf("want %s, got %v, %v", c.want, of, err)
		}
	}
}

func TestEveryBuiltInTypeIsWhole(t *testing.T) {
	for name := range common() {
		if name != "" {
			parse(t, name, "")
		}
	}
}

// FuzzRead checks that a definition's own text means the same, and that whatever
// the walk lists in a message, a plan reads from it.
func FuzzRead(f *testing.F) {
	f.Add(common()[jointState], joints("a b", 1, 2), "effort[b]", false)
	f.Add("C[] c\nwstring w\n===\nMSG: a/C\nint16[] v\nstring[1] name", cdr(uint32(1), uint32(1), int32(7), uint32(4), []byte("abc\x00"), uint32(0)), "c[0].v[abc]", false)
	f.Add("E[9999] e\nbyte b\nduration d\n===\nMSG: a/E", make([]byte, 9), "d.sec", true)
	f.Fuzz(func(t *testing.T, text string, payload []byte, path string, ros1 bool) {
		of, err := Library{}.Parse("a/B", text, ros1)
		if err != nil {
			return
		}
		if p, err := of.Compile([]string{path}, ""); err == nil {
			_, _ = p.Read(payload, make([]float64, 1))
		}
		if own := of.Text(); own != "" && parse(t, "a/B", own).Text() != own {
			t.Errorf("the text changes: %s", own)
		}
		paths, walkErr := of.Paths(payload)
		values := make([]float64, len(paths))
		if _, err := plan(t, of, paths...).Read(payload, values); (err == nil) != (walkErr == nil) {
			t.Errorf("the plan gives %v, and the walk %v", err, walkErr)
		}
		if i := slices.IndexFunc(values, IsAbsent); i >= 0 && !bytes.Contains(payload, []byte{0x0a}) { // a byte of Absent itself
			t.Errorf("%s is listed, but absent", paths[i])
		}
	})
}

func TestEmptySequencesMayLeaveSpareBytes(t *testing.T) {
	p, values := plan(t, parse(t, jointState, ""), "effort[left]"), make([]float64, 1)
	if _, err := p.Read(append(joints("left", 2.5), "leftover"...), values); err != nil || values[0] != 2.5 {
		t.Errorf("got %v, %v", values, err)
	}
	_, err := p.Read(append(joints("left", 2.5), make([]byte, 24)...), values)
	wantError(t, err, "24 bytes follow")
}

func TestValuesAreNamedByTheNamesNearestToThem(t *testing.T) {
	const text = "string[] joint_names\nInterfaceValue[] interface_values\n" +
		"====\nMSG: control_msgs/InterfaceValue\nstring[] interface_names\nfloat32[] values\n"
	definition, err := Library{}.Parse("control_msgs/msg/DynamicJointState", text, false)
	if err != nil {
		t.Fatal(err)
	}
	payload := []byte{0, 1, 0, 0}
	for _, item := range []any{2, "one", "two", 2, 2, "amp", "rpm", 2, float32(1), float32(2), 1, "amp", 1, float32(3)} {
		switch item := item.(type) {
		case string:
			payload = append(payload, "\x04\x00\x00\x00"+item+"\x00"...)
		case int:
			payload = binary.LittleEndian.AppendUint32(payload, uint32(item))
		case float32:
			payload = binary.LittleEndian.AppendUint32(payload, math.Float32bits(item))
		}
	}
	want := []string{
		"interface_values[one].values[amp]", "interface_values[one].values[rpm]", "interface_values[two].values[amp]",
	}
	if paths, err := definition.Paths(payload); err != nil || !slices.Equal(paths, want) {
		t.Fatalf("got %q, %v", paths, err)
	}
	plan, err := definition.Compile(want, "")
	if err != nil {
		t.Fatal(err)
	}
	values := make([]float64, len(want))
	if _, err := plan.Read(payload, values); err != nil || !slices.Equal(values, []float64{1, 2, 3}) {
		t.Errorf("got %v, %v", values, err)
	}
}
