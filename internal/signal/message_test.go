package signal

import (
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/msgs"
)

func TestEveryTypeGivesItsVelocityStampAndFrame(t *testing.T) {
	header := msgs.Header{Stamp: msgs.Time{Sec: 7}, FrameID: "parent"}
	twist := msgs.Twist{Linear: msgs.Vector3{X: 1, Y: 2, Z: 3}, Angular: msgs.Vector3{X: 4, Y: 5, Z: 6}}
	uncertain := msgs.TwistWithCovariance{Twist: twist}
	all := [6]float64{1, 2, 3, 4, 5, 6}
	for wire, want := range map[msgs.Message]Message{
		&msgs.Odometry{Header: header, ChildFrameID: "child", Twist: uncertain}: {Stamp: 7 * time.Second, Frame: "child", Velocity: all},
		&msgs.TwistWithCovarianceStamped{Header: header, Twist: uncertain}:      {Stamp: 7 * time.Second, Frame: "parent", Velocity: all},
		&msgs.TwistStamped{Header: header, Twist: twist}:                        {Stamp: 7 * time.Second, Frame: "parent", Velocity: all},
		&msgs.Imu{Header: header, AngularVelocity: twist.Angular, LinearAcceleration: twist.Linear}: {
			Stamp: 7 * time.Second, Frame: "parent", Velocity: [6]float64{3: 4, 5, 6},
		},
		&twist:                 {Velocity: all},
		&msgs.Bool{Data: true}: {Set: true},
	} {
		decoder, err := NewDecoder(wire.TypeName())
		if err != nil {
			t.Fatal(err)
		}
		if got, err := decoder.Decode(new(msgs.Codec).Encode(wire)); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", wire.TypeName(), got, err)
		}
	}
}
