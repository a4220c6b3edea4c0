package blackbox

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/mcap"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs/bag"
	"github.com/ood-monitor/ood_monitor/ood"
)

func testTopic(r *Recorder, name string, budget int) *Topic {
	define := func() string { return "string data" }
	return r.Topic(Topic{Name: name, Type: "sensor_msgs/msg/Text", Budget: budget, Definition: define})
}

// replay returns the saved messages as "topic, time and first bytes", and the facts.
func replay(t *testing.T, r *Recorder) ([]string, map[string]string) {
	t.Helper()
	b, err := bag.Open(saved(t, r, ".mcap"), func(float64) {})
	must(t, err)
	defer b.Close()
	var got []string
	for _, block := range b.Blocks {
		must(t, block.Read(slices.Repeat([]bag.Want{bag.WantPayload}, len(b.Topics)), func(m bag.Message) {
			got = append(got, fmt.Sprintf("%s %v %.4s", b.Topics[m.Topic].Name, m.Time, m.Payload))
		}))
	}
	if d := b.Topics[0].Definition; len(b.Warnings) > 0 || d != (bag.Definition{Encoding: "ros2msg", Text: "string data"}) {
		t.Errorf("the warnings are %q, and the definition %v", b.Warnings, d)
	}
	return got, b.Metadata[mcap.BlackBox]
}

// drive receives a reading each second, as a message of so many bytes.
func drive(r *Recorder, odom *Topic, from, to, size int) {
	for at := from; at <= to; at++ {
		odom.Add(fmt.Appendf(nil, "%-*d", size, at), time.Duration(at)*time.Second)
		add(r, float64(at), float64(at))
	}
}

