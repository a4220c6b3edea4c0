package nodetest

import (
	"slices"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// suspendable is a transport whose handlers can be held back.
type suspendable struct {
	ros.Transport
	suspended bool
	queues    []*queue
}

type queue struct {
	handle   func([]byte)
	payloads [][]byte
}

func (s *suspendable) Subscribe(e ros.Endpoint, handle func([]byte)) error {
	q := &queue{handle: handle}
	s.queues = append(s.queues, q)
	return s.Transport.Subscribe(e, func(payload []byte) {
		if !s.suspended {
			handle(payload)
			return
		}
		q.payloads = append(q.payloads, slices.Clone(payload))
		q.payloads = q.payloads[max(0, len(q.payloads)-e.QoS.Depth):]
	})
}

func (s *suspendable) Every(period time.Duration, tick func()) {
	s.Transport.Every(period, func() {
		if !s.suspended {
			tick()
		}
	})
}

func (s *suspendable) resume() {
	s.suspended = false
	for _, q := range s.queues {
		for _, payload := range q.payloads {
			q.handle(payload)
		}
		q.payloads = nil
	}
}
