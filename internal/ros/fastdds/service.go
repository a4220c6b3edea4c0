//go:build fastdds

package fastdds

import (
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// The two rmws pair a reply with its request in different ways. rmw_cyclonedds
// puts a client id and a sequence number in front of the body. rmw_fastrtps uses
// DDS's related sample identity.

const (
	cycloneHeaderSize = 16

	// A request can overtake the discovery of its client's reply reader, which
	// takes up to an announcement period of 3 s.
	matchWait, matchPoll = 5 * time.Second, 2 * time.Millisecond
	// primerWait covers three heartbeats.
	primerWait = 150 * time.Millisecond
	// maxPendingReplies bounds what clients that vanish can leave waiting. Beyond
	// it, requests are dropped unexecuted.
	maxPendingReplies = 64
)

// isCyclone reads the vendor from the start of a GUID.
func (g guid) isCyclone() bool { return g[0] == 0x01 && g[1] == 0x10 }

func (t *transport) Serve(e ros.Endpoint, handle func([]byte) []byte) error {
	replies, err := t.addWriter(replyName(e.Name), e.Type+"_Response", e.QoS)
	if err != nil {
		return err
	}
	return t.addReader(requestName(e.Name), e.Type+"_Request", e.QoS, func(request sample) {
		select {
		case t.replySlots <- struct{}{}:
		default:
			return
		}
		answer := answerFastDDS
		if request.own.guid.isCyclone() {
			answer = answerCyclone
		}
		r := answer(request, handle)
		// Sending may have to wait for the client, and the node's loop must not.
		t.replies.Go(func() {
			r.send(replies, t.closing)
			<-t.replySlots
		})
	})
}

// reply is an answer on its way to a client.
type reply struct {
	payload []byte // nil for no answer
	// reader is as much of the GUID of the client's reader as is known.
	reader  []byte
	related *identity
	// primer is a copy that no client takes for its own. Cyclone skips what a
	// writer sent before the first heartbeat it hears, so that is sent first.
	primer []byte
}

func answerFastDDS(request sample, handle func([]byte) []byte) reply {
	related := request.own
	if request.related.guid != (guid{}) {
		related.guid = request.related.guid // the client's reply reader
	}
	return reply{payload: slices.Clone(handle(request.payload)), reader: related.guid[:guidPrefixSize], related: &related}
}

func answerCyclone(request sample, handle func([]byte) []byte) reply {
	const start, end = msgs.HeaderSize, msgs.HeaderSize + cycloneHeaderSize
	if len(request.payload) < end {
		return reply{}
	}
	answer := handle(slices.Concat(request.payload[:start], request.payload[end:]))
	if len(answer) < start {
		return reply{}
	}
	header := slices.Clone(request.payload[start:end])
	if answer[1] != request.payload[1] { // the byte orders differ
		slices.Reverse(header[:cycloneHeaderSize/2])
		slices.Reverse(header[cycloneHeaderSize/2:])
	}
	return reply{
		payload: slices.Concat(answer[:start], header, answer[start:]),
		primer:  slices.Concat(answer[:start], make([]byte, cycloneHeaderSize), answer[start:]),
		reader:  request.own.guid[:guidPrefixSize],
	}
}

// send gives up silently: the only one to tell is the client that it cannot reach.
func (r reply) send(w writer, closing <-chan struct{}) {
	if r.payload == nil {
		return
	}
	for deadline := time.Now().Add(matchWait); w.matched(r.reader) == 0 && time.Now().Before(deadline); {
		select {
		case <-closing:
			return
		case <-time.After(matchPoll):
		}
	}
	if r.primer != nil && w.write(r.primer, nil) == nil {
		w.awaitAcknowledgements(primerWait)
	}
	_ = w.write(r.payload, r.related)
}
