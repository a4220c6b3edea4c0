package peer

import (
	"fmt"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// Type is a message type that the peer speaks.
type Type string

// The peer can subscribe to all of these, and publish Odometry.
const (
	Bool     Type = "Bool"
	Float64  Type = "Float64"
	Twist    Type = "Twist"
	Odometry Type = "Odometry"
)

// Velocity is the planar part of a twist.
type Velocity struct{ VX, VY, WZ float64 }

// Advertise makes a publisher on a topic, given by its full ROS name.
func (p *Peer) Advertise(topic string, t Type, qos ros.QoS) { p.open("write", "rt"+topic, t, qos) }

// Subscribe makes a subscription, whose messages queue up for the Next methods.
func (p *Peer) Subscribe(topic string, t Type, qos ros.QoS) { p.open("read", "rt"+topic, t, qos) }

func (p *Peer) open(verb, ddsTopic string, t Type, qos ros.QoS) {
	p.command(verb, ddsTopic, t, digit(qos.Reliable), digit(qos.Latched), qos.Depth)
}

func digit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// AwaitMatch waits until the peer has matched one more endpoint on a topic. The
// other side may take a moment longer to match the peer.
func (p *Peer) AwaitMatch(topic string) {
	p.tb.Helper()
	p.await("matched rt" + topic)
}

// SendOdometry publishes an Odometry whose twist is in the given frame.
func (p *Peer) SendOdometry(topic string, stamp time.Duration, frame string, v Velocity) {
	p.command("send", "rt"+topic, int64(stamp/time.Second), int64(stamp%time.Second), v.VX, v.VY, v.WZ, frame)
}

// next waits for the next message on a topic, and returns its fields.
func (p *Peer) next(topic string) string {
	p.tb.Helper()
	return p.await("message rt" + topic)
}

// NextBool waits for the next Bool on a topic.
func (p *Peer) NextBool(topic string) bool {
	p.tb.Helper()
	return p.next(topic) == "1"
}

// NextFloat64 waits for the next Float64 on a topic.
func (p *Peer) NextFloat64(topic string) (value float64) {
	p.tb.Helper()
	_, err := fmt.Sscan(p.next(topic), &value)
	must(p.tb, err)
	return value
}

// NextVelocity waits for the next Twist or Odometry on a topic.
func (p *Peer) NextVelocity(topic string) (v Velocity) {
	p.tb.Helper()
	_, err := fmt.Sscan(p.next(topic), &v.VX, &v.VY, &v.WZ)
	must(p.tb, err)
	return v
}

// Trigger calls a std_srvs/srv/Trigger service as rmw_cyclonedds does.
func (p *Peer) Trigger(service string) (success bool, message string) {
	p.tb.Helper()
	return p.call(service, "", "")()
}

// SetString asks a node to set a string parameter, and returns the wait for its answer.
func (p *Peer) SetString(node, name, value string) (answer func() (success bool, reason string)) {
	p.tb.Helper()
	return p.call(node+"/set_parameters", "Set", name+" "+value)
}

func (p *Peer) call(service string, kind Type, fields string) func() (bool, string) {
	p.tb.Helper()
	requests, replies := "rq"+service+"Request", "rr"+service+"Reply"
	if p.calls[service] == 0 {
		p.open("read", replies, kind+"Response", ros.Reliable(10))
		p.open("write", requests, kind+"Request", ros.Reliable(10))
		p.await("matched " + replies)
		p.await("matched " + requests)
	}
	p.calls[service]++
	header := fmt.Sprint(p.Process.Pid, p.calls[service])
	p.command("send", requests, header, fields)
	return func() (bool, string) {
		for {
			if reply, ours := strings.CutPrefix(p.await("message "+replies), header+" "); ours {
				flag, message, _ := strings.Cut(reply, " ")
				return flag == "1", message
			}
		}
	}
}
