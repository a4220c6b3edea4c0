package signal

import (
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/ood"
)

func TestHeldUpCommandsAreWithheldButThoseAfterAPauseAreNot(t *testing.T) {
	for together, want := range map[int]bool{2: false, 10: true} {
		c := commandWatch{timeout: time.Second}
		for reading := range 20 {
			if reading < 10 {
				c.hear()
			}
			c.observe(&ood.Status{Threshold: 1}, float64(reading))
		}
		for range together {
			c.hear()
		}
		if c.doubted() != want {
			t.Errorf("after %d commands together, the doubt is %v", together, !want)
		}
	}
}
