//go:build !rcl

package transport

// #include <rcl/rcl.h>
import "C"

import (
	"errors"
	"reflect"
	"strings"
	"unsafe"

	"github.com/tiiuae/rclgo/pkg/rclgo"
	"github.com/tiiuae/rclgo/pkg/rclgo/types"

	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// binding makes and owns a node's rcl objects, through rclgo.
type binding struct {
	context *C.rcl_context_t
	node    *C.rcl_node_t

	goContext *rclgo.Context
	goNode    *rclgo.Node
}

func bind(id ros.Identity, arguments []string) (*binding, error) {
	args, _, err := rclgo.ParseArgs(arguments)
	if err != nil {
		return nil, brief(err)
	}
	b := new(binding)
	if b.goContext, err = rclgo.NewContextWithOpts(args, nil); err != nil {
		return nil, brief(err)
	}
	if b.goNode, err = b.goContext.NewNode(id.Name, id.Namespace); err != nil {
		return nil, errors.Join(brief(err), b.close())
	}
	b.context, b.node = handleOf[C.rcl_context_t](b.goContext, "rcl_context_t"), handleOf[C.rcl_node_t](b.goNode, "rcl_node_t")
	return b, nil
}

func (b *binding) publisher(e ros.Endpoint, support *C.rosidl_message_type_support_t) (*C.rcl_publisher_t, error) {
	owner, err := b.goNode.NewPublisher(e.Name, messageSupport{c: support}, &rclgo.PublisherOptions{Qos: profile(e.QoS)})
	if err != nil {
		return nil, brief(err)
	}
	return handleOf[C.rcl_publisher_t](owner, "rcl_publisher_t"), nil
}

func (b *binding) subscription(e ros.Endpoint, support *C.rosidl_message_type_support_t) (*C.rcl_subscription_t, error) {
	owner, err := b.goNode.NewSubscription(e.Name, messageSupport{c: support}, &rclgo.SubscriptionOptions{Qos: profile(e.QoS)}, nil)
	if err != nil {
		return nil, brief(err)
	}
	return handleOf[C.rcl_subscription_t](owner, "rcl_subscription_t"), nil
}

func (b *binding) service(e ros.Endpoint, support *C.rosidl_service_type_support_t) (*C.rcl_service_t, error) {
	owner, err := b.goNode.NewService(e.Name, serviceSupport{c: support}, &rclgo.ServiceOptions{Qos: profile(e.QoS)}, nil)
	if err != nil {
		return nil, brief(err)
	}
	return handleOf[C.rcl_service_t](owner, "rclService"), nil
}

func (b *binding) close() error { return brief(b.goContext.Close()) }

func profile(qos ros.QoS) rclgo.QosProfile {
	p := rclgo.NewDefaultQosProfile()
	p.Depth = qos.Depth
	if !qos.Reliable {
		p.Reliability = rclgo.ReliabilityBestEffort
	}
	if qos.Latched {
		p.Durability = rclgo.DurabilityTransientLocal
	}
	return p
}

// messageSupport and serviceSupport hand a loaded type to rclgo. They lack the Go
// structs, which only rclgo's own loop would use.
type messageSupport struct {
	types.MessageTypeSupport
	c *C.rosidl_message_type_support_t
}

func (m messageSupport) TypeSupport() unsafe.Pointer { return unsafe.Pointer(m.c) }

type serviceSupport struct {
	c *C.rosidl_service_type_support_t
}

func (s serviceSupport) TypeSupport() unsafe.Pointer      { return unsafe.Pointer(s.c) }
func (serviceSupport) Request() types.MessageTypeSupport  { return nil }
func (serviceSupport) Response() types.MessageTypeSupport { return nil }

// handleOf returns the rcl object behind one of rclgo's, which stays its owner.
// rclgo does not export these fields; the pinned commit fixes their names, and the
// conformance suite reaches each.
func handleOf[Handle, Owner any](owner *Owner, field string) *Handle {
	return (*Handle)(reflect.ValueOf(owner).Elem().FieldByName(field).UnsafePointer())
}

// brief drops the stack trace that rclgo appends to its errors.
func brief(err error) error {
	if err == nil {
		return nil
	}
	C.rcutils_reset_error() // rclgo leaves it set, and rcl complains at the next one
	reason, _, _ := strings.Cut(err.Error(), "\ngoroutine ")
	return errors.New(reason)
}
