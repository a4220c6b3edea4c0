package msgs

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"
)

// Nothing on the wire checks a layout, so this test encodes a Status in the
// order and with the types of its .msg file, and compares.
func TestStatusIsLaidOutAsItsDefinition(t *testing.T) {
	status := Status{
		Header: Header{Stamp: Time{1, 2}, FrameID: "base_link"}, State: "alarm", Cause: "vx low",
		Fallback: true, Shadow: true, Alarms: 3, Score: 4, Threshold: 5, Evidence: 6, Drifting: true,
		Features: []string{"vx"}, Shares: []float64{7}, Residuals: []float64{8}, Noise: []float64{9},
		Ignorance: []float64{10}, Drift: []float64{11},
	}
	definition, err := os.ReadFile("../../../msgs/msg/Status.msg")
	if err != nil {
		t.Fatal(err)
	}
	want := Codec{out: []byte{0, cdrLittleEndian, 0, 0}}
	for line := range strings.Lines(string(definition)) {
		kind, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if kind == "" || kind == "#" {
			continue
		}
		field := reflect.ValueOf(&status).Elem().FieldByNameFunc(func(f string) bool { return strings.EqualFold(f, name) }).Addr().Interface()
		switch kind {
		case "std_msgs/Header":
			want.header(field.(*Header))
		case "string":
			want.string(field.(*string))
		case "bool":
			want.bool(field.(*bool))
		case "uint32":
			want.uint32(field.(*uint32))
		case "float64":
			want.float64(field.(*float64))
		case "string[]":
			sequence(&want, field.(*[]string), (*Codec).string)
		case "float64[]":
			sequence(&want, field.(*[]float64), (*Codec).float64)
		default:
			t.Fatalf("field %s has the unexpected type %s", name, kind)
		}
	}
	if got := new(Codec).Encode(&status); !bytes.Equal(got, want.out) {
		t.Errorf("encoded\n%x\nbut the definition gives\n%x", got, want.out)
	}
}
