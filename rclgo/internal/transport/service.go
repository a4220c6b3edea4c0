package transport

// #include <rcl/rcl.h>
// #include <rmw/rmw.h>
import "C"

import (
	"slices"
	"unsafe"

	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// service answers in CDR. rcl has no serialized form of a service call, so the
// request and the reply each pass through their C struct.
type service struct {
	serviceType
	rcl    *C.rcl_service_t
	name   string
	handle func(request []byte) (reply []byte)
}

func (t *transport) Serve(e ros.Endpoint, handle func([]byte) []byte) error {
	loaded, err := loadServiceType(e.Type)
	if err != nil {
		return err
	}
	rcl, err := t.rcl.service(e, loaded.support)
	if err != nil {
		return err
	}
	t.services = append(t.services, &service{loaded, rcl, e.Name, handle})
	return nil
}

// answer serves the next request.
func (s *service) answer() error {
	request := s.request.create()
	defer s.request.destroy(request)
	var caller C.rmw_request_id_t
	code := C.rcl_take_request(s.rcl, &caller, request)
	if code == C.RCL_RET_SERVICE_TAKE_FAILED { // a client left, which also ends a wait
		return nil
	}
	if err := check("taking a request to "+s.name, code); err != nil {
		return err
	}
	payload, err := s.encode(request)
	if err != nil {
		return err
	}
	if reply := s.handle(payload); reply != nil {
		return s.send(&caller, reply)
	}
	return nil
}

// encode returns a request's CDR, and nothing after it. rmw_fastrtps reports an
// upper bound as the length, so the request is written a second time over its own
// inverse: bytes at the end that stay inverted were never part of it.
func (s *service) encode(request unsafe.Pointer) ([]byte, error) {
	b := newBuffer()
	defer b.free()
	write := func() error {
		return check("encoding a request to "+s.name, C.rmw_serialize(request, s.request.support, b.c))
	}
	if err := write(); err != nil {
		return nil, err
	}
	payload := slices.Clone(b.bytes())
	for i := range payload {
		b.bytes()[i] = ^payload[i]
	}
	if err := write(); err != nil {
		return nil, err
	}
	end := len(payload)
	for end > 0 && b.bytes()[end-1] != payload[end-1] {
		end--
	}
	return payload[:end], nil
}

func (s *service) send(caller *C.rmw_request_id_t, reply []byte) error {
	payload, response := bufferOf(reply), s.response.create()
	defer payload.free()
	defer s.response.destroy(response)
	if err := check("decoding the reply of "+s.name, C.rmw_deserialize(payload.c, s.response.support, response)); err != nil {
		return err
	}
	return check("sending the reply of "+s.name, C.rcl_send_response(s.rcl, caller, response))
}