func TestTheMCAPFileHoldsTheMessagesInOrderAndWhatWasInForce(t *testing.T) {
	r := testRecorder(t)
	command, odom := testTopic(r, "/cmd", 1<<20), testTopic(r, "/odom", 1<<20)
	alarms := testTopic(r, "/alarm", 1<<20)
	alarms.Momentary = true
	alarms.Add([]byte("past"), 0)
	command.Add([]byte("old"), time.Second)
	command.Add([]byte("held"), 2*time.Second)
	drive(r, odom, 3, 100, 5000)
	r.Trigger(100*time.Second, time.Unix(3700, 0), "vx is weaker")
	command.Add([]byte("stop"), 100*time.Second)
	drive(r, odom, 101, 200, 5000) // which would reuse the memory, were it not lent
	r.Close()

	got, facts := replay(t, r)
	want := []string{
		"/cmd 1h1m28s held", "/odom 1h1m38s 98  ", "/odom 1h1m39s 99  ", "/odom 1h1m40s 100 ",
		"/cmd 1h1m40.000000001s stop", "/odom 1h1m41s 101 ", "/odom 1h1m42s 102 ",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if kept := mcap.ParseTimeline(facts[mcap.Checkpoints]); len(kept) != 1 || kept[0].Time > 3700*time.Second {
		t.Errorf("the checkpoints are %v", kept)
	}
	delete(facts, mcap.Checkpoints)
	if diff := cmp.Diff(map[string]string{"cause": "vx is weaker", "model": "0123abcd", "time": "1970-01-01T01:01:40Z"}, facts); diff != "" {
		t.Error(diff)
	}
}

func TestAFloodCostsOnlyItsOwnOldestMessagesAndIsReported(t *testing.T) {
	const budget = 100_000
	r := testRecorder(t)
	odom, flood, huge := testTopic(r, "/odom", 1<<20), testTopic(r, "/flood", budget), testTopic(r, "/huge", 1<<30)
	drive(r, odom, 1, 3, 4)
	huge.Add(make([]byte, maxMessage+1), 3*time.Second)
	for k := range 1000 {
		if flood.Add(fmt.Appendf(nil, "%-*d", 10+37*k, k), 3*time.Second); flood.tape.size > budget {
			t.Fatalf("it holds %d bytes", flood.tape.size)
		}
	}
	r.Trigger(3*time.Second, time.Unix(3, 0), "")
	r.Close()
	got, facts := replay(t, r)
	if len(got) != 3+2 || got[0] != "/odom 1s 1   " || !strings.HasSuffix(got[4], "999 ") || facts["incomplete"] != "/flood /huge" {
		t.Errorf("saved %q with %v", got, facts)
	}
}

func TestSimulatedTimeIsKeptAndNeverRunsBack(t *testing.T) {
	r := testRecorder(t)
	r.options.SimTime = true
	odom := testTopic(r, "/odom", 1<<20)
	drive(r, odom, 7, 8, 4)
	drive(r, odom, 1, 2, 4)
	r.Trigger(time.Hour, time.Unix(1800000000, 0), "")
	r.Close()
	if got, _ := replay(t, r); !slices.Equal(got, []string{"/odom 7s 7   ", "/odom 8s 8   ", "/odom 8.000000001s 1   ", "/odom 9s 2   "}) {
		t.Errorf("saved %q", got)
	}
}

func TestRecordingAllocatesNothingOnceTheTapeIsFull(t *testing.T) {
	r := testRecorder(t)
	defer r.Close()
	odom, payload := testTopic(r, "/odom", 1<<30), make([]byte, 724)
	_, sample := r.ring.at(0)
	run := func() {
		for range 1000 {
			sample.Time += 0.1
			odom.Add(payload, time.Duration(sample.Time*1e9))
			r.Add(&sample, time.Time{}, monitor)
		}
	}
	if n := testing.AllocsPerRun(3, run); n > 0 || odom.tape.size > 3*segmentSize {
		t.Errorf("%g allocations, and %d bytes held for two seconds", n, odom.tape.size)
	}
}

func TestShortOfMemoryItKeepsTheAlarmAndMostOfTheRestBeforeIt(t *testing.T) {
	for name, limit := range map[string]func(*Recorder){
		"samples":  func(r *Recorder) { r.ring = newRing(8, 1, 0) },
		"messages": func(r *Recorder) { r.memory = 8 * (entryHead + 20_000) },
	} {
		r := New(Options{Directory: t.TempDir(), Before: time.Minute, After: time.Minute, Quota: 1e6}, testModel("vx"),
			zerolog.Nop())
		limit(r)
		odom := testTopic(r, "/odom", 0)
		drive(r, odom, 1, 100, 20_000)
		r.Trigger(100*time.Second, time.Unix(100, 0), "")
		drive(r, odom, 101, 200, 20_000)
		r.Close()
		got, facts := replay(t, r)
		if len(got) != 8 || !strings.HasSuffix(got[5], " 100 ") || facts["incomplete"] != "" ||
			facts[mcap.Checkpoints] == "" {
			t.Errorf("short of room for %s, it saved %q with %v", name, got, facts)
		}
	}
}

// docs/logs.md gives this figure. A JointState of 100 joints has about 3.6 kB.
func TestItHoldsFortySecondsOfAHundredSignalsAtOneKilohertz(t *testing.T) {
	const rate, before, after = 1000, 30, 10
	model := testModel(make([]string, 100)...)
	fitted.Open(model.Model).Rate = rate
	options := Options{Directory: t.TempDir(), Before: before * time.Second, After: after * time.Second}
	r := New(options, model, zerolog.Nop())
	defer r.Close()
	joints, message := testTopic(r, "/joint_states", 0), make([]byte, 3600)
	sample := ood.Sample{Values: make([]float64, 100)}
	for k := range (before + 5 + after) * rate {
		now := time.Duration(k) * time.Second / rate
		sample.Time = now.Seconds()
		joints.Add(message, now)
		r.Add(&sample, time.Time{}, monitor)
		if k == (before+5)*rate {
			r.Trigger(now, time.Time{}, "")
		}
		r.Tick(now)
	}
	var messages int
	for range joints.tape.all() {
		messages++
	}
	if want := (before + after) * rate; r.alarm == nil || r.ring.held() < want-1 || messages < want-1 {
		t.Errorf("it holds %d readings and %d messages, and waits for more: %t", r.ring.held(), messages, r.alarm != nil)
	}
	r.alarm = nil // there is no need to write 150 MB
}
