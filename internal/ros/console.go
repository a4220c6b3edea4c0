package ros

import (
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
)

const (
	// consoleDepth is how many lines may wait for a reader that has stalled.
	consoleDepth = 1000
	// consolePatience is how long an ending process waits for that reader.
	consolePatience = time.Second
)

// console stands between the log and standard error, so that a full pipe or a
// paused terminal never holds up a node. It drops what does not fit, and says so
// later. zerolog's diode would report that to standard error, from the caller.
type console struct {
	lines   chan []byte // nil asks for a word on flushed
	flushed chan struct{}
	dropped atomic.Int64
}

func newConsole(out io.Writer) *console {
	c := &console{lines: make(chan []byte, consoleDepth), flushed: make(chan struct{})}
	go func() {
		for line := range c.lines {
			_, _ = out.Write(line) // there is nowhere else to complain
			if dropped := c.dropped.Swap(0); dropped > 0 {
				fmt.Fprintf(out, "%d log lines were dropped while nothing read them\n", dropped)
			}
			if line == nil {
				close(c.flushed)
				return
			}
		}
	}()
	return c
}

func (c *console) Write(line []byte) (int, error) {
	select {
	case c.lines <- slices.Clone(line):
	default:
		c.dropped.Add(1)
	}
	return len(line), nil
}

// close waits until the lines so far are written, or until patience runs out.
func (c *console) close(patience time.Duration) {
	go func() { c.lines <- nil }()
	select {
	case <-c.flushed:
	case <-time.After(patience):
	}
}

// printable keeps the names in a log's message, which others chose, from steering a
// terminal. zerolog quotes the other fields itself.
func printable(event map[string]any) error {
	if message, ok := event[zerolog.MessageFieldName].(string); ok {
		event[zerolog.MessageFieldName] = display.Printable(message)
	}
	return nil
}
