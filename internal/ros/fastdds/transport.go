//go:build fastdds

package fastdds

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// lastWordsWait is how long Close waits for subscribers to acknowledge a final
// message, such as a zero command: four heartbeats.
const lastWordsWait = 200 * time.Millisecond

// Dialer returns the ros.Dialer for the environment that getenv reads.
func Dialer(getenv func(string) string) ros.Dialer {
	return func(id ros.Identity) (ros.Transport, error) {
		s, err := readSettings(getenv)
		if err != nil {
			return nil, err
		}
		restore, err := SeeWholeGraph()
		defer restore()
		if err != nil {
			return nil, err
		}
		p, err := openParticipant(s, id.FullName())
		if err != nil {
			return nil, err
		}
		t := &transport{
			Timers: ros.NewTimers(), participant: p, handlers: map[int]func(sample){},
			replySlots: make(chan struct{}, maxPendingReplies), closing: make(chan struct{}),
		}
		if err := t.joinGraph(id, s.shortGIDs); err != nil {
			p.close()
			return nil, err
		}
		return t, nil
	}
}

type transport struct {
	*ros.Timers
	participant participant
	handlers    map[int]func(sample) // by reader
	writers     []writer
	graph       graph

	replies    sync.WaitGroup
	replySlots chan struct{}
	closing    chan struct{}
	closed     bool
}

type publisher struct {
	transport *transport
	writer    writer
}

func (p publisher) Publish(payload []byte) error {
	if p.transport.closed {
		return errors.New("the transport is closed")
	}
	return p.writer.write(payload, nil)
}

func (p publisher) Matched() int {
	if p.transport.closed {
		return 0
	}
	return p.writer.matched(nil)
}

func (t *transport) Publisher(e ros.Endpoint) (ros.Publisher, error) {
	w, err := t.addWriter(topicName(e.Name), e.Type, e.QoS)
	if err != nil {
		return nil, err
	}
	return publisher{t, w}, nil
}

func (t *transport) Subscribe(e ros.Endpoint, handle func([]byte)) error {
	err := t.addReader(topicName(e.Name), e.Type, e.QoS, func(s sample) { handle(s.payload) })
	if err != nil || !t.graph.appeared {
		return err
	}
	return t.announce()
}

func (t *transport) addWriter(topic, typeName string, qos ros.QoS) (writer, error) {
	w, err := t.participant.addWriter(topic, typeName, qos)
	if err == nil {
		t.writers = append(t.writers, w)
		t.graph.own = append(t.graph.own, endpoint{w.guid, topic, typeName, qos, true})
	}
	return w, err
}

func (t *transport) addReader(topic, typeName string, qos ros.QoS, handle func(sample)) error {
	number, id, err := t.participant.addReader(topic, typeName, qos)
	if err == nil {
		t.handlers[number] = handle
		t.graph.own = append(t.graph.own, endpoint{id, topic, typeName, qos, false})
	}
	return err
}

func (t *transport) Spin(ctx context.Context) error {
	if err := t.announce(); err != nil {
		return err
	}
	woken := make(chan struct{})
	context.AfterFunc(ctx, func() {
		t.participant.wake()
		close(woken)
	})
	for ctx.Err() == nil {
		if s, ok := t.participant.next(t.RunDue()); ok {
			t.handlers[s.reader](s)
		}
	}
	<-woken // or Close could free the participant under wake
	return nil
}

func (t *transport) Close() error {
	if t.closed {
		return nil
	}
	t.closed = true
	close(t.closing)
	t.replies.Wait()
	var flushed sync.WaitGroup
	for _, w := range t.writers { // all at once, so that one dead subscriber costs no other topic its wait
		flushed.Go(func() { w.awaitAcknowledgements(lastWordsWait) })
	}
	flushed.Wait()
	t.participant.close()
	return nil
}
