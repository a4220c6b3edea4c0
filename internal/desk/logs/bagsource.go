package logs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/mcap"
	"github.com/ood-monitor/ood_monitor/internal/core/msgdef"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs/bag"
)

// bagSource decodes the messages of a bag.
type bagSource struct {
	path     string
	bag      *bag.Bag
	library  msgdef.Library
	types    []*msgdef.Type // of the topics that have been asked about
	problems []error
}

func openBag(path string, o *Options) (logFile, error) {
	b, err := bag.Open(path, func(done float64) { o.progress(path, done) })
	o.progress(path, 1)
	if err != nil {
		return nil, err
	}
	s := &bagSource{
		path: path, bag: b, library: msgdef.Library{Folders: o.MsgPath, Known: o.model.Definitions},
		types: make([]*msgdef.Type, len(b.Topics)), problems: make([]error, len(b.Topics)),
	}
	r := &recording{source: s, path: path, options: o, facts: b.Metadata[mcap.BlackBox]}
	for i, recorded := range b.Topics {
		t := topic{Input: signal.Input{Topic: recorded.Name}, index: i, recorded: recorded.Type, count: recorded.Count}
		if r.facts != nil {
			t.Topic = strings.TrimPrefix(t.Topic, mcap.Muffled)
		}
		if slices.Contains([]string{"cdr", "ros1", ""}, recorded.Encoding) {
			t.Type = msgdef.FullName(recorded.Type)
		} else {
			t.recorded += " in " + recorded.Encoding
		}
		t.parts = signal.Expand(t.Input)
		r.topics = append(r.topics, t)
	}
	return r, nil
}

// typeOf takes a topic's definition from the bag. If that has none that can be
// read, the library stands in.
func (s *bagSource) typeOf(topic int) (_ *msgdef.Type, err error) {
	if s.types[topic] != nil {
		return s.types[topic], nil
	}
	t := s.bag.Topics[topic]
	if !slices.Contains([]string{"cdr", "ros1", ""}, t.Encoding) {
		return nil, fmt.Errorf("its messages are in %.40s, and only those of ROS can be read", t.Encoding)
	}
	var own error
	if slices.Contains([]string{"ros2msg", "ros1msg"}, t.Definition.Encoding) && t.Definition.Text != "" {
		s.types[topic], own = s.library.Parse(t.Type, t.Definition.Text, t.Encoding == "ros1")
	}
	if s.types[topic] == nil {
		if s.types[topic], err = s.library.Parse(t.Type, "", t.Encoding == "ros1"); err != nil && own != nil {
			err = own
		}
	}
	return s.types[topic], err
}

func (s *bagSource) field(topic int, path string) (unit, definition string, err error) {
	t, err := s.typeOf(topic)
	if err != nil {
		return "", "", err
	}
	if unit, err = t.Unit(path); err != nil {
		return "", "", err
	}
	// The node meets the type as ROS 2 has it, which may differ from ROS 1's.
	if s.bag.Topics[topic].Encoding == "ros1" {
		if twin, err := s.library.Parse(t.Name, "", false); err == nil {
			t = twin
		}
	}
	return unit, t.Text(), nil
}

// The messages of a topic in which its fields are looked for: the first, and then one in so many.
const (
	firstSampled = 200
	sampleEvery  = 47 // a prime, so that no publisher's turn is always missed
)

func (s *bagSource) fields(topics topicList, whole bool) ([][]string, error) {
	paths, seen, want := make([][]string, len(s.types)), make([]int64, len(s.types)), make([]bag.Want, len(s.types))
	for _, t := range topics {
		if _, s.problems[t.index] = s.typeOf(t.index); s.problems[t.index] == nil {
			want[t.index] = bag.WantPayload
		}
	}
	listed := map[[2]string]bool{}
	sample := func(m bag.Message) {
		if m.Topic >= len(want) || want[m.Topic] != bag.WantPayload {
			return
		}
		if seen[m.Topic]++; seen[m.Topic] > firstSampled && seen[m.Topic]%sampleEvery != 0 {
			return
		}
		found, err := s.types[m.Topic].Paths(m.Payload)
		s.note(m.Topic, err)
		for _, path := range found {
			if key := [2]string{fmt.Sprint(m.Topic), path}; !listed[key] && len(paths[m.Topic]) < msgdef.MaxFields {
				listed[key], paths[m.Topic] = true, append(paths[m.Topic], path)
			}
		}
	}
	unseen := func(t topic) bool {
		return want[t.index] == bag.WantPayload && seen[t.index] < min(t.count, firstSampled)
	}
	for _, b := range s.bag.Blocks {
		if !whole && !slices.ContainsFunc(topics, unseen) {
			break
		}
		if err := b.Read(want, sample); err != nil && !errors.Is(err, bag.ErrDamaged) {
			return nil, fmt.Errorf("%s: %w", s.path, err)
		}
	}
	return paths, nil
}

func (s *bagSource) blocks(wanted selection) ([]block, error) {
	want, decoders := make([]bag.Want, len(s.types)), make([]*signal.Decoder, len(s.types))
	for i, paths := range wanted {
		if want[i] = bag.WantTime; paths == nil {
			continue
		}
		t, err := s.typeOf(i)
		if err == nil {
			decoders[i], err = signal.NewDecoder(t, paths)
		}
		if want[i] = bag.WantPayload; err != nil {
			return nil, fmt.Errorf("%s: %s: %w", s.path, s.bag.Topics[i].Name, err)
		}
	}
	blocks := make([]block, len(s.bag.Blocks))
	for i, b := range s.bag.Blocks {
		blocks[i] = block{start: b.Start, read: func(into *batch) error {
			err := b.Read(want, func(m bag.Message) {
				if m.Topic >= len(want) { // a bag's summary may leave a topic out
					return
				}
				e := into.add(m.Time, m.Topic)
				if decoder := decoders[m.Topic]; decoder != nil {
					e.malformed = s.note(m.Topic, decoder.Decode(m.Payload, &e.message))
					into.keep(&e.message)
				}
			})
			if err != nil && !errors.Is(err, bag.ErrDamaged) {
				err = fmt.Errorf("%s: %w", s.path, err)
			}
			return err
		}}
	}
	return blocks, nil
}

// note keeps a topic's first problem, and reports whether this is one.
func (s *bagSource) note(topic int, err error) bool {
	if err != nil && s.problems[topic] == nil {
		s.problems[topic] = err
	}
	return err != nil
}

func (s *bagSource) problem(topic int) error { return s.problems[topic] }
func (s *bagSource) damage() []string        { return s.bag.Warnings }
func (s *bagSource) close() error            { return s.bag.Close() }
