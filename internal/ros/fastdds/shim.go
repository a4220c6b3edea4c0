//go:build fastdds

package fastdds

/*
#cgo CXXFLAGS: -std=c++17 -O2 -Wno-deprecated-declarations
#cgo !fastdds3 LDFLAGS: -lfastrtps -lfastcdr
#cgo fastdds3 LDFLAGS: -lfastdds -lfastcdr
#cgo noescape dds_write
#cgo nocallback dds_write
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// guid is a DDS GUID: a prefix that names the participant, and an entity.
type guid [16]byte

const guidPrefixSize = 12

// identity names a sample.
type identity struct {
	guid     guid
	sequence int64
}

// sample is what a reader received. Its payload is valid until the next one.
type sample struct {
	reader       int
	payload      []byte
	own, related identity
}

// endpoint is a reader or a writer. Its topic has the DDS name, and its type the ROS one.
type endpoint struct {
	guid            guid
	topic, typeName string
	qos             ros.QoS
	writes          bool
}

type participant struct {
	c    *C.dds_participant
	guid guid
}

type writer struct {
	c    *C.dds_writer
	guid guid
}

func (g *guid) c() *C.dds_guid { return (*C.dds_guid)(unsafe.Pointer(g)) }

func identityFromC(id *C.dds_identity) identity {
	return identity{*(*guid)(unsafe.Pointer(&id.guid)), int64(id.sequence)}
}

func qosToC(qos ros.QoS) C.dds_qos {
	return C.dds_qos{reliable: C.bool(qos.Reliable), latched: C.bool(qos.Latched), depth: C.int32_t(qos.Depth)}
}

// withStrings lends C copies of two strings to call.
func withStrings(a, b string, call func(a, b *C.char)) {
	ca, cb := C.CString(a), C.CString(b)
	defer C.free(unsafe.Pointer(ca))
	defer C.free(unsafe.Pointer(cb))
	call(ca, cb)
}

func openParticipant(s settings, name string) (participant, error) {
	var p participant
	var id guid
	withStrings(strings.Join(s.peers, " "), name, func(peers, name *C.char) {
		p.c = C.dds_open(C.int(s.domain), C.dds_reach(s.reach), C.bool(s.builtinTransports), peers, name, id.c())
	})
	if p.guid = id; p.c == nil {
		return p, fmt.Errorf("cannot join DDS domain %d; is a network interface up?", s.domain)
	}
	return p, nil
}

func (p participant) addWriter(topic, typeName string, qos ros.QoS) (writer, error) {
	var w writer
	var id guid
	withStrings(topic, ddsType(typeName), func(topic, typeName *C.char) {
		w.c = C.dds_add_writer(p.c, topic, typeName, qosToC(qos), id.c())
	})
	if w.guid = id; w.c == nil {
		return w, endpointError(typeName)
	}
	return w, nil
}

// addReader returns the number that the reader's samples will carry.
func (p participant) addReader(topic, typeName string, qos ros.QoS) (number int, id guid, err error) {
	withStrings(topic, ddsType(typeName), func(topic, typeName *C.char) {
		number = int(C.dds_add_reader(p.c, topic, typeName, qosToC(qos), id.c()))
	})
	if number < 0 {
		err = endpointError(typeName)
	}
	return number, id, err
}

func endpointError(typeName string) error {
	return fmt.Errorf("cannot make a DDS endpoint of type %s; does this node use the same name with another type?", typeName)
}

func (p participant) next(timeout time.Duration) (sample, bool) {
	s := C.dds_next(p.c, C.int64_t(timeout))
	if s == nil {
		return sample{}, false
	}
	return sample{int(s.reader), unsafe.Slice((*byte)(s.data), s.size), identityFromC(&s.own), identityFromC(&s.related)}, true
}

// wake ends a wait in next, from any goroutine.
func (p participant) wake() { C.dds_wake(p.c) }

// remotes lists other participants' endpoints on a DDS topic, or with "" on all.
func (p participant) remotes(topic string) []endpoint {
	name := C.CString(topic)
	defer C.free(unsafe.Pointer(name))
	var count C.size_t
	list := C.dds_remotes(p.c, name, &count)
	defer C.free(unsafe.Pointer(list))
	found := make([]endpoint, count)
	for i, e := range unsafe.Slice(list, count) {
		found[i] = endpoint{
			guid: *(*guid)(unsafe.Pointer(&e.guid)), topic: C.GoString(&e.topic[0]), typeName: rosType(C.GoString(&e.type_name[0])),
			qos: ros.QoS{Reliable: bool(e.qos.reliable), Latched: bool(e.qos.latched)}, writes: bool(e.writes),
		}
	}
	// Some versions of Fast DDS also report the participant's own.
	return slices.DeleteFunc(found, func(e endpoint) bool { return bytes.HasPrefix(e.guid[:], p.guid[:guidPrefixSize]) })
}

func (p participant) close() { C.dds_close(p.c) }

// write sends a payload, which answers the related sample unless that is nil.
func (w writer) write(payload []byte, related *identity) error {
	var answers *C.dds_identity
	if related != nil {
		answers = &C.dds_identity{guid: *related.guid.c(), sequence: C.int64_t(related.sequence)}
	}
	if !C.dds_write(w.c, (*C.uint8_t)(unsafe.SliceData(payload)), C.size_t(len(payload)), answers) {
		return errors.New("DDS refused the sample")
	}
	return nil
}

// matched counts the matched readers whose GUID starts with prefix.
func (w writer) matched(prefix []byte) int {
	var id guid
	size := copy(id[:], prefix)
	return int(C.dds_matched(w.c, *id.c(), C.size_t(size)))
}

func (w writer) awaitAcknowledgements(timeout time.Duration) {
	C.dds_await_acknowledgements(w.c, C.int64_t(timeout))
}
