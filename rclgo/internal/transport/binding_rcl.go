//go:build rcl

package transport

// #include <rcl/rcl.h>
import "C"

import (
	"errors"
	"slices"

	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// binding makes and owns a node's rcl objects, where rclgo does not compile.
type binding struct {
	context *C.rcl_context_t
	node    *C.rcl_node_t

	finishers []func() error
}

func bind(id ros.Identity, arguments []string) (*binding, error) {
	options := C.rcl_get_zero_initialized_init_options()
	if err := check("reading the options", C.rcl_init_options_init(&options, C.rcutils_get_default_allocator())); err != nil {
		return nil, err
	}
	defer C.rcl_init_options_fini(&options)
	var argv []*C.char
	for _, argument := range arguments {
		word := C.CString(argument)
		defer release(word)
		argv = append(argv, word)
	}
	b := new(binding)
	var err error
	b.context, err = own(b, "context", C.rcl_get_zero_initialized_context(),
		func(c *C.rcl_context_t) C.rcl_ret_t { return C.rcl_init(C.int(len(argv)), &argv[0], &options, c) },
		func(c *C.rcl_context_t) C.rcl_ret_t {
			if code := C.rcl_shutdown(c); code != C.RCL_RET_OK {
				return code
			}
			return C.rcl_context_fini(c)
		})
	if err != nil {
		return nil, err
	}
	name, namespace, nodeOptions := C.CString(id.Name), C.CString(id.Namespace), C.rcl_node_get_default_options()
	defer release(name)
	defer release(namespace)
	b.node, err = own(b, "node", C.rcl_get_zero_initialized_node(),
		func(n *C.rcl_node_t) C.rcl_ret_t { return C.rcl_node_init(n, name, namespace, b.context, &nodeOptions) },
		func(n *C.rcl_node_t) C.rcl_ret_t { return C.rcl_node_fini(n) })
	if err != nil {
		return nil, errors.Join(err, b.close())
	}
	return b, nil
}

func (b *binding) publisher(e ros.Endpoint, support *C.rosidl_message_type_support_t) (*C.rcl_publisher_t, error) {
	name, options := C.CString(e.Name), C.rcl_publisher_get_default_options()
	defer release(name)
	setQoS(&options.qos, e.QoS)
	return own(b, "publisher", C.rcl_get_zero_initialized_publisher(),
		func(p *C.rcl_publisher_t) C.rcl_ret_t {
			return C.rcl_publisher_init(p, b.node, support, name, &options)
		},
		func(p *C.rcl_publisher_t) C.rcl_ret_t { return C.rcl_publisher_fini(p, b.node) })
}

func (b *binding) subscription(e ros.Endpoint, support *C.rosidl_message_type_support_t) (*C.rcl_subscription_t, error) {
	name, options := C.CString(e.Name), C.rcl_subscription_get_default_options()
	defer release(name)
	setQoS(&options.qos, e.QoS)
	return own(b, "subscription", C.rcl_get_zero_initialized_subscription(),
		func(s *C.rcl_subscription_t) C.rcl_ret_t {
			return C.rcl_subscription_init(s, b.node, support, name, &options)
		},
		func(s *C.rcl_subscription_t) C.rcl_ret_t { return C.rcl_subscription_fini(s, b.node) })
}

func (b *binding) service(e ros.Endpoint, support *C.rosidl_service_type_support_t) (*C.rcl_service_t, error) {
	name, options := C.CString(e.Name), C.rcl_service_get_default_options()
	defer release(name)
	setQoS(&options.qos, e.QoS)
	return own(b, "service", C.rcl_get_zero_initialized_service(),
		func(s *C.rcl_service_t) C.rcl_ret_t { return C.rcl_service_init(s, b.node, support, name, &options) },
		func(s *C.rcl_service_t) C.rcl_ret_t { return C.rcl_service_fini(s, b.node) })
}

// own makes an rcl object that lives until the binding is closed.
func own[T any](b *binding, kind string, zero T, initialize, finalize func(*T) C.rcl_ret_t) (*T, error) {
	object := allocate[T]()
	*object = zero
	if err := check("making a "+kind, initialize(object)); err != nil {
		release(object)
		return nil, err
	}
	b.finishers = append(b.finishers, func() error {
		defer release(object)
		return check("closing a "+kind, finalize(object))
	})
	return object, nil
}

func (b *binding) close() (err error) {
	for _, finish := range slices.Backward(b.finishers) {
		err = errors.Join(err, finish())
	}
	return err
}

// setQoS changes rcl's default, which is reliable, volatile and keep-last.
func setQoS(profile *C.rmw_qos_profile_t, qos ros.QoS) {
	profile.depth = C.size_t(qos.Depth)
	if !qos.Reliable {
		profile.reliability = C.RMW_QOS_POLICY_RELIABILITY_BEST_EFFORT
	}
	if qos.Latched {
		profile.durability = C.RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL
	}
}
