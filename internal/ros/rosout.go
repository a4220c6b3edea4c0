package ros

import (
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

const (
	// rosoutDepth is how many entries wait to be sent, and are kept for late joiners.
	rosoutDepth = 100
	// rosoutPeriod is the longest that an entry waits.
	rosoutPeriod = 250 * time.Millisecond
)

// rosout is the log's way to /rosout. Any goroutine may log, but only the node's
// may publish, so entries queue up. What does not fit is dropped.
type rosout chan logEntry

type logEntry struct {
	level zerolog.Level
	json  []byte
}

func (r rosout) Write(json []byte) (int, error) { return r.WriteLevel(zerolog.InfoLevel, json) }

// WriteLevel implements zerolog.LevelWriter.
func (r rosout) WriteLevel(level zerolog.Level, json []byte) (int, error) {
	select {
	case r <- logEntry{level, slices.Clone(json)}:
	default:
	}
	return len(json), nil
}

func (n *Node) publishLog() {
	if n.args.noRosout {
		return
	}
	topic := Advertise[msgs.Log](n, "/rosout", QoS{Reliable: true, Latched: true, Depth: rosoutDepth})
	var text strings.Builder
	plain := zerolog.ConsoleWriter{Out: &text, NoColor: true, PartsOrder: []string{zerolog.MessageFieldName}, FieldsExclude: []string{nodeField}}
	flush := func() {
		for range len(n.rosout) {
			entry := <-n.rosout
			text.Reset()
			_, _ = plain.Write(entry.json) // zerolog reads its own JSON
			topic.Publish(&msgs.Log{
				Stamp: msgs.TimeAt(time.Duration(n.Wall().UnixNano())), // as in rcl, never simulated
				Level: 10 * uint8(entry.level-zerolog.DebugLevel+1),
				Name:  n.loggerName(), Msg: strings.TrimSpace(text.String()),
			})
		}
	}
	n.Every(rosoutPeriod, flush)
	n.OnClose(flush)
}

// loggerName is the node's name in ROS 2's logging, as in "robot1.ood_mux".
func (id Identity) loggerName() string { return strings.ReplaceAll(id.FullName()[1:], "/", ".") }
