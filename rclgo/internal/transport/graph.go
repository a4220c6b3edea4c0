package transport

// #include <rcl/graph.h>
import "C"

import (
	"slices"
	"unsafe"

	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// unknownNode is the rmw's name for a node that has not yet announced itself.
const unknownNode = "_NODE_NAME_UNKNOWN_"

func (t *transport) Topics() []string {
	var found C.rcl_names_and_types_t
	allocator := C.rcutils_get_default_allocator()
	if err := check("listing the topics", C.rcl_get_topic_names_and_types(t.rcl.node, &allocator, false, &found)); err != nil {
		survive(err)
		return nil
	}
	defer C.rcl_names_and_types_fini(&found)
	var topics []string
	for _, name := range unsafe.Slice(found.names.data, found.names.size) {
		topics = append(topics, C.GoString(name))
	}
	slices.Sort(topics)
	return topics
}

func (t *transport) Peers(topic string) []ros.Peer {
	name, allocator := C.CString(topic), C.rcutils_get_default_allocator()
	defer release(name)
	var publishers, subscriptions C.rcl_topic_endpoint_info_array_t
	survive(check("listing the publishers of "+topic, C.rcl_get_publishers_info_by_topic(t.rcl.node, &allocator, name, false, &publishers)))
	defer C.rmw_topic_endpoint_info_array_fini(&publishers, &allocator)
	survive(check("listing the subscriptions to "+topic, C.rcl_get_subscriptions_info_by_topic(t.rcl.node, &allocator, name, false, &subscriptions)))
	defer C.rmw_topic_endpoint_info_array_fini(&subscriptions, &allocator)

	var peers []ros.Peer
	for _, info := range slices.Concat(unsafe.Slice(publishers.info_array, publishers.size), unsafe.Slice(subscriptions.info_array, subscriptions.size)) {
		peer := ros.Peer{
			Endpoint: ros.Endpoint{Name: topic, Type: C.GoString(info.topic_type), QoS: ros.QoS{
				Reliable: info.qos_profile.reliability == C.RMW_QOS_POLICY_RELIABILITY_RELIABLE,
				Latched:  info.qos_profile.durability == C.RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL,
			}},
			Publishes: info.endpoint_type == C.RMW_ENDPOINT_PUBLISHER,
		}
		if node := C.GoString(info.node_name); node != unknownNode {
			peer.Node = ros.Identity{Name: node, Namespace: C.GoString(info.node_namespace)}.FullName()
		}
		peers = append(peers, peer)
	}
	return peers
}
