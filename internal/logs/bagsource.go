package logs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/logs/bag"
	"github.com/ood-monitor/ood_monitor/internal/signal"
)

// bagSource decodes the messages of a bag.
type bagSource struct {
	path    string
	bag     *bag.Bag
	options *Options
	// decode has an entry for each topic, which is nil for an unknown type.
	decode   []func([]byte) (signal.Message, error)
	problems []error
}

func openBag(path string, o *Options) (logFile, error) {
	b, err := bag.Open(path, func(done float64) { o.progress(path, done) })
	o.progress(path, 1)
	if err != nil {
		return nil, err
	}
	s := &bagSource{path: path, bag: b, options: o, problems: make([]error, len(b.Topics))}
	r := &recording{source: s, path: path, options: o}
	for _, recorded := range b.Topics {
		t, decode := describeTopic(recorded)
		r.topics, s.decode = append(r.topics, t), append(s.decode, decode)
	}
	return r, nil
}

func describeTopic(recorded bag.Topic) (topic, func([]byte) (signal.Message, error)) {
	t := topic{Input: signal.Input{Topic: recorded.Name}, recorded: recorded.Type, count: recorded.Count}
	name := recorded.Type
	if strings.Count(name, "/") == 1 { // ROS 1, and the first releases of ROS 2
		name = strings.Replace(name, "/", "/msg/", 1)
	}
	decoder, err := signal.NewDecoder(name)
	if err != nil {
		return t, nil
	}
	decode := decoder.Decode
	switch recorded.Encoding {
	case "cdr", "":
	case "ros1":
		decode = decoder.DecodeROS1
	default:
		t.recorded += " in " + recorded.Encoding
		return t, nil
	}
	t.Type, t.axes = name, signal.AxesOf(name)
	return t, decode
}

func (s *bagSource) blocks(wanted []bool) []block {
	want := make([]bag.Want, len(wanted))
	for i := range want {
		switch {
		case wanted[i] && s.decode[i] != nil:
			want[i] = bag.WantPayload
		case wanted[i]:
			want[i] = bag.WantTime
		}
	}
	blocks := make([]block, len(s.bag.Blocks))
	for i, b := range s.bag.Blocks {
		blocks[i] = block{start: b.Start, read: func(events []event) ([]event, error) {
			err := b.Read(want, func(m bag.Message) {
				if m.Topic < len(want) { // a bag's summary may leave a topic out
					events = append(events, event{time: m.Time, topic: int32(m.Topic)})
					s.fill(&events[len(events)-1], m.Payload)
				}
			})
			if err != nil && !errors.Is(err, bag.ErrDamaged) {
				err = fmt.Errorf("%s: %w", s.path, err)
			}
			return events, err
		}}
	}
	return blocks
}

// fill decodes a payload into its event, if the topic's type is known.
func (s *bagSource) fill(e *event, payload []byte) {
	decode := s.decode[e.topic]
	if decode == nil {
		return
	}
	var err error
	if e.message, err = decode(payload); err != nil && s.problems[e.topic] == nil {
		s.problems[e.topic] = err
	}
	e.malformed = err != nil
}

func (s *bagSource) problem(topic int) error { return s.problems[topic] }

// close reports the bag's damage, some of which shows only in reading it.
func (s *bagSource) close() error {
	for _, warning := range s.bag.Warnings {
		s.options.Log.Warn().Msg(warning)
	}
	return s.bag.Close()
}
