package signal

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

func TestEveryTypeGivesItsVelocityStampAndFrame(t *testing.T) {
	header := msgs.Header{Stamp: msgs.Time{Sec: 7}, FrameID: "parent"}
	twist := msgs.Twist{Linear: msgs.Vector3{X: 1, Y: 2, Z: 3}, Angular: msgs.Vector3{X: 4, Y: 5, Z: 6}}
	uncertain := msgs.TwistWithCovariance{Twist: twist}
	all := []float64{1, 2, 3, 4, 5, 6}
	for wire, want := range map[msgs.Message]Message{
		&msgs.Odometry{Header: header, ChildFrameID: "child", Twist: uncertain}:                             {7 * time.Second, "child", all},
		&msgs.TwistWithCovarianceStamped{Header: header, Twist: uncertain}:                                  {7 * time.Second, "parent", all},
		&msgs.TwistStamped{Header: header, Twist: twist}:                                                    {7 * time.Second, "parent", all},
		&msgs.Imu{Header: header, AngularVelocity: twist.Angular, LinearAcceleration: twist.Linear}:         {7 * time.Second, "parent", all[3:]},
		&msgs.AckermannDriveStamped{Header: header, Drive: msgs.AckermannDrive{Speed: 1, SteeringAngle: 2}}: {7 * time.Second, "", all[:2]},
		&twist: {Values: all},
	} {
		definition, err := msgdef.Library{}.Parse(wire.TypeName(), "", false)
		if err != nil {
			t.Fatal(err)
		}
		var paths []string
		for _, s := range Expand(Input{Type: wire.TypeName()}) {
			paths = append(paths, s.Path)
		}
		decoder, err := NewDecoder(definition, paths)
		if err != nil {
			t.Fatal(err)
		}
		var got Message
		if err := decoder.Decode(new(msgs.Codec).Encode(wire), &got); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: got %+v, %v", wire.TypeName(), got, err)
		}
	}
}
