package logs

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestOrderOnDiskDoesNotMatter(t *testing.T) {
	shuffled, byTopic := bagtest.Drive(100), bagtest.Drive(100)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	slices.SortStableFunc(byTopic, func(a, b bagtest.Message) int { return cmp.Compare(b.Topic, a.Topic) })
	for _, messages := range [][]bagtest.Message{shuffled, byTopic} {
		mcaps, databases := t.TempDir(), t.TempDir()
		for i, part := range slices.Collect(slices.Chunk(messages, 70)) {
			bagtest.SaveIn(t, mcaps, fmt.Sprintf("a_%d.mcap", i), bagtest.MCAP(t, bagtest.Layout{PerChunk: 9, NoSummary: i == 1}, part))
			bagtest.SaveIn(t, databases, fmt.Sprintf("a_%d.db3", i), bagtest.SQLite(t, part))
		}
		wantSamples(t, load(t, onlyVX, mcaps, databases).Log, driven(100), driven(100))
	}
}

func TestEqualTimesGoSignalReadingCommand(t *testing.T) {
	var messages []bagtest.Message
	for k := range 10 {
		at, v := time.Second+time.Duration(k)*250*ms, float64(k)
		messages = append(messages, bagtest.Twist("/cmd_vel", at, v+1, 0), bagtest.Odometry("/odom", at, v, -1), gyro("/imu", at, 2*v))
	}
	csv := "time,vx,wz,cmd_vx\n"
	for k := range 10 {
		csv += fmt.Sprintf("%g,%d,%d,%d\n", float64(k)/4, k, 2*k, k+1)
	}
	got := load(t, func(o *Options) { planar(o); o.Features = map[string]string{"wz": "/imu"} }, saveBag(t, messages...))
	wantSamples(t, got.Log, load(t, nil, saveText(t, csv)).runs[0])
}

func TestEqualTimesOnOneTopicKeepTheirOrder(t *testing.T) {
	var messages []bagtest.Message
	var want []ood.Sample
	for k := range 30 {
		messages, want = append(messages, bagtest.Twist("/odom", time.Second, float64(k), 0)), append(want, sample(0, float64(k), 0))
	}
	wantSamples(t, load(t, onlyVX, saveBag(t, messages...)).Log, uncommanded(want))
}

func TestDamagedChunkIsLeftOutWithAWarning(t *testing.T) {
	messages := bagtest.Drive(9)
	file := bagtest.MCAP(t, bagtest.Layout{PerChunk: 6}, messages)
	file[bytes.Index(file, messages[8].Payload)+400] ^= 1
	got := load(t, nil, bagtest.Save(t, "a.mcap", file))
	if wantText(t, got.said, "left out 1 of its 3 blocks", "checksum"); len(got.runs[0]) != 6 {
		t.Errorf("got %d samples", len(got.runs[0]))
	}
}
