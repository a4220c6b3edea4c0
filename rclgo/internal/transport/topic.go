package transport

/*
#include <rcl/rcl.h>

// The rmw only reads the payload, and keeps no pointer to it.
static rcl_ret_t publish(rcl_publisher_t *publisher, uint8_t *payload, size_t size) {
	rmw_serialized_message_t message = {payload, size, size, rcutils_get_default_allocator()};
	return rcl_publish_serialized_message(publisher, &message, NULL);
}
*/
import "C"

import (
	"cmp"
	"time"
	"unsafe"

	"github.com/ood-monitor/ood_monitor/internal/ros"
)

type publisher struct{ rcl *C.rcl_publisher_t }

func (t *transport) Publisher(e ros.Endpoint) (ros.Publisher, error) {
	support, err := loadMessageType(e.Type)
	if err != nil {
		return nil, err
	}
	rcl, err := t.rcl.publisher(e, support)
	if err != nil {
		return nil, err
	}
	p := &publisher{rcl}
	t.publishers = append(t.publishers, p)
	return p, nil
}

// Publish is one call into C. rclgo's own copies the payload to C's heap first, which
// adds about 4% to a round trip.
func (p *publisher) Publish(payload []byte) error {
	return check("publishing", C.publish(p.rcl, (*C.uint8_t)(unsafe.SliceData(payload)), C.size_t(len(payload))))
}

func (p *publisher) Matched() int {
	var count C.size_t
	if check("counting subscribers", C.rcl_publisher_get_subscription_count(p.rcl, &count)) != nil { // the transport is closed
		return 0
	}
	return int(count)
}

// awaitAcknowledgements gives up quietly: a subscriber may be gone for good.
func (p *publisher) awaitAcknowledgements(timeout time.Duration) {
	C.rcl_publisher_wait_for_all_acked(p.rcl, C.rcl_duration_value_t(timeout))
}

// subscription holds at most one message, the first in its queue, so that the
// loop can compare its age with that of the other subscriptions' first.
type subscription struct {
	rcl     *C.rcl_subscription_t
	handle  func([]byte)
	holding bool
	message buffer
	info    *C.rmw_message_info_t
	// bySending is set under rmw_cyclonedds, which from Jazzy on gives the time of
	// taking a message as that of its arrival.
	bySending bool
}

func (t *transport) Subscribe(e ros.Endpoint, handle func([]byte)) error {
	support, err := loadMessageType(e.Type)
	if err != nil {
		return err
	}
	rcl, err := t.rcl.subscription(e, support)
	if err != nil {
		return err
	}
	t.subscriptions = append(t.subscriptions, &subscription{
		rcl: rcl, handle: handle, message: newBuffer(), info: allocate[C.rmw_message_info_t](),
		bySending: rmwName() == "rmw_cyclonedds_cpp",
	})
	return nil
}

// fetch takes the next message from the rmw, unless one is held already.
func (s *subscription) fetch() error {
	if s.holding {
		return nil
	}
	code := C.rcl_take_serialized_message(s.rcl, s.message.c, s.info, nil)
	if code == C.RCL_RET_SUBSCRIPTION_TAKE_FAILED { // a publisher left, which also ends a wait
		return nil
	}
	s.holding = code == C.RCL_RET_OK
	return check("taking a message", code)
}

func (s *subscription) deliver() {
	s.holding = false
	s.handle(s.message.bytes())
}

// arrival is when the held message came, or where the rmw does not know that, when
// it was sent.
func (s *subscription) arrival() int64 {
	if s.bySending {
		return int64(s.info.source_timestamp)
	}
	return int64(cmp.Or(s.info.received_timestamp, s.info.source_timestamp))
}

func (s *subscription) free() {
	s.message.free()
	release(s.info)
}

// oldest returns the subscription whose held message came first, or nil. Serving
// by age keeps each command between the same two readings when a node is behind.
func oldest(subscriptions []*subscription) (first *subscription) {
	for _, s := range subscriptions {
		if s.holding && (first == nil || s.arrival() < first.arrival()) {
			first = s
		}
	}
	return first
}
