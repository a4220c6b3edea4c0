package msgs

import (
	"testing"
	"time"
)

func TestStampsKeepNanosecondsPositive(t *testing.T) {
	for d, want := range map[time.Duration]Time{
		1500 * time.Millisecond: {1, 500_000_000},
		-time.Nanosecond:        {-1, 999_999_999},
	} {
		if got := TimeAt(d); got != want || got.Duration() != d {
			t.Errorf("TimeAt(%v) = %v, which is %v", d, got, got.Duration())
		}
	}
}
