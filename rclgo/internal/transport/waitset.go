package transport

// #include <rcl/rcl.h>
import "C"

import (
	"errors"
	"time"
	"unsafe"
)

// A wait set holds one guard condition, and none of these.
const guards, timers, clients, events = 1, 0, 0, 0

// waitSet sleeps until one of a node's endpoints has something to take.
type waitSet struct {
	set   *C.rcl_wait_set_t
	alarm *C.rcl_guard_condition_t
}

func newWaitSet(context *C.rcl_context_t) (*waitSet, error) {
	w := &waitSet{allocate[C.rcl_wait_set_t](), allocate[C.rcl_guard_condition_t]()}
	err := errors.Join(
		check("making a guard condition", C.rcl_guard_condition_init(w.alarm, context, C.rcl_guard_condition_get_default_options())),
		check("making a wait set", C.rcl_wait_set_init(w.set, 0, guards, timers, clients, 0, events, context, C.rcutils_get_default_allocator())),
	)
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	return w, nil
}

// wait returns when an endpoint is ready, wake is called or the time is up.
func (w *waitSet) wait(subscriptions []*subscription, services []*service, timeout time.Duration) error {
	if err := w.fill(subscriptions, services); err != nil {
		return err
	}
	if code := C.rcl_wait(w.set, C.int64_t(timeout)); code != C.RCL_RET_TIMEOUT {
		return check("waiting for messages", code)
	}
	return nil
}

// fill puts every endpoint back: a wait removes those that are not ready.
func (w *waitSet) fill(subscriptions []*subscription, services []*service) error {
	const action = "filling the wait set"
	if n, m := C.size_t(len(subscriptions)), C.size_t(len(services)); n != w.set.size_of_subscriptions || m != w.set.size_of_services {
		if err := check(action, C.rcl_wait_set_resize(w.set, n, guards, timers, clients, m, events)); err != nil {
			return err
		}
	}
	if err := check(action, C.rcl_wait_set_clear(w.set)); err != nil {
		return err
	}
	for _, s := range subscriptions {
		if err := check(action, C.rcl_wait_set_add_subscription(w.set, s.rcl, nil)); err != nil {
			return err
		}
	}
	for _, s := range services {
		if err := check(action, C.rcl_wait_set_add_service(w.set, s.rcl, nil)); err != nil {
			return err
		}
	}
	return check(action, C.rcl_wait_set_add_guard_condition(w.set, w.alarm, nil))
}

// hasMessage reports whether the last wait found the i-th subscription ready.
func (w *waitSet) hasMessage(i int) bool {
	return unsafe.Slice(w.set.subscriptions, w.set.size_of_subscriptions)[i] != nil
}

// hasRequest reports whether the last wait found the i-th service ready.
func (w *waitSet) hasRequest(i int) bool {
	return unsafe.Slice(w.set.services, w.set.size_of_services)[i] != nil
}

// wake ends the current wait, or else the next. Any goroutine may call it.
func (w *waitSet) wake() error {
	return check("waking the node", C.rcl_trigger_guard_condition(w.alarm))
}

func (w *waitSet) close() error {
	defer release(w.set)
	defer release(w.alarm)
	return errors.Join(
		check("closing the wait set", C.rcl_wait_set_fini(w.set)),
		check("closing the guard condition", C.rcl_guard_condition_fini(w.alarm)),
	)
}
