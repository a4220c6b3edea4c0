package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
)

func (c *console) onTerminal() bool {
	file, ok := c.err.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// job is a spinner for work that reads its logs several times, and computes in between.
type job struct {
	verb    string
	spinner *progressbar.ProgressBar
}

// working shows a job on a terminal until stop is called, which may be more than once.
func (c *console) working(verb string) (stop func()) {
	if !c.onTerminal() {
		return func() {}
	}
	spinner := progressbar.NewOptions(-1, progressbar.OptionSetWriter(c.err), progressbar.OptionSetDescription(verb),
		progressbar.OptionSetElapsedTime(true), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	c.job.Store(&job{verb, spinner})
	return sync.OnceFunc(func() {
		c.job.Store(nil)
		_ = spinner.Finish() // a spinner that cannot be drawn is no reason to stop
	})
}

// reportReading puts a log's progress on the line of the job, and says whether there is one.
func (c *console) reportReading(name string, done float64) bool {
	j := c.job.Load()
	if j != nil && done < 1 {
		j.spinner.Describe(fmt.Sprintf("%s: %s, %.0f%%", j.verb, display.Printable(filepath.Base(name)), 100*done))
	} else if j != nil {
		j.spinner.Describe(j.verb)
	}
	return j != nil
}

// progressDelay keeps a bar from flashing up for a log that is read at once.
const progressDelay = 300 * time.Millisecond

// readingProgress draws a bar for each log that takes longer than delay.
func readingProgress(terminal io.Writer, delay time.Duration) func(name string, done float64) {
	const steps = 1000
	var bar *progressbar.ProgressBar
	var turn sync.Mutex
	var shown string
	began := time.Now()
	return func(name string, done float64) {
		turn.Lock()
		defer turn.Unlock()
		if bar != nil && name != shown { // logs are being read side by side
			return
		}
		shown = name
		if bar == nil && done < 1 && time.Since(began) >= delay {
			bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(terminal),
				progressbar.OptionSetDescription(display.Printable(filepath.Base(name))),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		if bar != nil {
			_ = bar.Set(int(done * steps)) // a bar that cannot be drawn is no reason to stop
		}
		if done >= 1 {
			bar, began = nil, time.Now()
		}
	}
}
