package conformance

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// kept is a reliable QoS whose history also covers the time in which a DDS
// publisher has matched a subscriber that has not yet matched it.
func kept(depth int) ros.QoS { return ros.QoS{Reliable: true, Latched: true, Depth: depth} }

func deliversPayloadsIntactAndInOrder(r *rig) {
	var sent, heard []string
	for i := range 500 {
		sent = append(sent, strings.Repeat("x", i%7)+strconv.Itoa(i)) // every length of padding
	}
	talker, listener := r.node("talker"), r.node("listener")
	chatter := talker.publisher("chatter", kept(len(sent)))
	listener.subscribe("chatter", kept(len(sent)), func(text string) {
		if heard = append(heard, text); text == sent[len(sent)-1] {
			r.finish()
		}
	})
	talker.once(chatter.isMatched, func() {
		for _, text := range sent {
			chatter.say(text)
		}
	})
	r.spin(talker, listener)
	if !slices.Equal(heard, sent) {
		r.Errorf("heard %d of %d messages: %q", len(heard), len(sent), heard)
	}
}

func deliversALargePayload(r *rig) {
	sent := strings.Repeat("0123456789", 15_000) // more than two UDP datagrams
	talker, listener := r.node("talker"), r.node("listener")
	talker.publisher("chatter", ros.Latched()).say(sent)
	listener.subscribe("chatter", ros.Latched(), func(text string) {
		if text != sent {
			r.Errorf("heard %d bytes that differ from the %d sent", len(text), len(sent))
		}
		r.finish()
	})
	r.spin(talker, listener)
}

func bestEffortHearsBothKindsOfPublisher(r *rig) {
	talker, listener := r.node("talker"), r.node("listener")
	reliable, hasty := talker.publisher("chatter", ros.Reliable(10)), talker.publisher("chatter", ros.BestEffort(10))
	talker.Every(pollPeriod, func() {
		reliable.say("reliable")
		hasty.say("best effort")
	})
	heard := map[string]bool{}
	listener.subscribe("chatter", ros.BestEffort(10), func(text string) {
		if heard[text] = true; heard["reliable"] && heard["best effort"] {
			r.finish()
		}
	})
	r.spin(talker, listener)
}

// firstHeard returns what a subscriber hears first from a latched publisher that
// said "older" and "old" before it joined, and keeps saying "new" if asked to.
func firstHeard(r *rig, qos ros.QoS, keepTalking bool) string {
	talker := r.node("talker")
	chatter := talker.publisher("chatter", ros.Latched())
	chatter.say("older")
	chatter.say("old")
	if keepTalking {
		talker.Every(20*pollPeriod, func() { // slowly, so that history would have time to arrive
			if chatter.isMatched() {
				chatter.say("new")
			}
		})
	}
	var heard []string
	listener := r.node("listener")
	listener.subscribe("chatter", qos, func(text string) {
		heard = append(heard, text)
		r.finish()
	})
	r.spin(talker, listener)
	return heard[0]
}

func lateJoinerGetsTheLastLatchedMessage(r *rig) {
	if got := firstHeard(r, kept(10), false); got != "old" {
		r.Errorf("first heard %q, want %q", got, "old")
	}
}

func volatileSubscriberGetsNoHistory(r *rig) {
	if got := firstHeard(r, ros.Reliable(10), true); got != "new" {
		r.Errorf("first heard %q, want %q", got, "new")
	}
}

func slowSubscriberKeepsTheNewest(r *rig) {
	const count = 50
	talker, listener := r.node("talker"), r.node("listener")
	chatter := talker.publisher("chatter", kept(count))
	var heard []string
	listener.subscribe("chatter", kept(2), func(text string) {
		if heard = append(heard, text); text == strconv.Itoa(count) {
			r.finish()
		}
	})
	talker.once(chatter.isMatched, func() {
		for i := range count {
			chatter.say(strconv.Itoa(i + 1))
		}
		r.finish()
	})
	r.spin(talker)
	r.spin(listener)
	if len(heard) == count {
		r.Errorf("a history of 2 held all %d messages", count)
	}
}

