package msgs

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math/rand"
	"reflect"
	"strings"
	"testing"
	"testing/quick"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func standardMessages() []Message {
	return []Message{
		new(Bool), new(Float64), new(String), new(Header), new(Clock),
		new(Twist), new(TwistStamped), new(TwistWithCovarianceStamped), new(Odometry), new(Imu), new(JointState),
		new(AckermannDriveStamped), new(SpeedLimit), new(Log), new(ParameterEvent), new(TFMessage),
		new(DiagnosticArray), new(TriggerRequest), new(TriggerResponse),
		new(ListParametersRequest), new(ListParametersResponse),
		new(GetParametersRequest), new(GetParametersResponse),
		new(GetParameterTypesRequest), new(GetParameterTypesResponse),
		new(DescribeParametersRequest), new(DescribeParametersResponse),
		new(SetParametersRequest), new(SetParametersResponse),
		new(SetParametersAtomicallyRequest), new(SetParametersAtomicallyResponse),
	}
}

// random returns a message of the same type as m, with every field filled.
func random(m Message, source *rand.Rand) Message {
	value, _ := quick.Value(reflect.TypeOf(m).Elem(), source)
	return value.Addr().Interface().(Message)
}

func fromHex(text string) []byte {
	b, err := hex.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		panic(err)
	}
	return b
}

// One TwistStamped, laid out by hand from the specifications.
var (
	sampleTwist = TwistStamped{Header{Time{1, 2}, "base"}, Twist{Vector3{X: 1}, Vector3{Z: -2}}}
	fourZeros   = strings.Repeat("00", 4*8)

	littleEndianTwist = fromHex("00010000 01000000 02000000 05000000 6261736500 00000000000000 000000000000f03f" + fourZeros + "00000000000000c0")
	bigEndianTwist    = fromHex("00000000 00000001 00000002 00000005 6261736500 aaaaaaaaaaaaaa 3ff0000000000000" + fourZeros + "c000000000000000")
)

func TestEncodesAsCDRSpecifies(t *testing.T) {
	if got := new(Codec).Encode(&sampleTwist); !bytes.Equal(got, littleEndianTwist) {
		t.Errorf("got  %x\nwant %x", got, littleEndianTwist)
	}
}

func TestDecodesEverySerialisation(t *testing.T) {
	for name, c := range map[string]struct {
		decode  func(*Codec, []byte, Message) error
		payload []byte
	}{
		"little-endian": {(*Codec).Decode, littleEndianTwist},
		"big-endian":    {(*Codec).Decode, bigEndianTwist},
		"padded":        {(*Codec).Decode, append(bytes.Clone(littleEndianTwist), 1, 2, 3)},
	} {
		var got TwistStamped
		if err := c.decode(new(Codec), c.payload, &got); err != nil || got != sampleTwist {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestDecodesBigEndianCovariances(t *testing.T) {
	payload := fromHex("00000000 00000000 00000000 00000001 00 000000" + strings.Repeat("3ff0000000000000", 6+36))
	var got TwistWithCovarianceStamped
	if err := new(Codec).Decode(payload, &got); err != nil || got.Twist.Covariance[35] != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEveryFieldSurvivesARoundTrip(t *testing.T) {
	source := rand.New(rand.NewSource(1))
	var codec Codec
	for _, reused := range standardMessages() {
		for range 5 {
			want := random(reused, source)
			if err := codec.Decode(codec.Encode(want), reused); err != nil {
				t.Fatal(err)
			}
			if !reflect.DeepEqual(want, reused) && !cmp.Equal(want, reused, cmpopts.EquateEmpty()) {
				t.Fatalf("%s: %s", want.TypeName(), cmp.Diff(want, reused, cmpopts.EquateEmpty()))
			}
		}
	}
}

func TestRefusesEveryTruncation(t *testing.T) {
	source := rand.New(rand.NewSource(1))
	for _, m := range standardMessages() {
		payload := new(Codec).Encode(random(m, source))
		for size := 0; size < len(payload); size += 1 + size/100 {
			if err := new(Codec).Decode(payload[:size], m); !errors.Is(err, ErrMalformed) {
				t.Fatalf("%s cut to %d of %d bytes: %v", m.TypeName(), size, len(payload), err)
			}
		}
	}
}

func TestNamesWhatIsMalformed(t *testing.T) {
	for want, c := range map[string]struct {
		payload []byte
		into    Message
	}{
		"length of 4294967295 with 1 bytes left": {fromHex("00010000 ffffffff 00"), new(String)},
		"length of 2147483647 with 0 bytes left": {fromHex("00010000 ffffff7f"), new(SetParametersRequest)},
		"encoding 0x0003":                        {fromHex("00030000 01"), new(Bool)},
		"24 bytes follow its last field":         {littleEndianTwist, new(Twist)},
	} {
		err := new(Codec).Decode(c.payload, c.into)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), c.into.TypeName()) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGraphInfoHasTheGIDSizeOfItsDistro(t *testing.T) {
	for short, gid := range map[bool]string{false: "01" + strings.Repeat("00", 23), true: "01" + strings.Repeat("00", 15)} {
		info := ParticipantEntitiesInfo{short, GID{1}, []NodeEntitiesInfo{{"/", "n", nil, []GID{{1}}}}}
		want := fromHex("00010000" + gid + "01000000 02000000 2f000000 02000000 6e000000 00000000 01000000" + gid)
		if got := new(Codec).Encode(&info); !bytes.Equal(got, want) {
			t.Errorf("short %v: got %x, want %x", short, got, want)
		}
	}
}

func TestReusedCodecDoesNotAllocate(t *testing.T) {
	source := rand.New(rand.NewSource(1))
	for _, m := range standardMessages() {
		var codec Codec
		sent := random(m, source)
		if n := testing.AllocsPerRun(3, func() { _ = codec.Decode(codec.Encode(sent), m) }); n != 0 {
			t.Errorf("%s: %v allocations", m.TypeName(), n)
		}
	}
}

// FuzzDecode checks that no input panics, and that whatever decodes is stable
// under encoding.
func FuzzDecode(f *testing.F) {
	for i, m := range standardMessages() {
		f.Add(uint8(i), new(Codec).Encode(m))
		f.Add(uint8(i), bigEndianTwist)
	}
	f.Fuzz(func(t *testing.T, kind uint8, payload []byte) {
		all := standardMessages()
		m := all[int(kind)%len(all)]
		for _, decode := range []func(*Codec, []byte, Message) error{(*Codec).Decode} {
			if decode(new(Codec), payload, m) != nil {
				continue
			}
			first := new(Codec).Encode(m)
			if err := new(Codec).Decode(first, m); err != nil || !bytes.Equal(first, new(Codec).Encode(m)) {
				t.Errorf("%s is not stable: %v", m.TypeName(), err)
			}
		}
	})
}

func BenchmarkDecodeOdometry(b *testing.B) {
	m := Odometry{Header: Header{FrameID: "odom"}, ChildFrameID: "base_link"}
	payload := new(Codec).Encode(&m)
	var codec Codec
	b.ReportAllocs()
	for b.Loop() {
		if err := codec.Decode(payload, &m); err != nil {
			b.Fatal(err)
		}
	}
}