func incompatibleEndpointsNeverMatch(r *rig) {
	talker, listener := r.node("talker"), r.node("listener")
	publishers := map[string]texts{
		"reliability": talker.publisher("reliability", ros.BestEffort(1)),
		"durability":  talker.publisher("durability", ros.Reliable(1)),
		"type":        talker.publisher("type", ros.Reliable(1)),
	}
	listener.subscribe("reliability", ros.Reliable(1), func(string) {})
	listener.subscribe("durability", ros.Latched(), func(string) {})
	flags := textTopic("type", ros.Reliable(1))
	flags.Type = new(msgs.Bool).TypeName()
	r.must(listener.Subscribe(flags, func([]byte) {}))
	// Discovery keeps its order, so once this has matched, the others were seen.
	last := talker.publisher("last", ros.Reliable(1))
	listener.subscribe("last", ros.Reliable(1), func(string) {})

	talker.once(last.isMatched, r.finish)
	r.spin(talker, listener)
	for difference, p := range publishers {
		if want := r.Lenient && difference != "type"; p.isMatched() != want {
			r.Errorf("a subscriber of another %s: matched is %v", difference, !want)
		}
	}
}

func graphDescribesEveryPeer(r *rig) {
	talker, listener := r.node("talker"), r.node("listener")
	talker.publisher("chatter", ros.Latched())
	talker.publisher("aside", ros.Reliable(1))
	listener.publisher("elsewhere", ros.Reliable(1))
	flags := textTopic("chatter", ros.BestEffort(1))
	flags.Type = new(msgs.Bool).TypeName()
	r.must(listener.Subscribe(flags, func([]byte) {}))

	flags.QoS.Depth = 0
	want := []ros.Peer{
		{Endpoint: flags, Node: "/conformance/listener"},
		{Endpoint: textTopic("chatter", kept(0)), Node: "/conformance/talker", Publishes: true},
	}
	var peers []ros.Peer
	var topics []string
	defer func() { r.Logf("saw %+v among %q", peers, topics) }()
	listener.once(func() bool {
		peers, topics = listener.Peers(flags.Name), listener.Topics()
		slices.SortFunc(peers, func(a, b ros.Peer) int { return strings.Compare(a.Node, b.Node) })
		return slices.Equal(peers, want) && slices.Equal(topics, []string{"/conformance/aside", flags.Name, "/conformance/elsewhere"})
	}, r.finish)
	r.spin(listener, talker)
}

func handlerMaySubscribe(r *rig) {
	talker, listener := r.node("talker"), r.node("listener")
	talker.publisher("first", ros.Latched()).say("second")
	talker.publisher("second", ros.Latched()).say("heard")
	heard := false
	listener.subscribe("first", ros.Latched(), func(next string) {
		r.check(listener.Subscribe(textTopic(next, ros.Latched()), func([]byte) { heard = true }))
	})
	listener.once(func() bool { return heard }, r.finish)
	r.spin(listener, talker)
}

func closedSubscriberIsUnmatched(r *rig) {
	talker, listener := r.node("talker"), r.node("listener")
	chatter := talker.publisher("chatter", ros.Reliable(1))
	listener.subscribe("chatter", ros.Reliable(1), func(string) {})
	wasMatched := false
	talker.once(chatter.isMatched, func() {
		wasMatched = true
		listener.close()
	})
	talker.once(func() bool { return wasMatched && !chatter.isMatched() }, r.finish)
	r.spin(talker)
}

func lastWordsArrive(r *rig) {
	talker, listener := r.node("talker"), r.node("listener")
	chatter := talker.publisher("chatter", ros.Reliable(10))
	talker.Every(pollPeriod, func() { chatter.say("hello") })
	awaited := "hello"
	listener.subscribe("chatter", ros.Reliable(10), func(text string) {
		if text == awaited {
			r.finish()
		}
	})
	r.spin(talker, listener)
	awaited = "goodbye"
	chatter.say(awaited)
	talker.close()
	r.spin(listener)
}
