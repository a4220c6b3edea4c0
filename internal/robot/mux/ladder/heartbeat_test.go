package ladder

import (
	"testing"
	"time"
)

func TestTrustNeedsTwoSpacedFreshHeartbeats(t *testing.T) {
	type flag struct {
		at     time.Duration
		raised bool
	}
	for name, test := range map[string]struct {
		flags []flag
		now   time.Duration
		want  bool
	}{
		"none":                      {nil, 0, false},
		"one":                       {[]flag{{100 * ms, false}}, 200 * ms, false},
		"a burst":                   {[]flag{{0, false}, {1, false}, {50*ms - 1, false}}, 100 * ms, false},
		"two, spaced":               {[]flag{{0, false}, {50 * ms, false}}, 50 * ms, true},
		"a fast stream":             {[]flag{{0, false}, {30 * ms, false}, {60 * ms, false}}, 60 * ms, true},
		"about to lapse":            {[]flag{{0, false}, {100 * ms, false}}, 600*ms - 1, true},
		"lapsed":                    {[]flag{{0, false}, {100 * ms, false}}, 600 * ms, false},
		"one after a lapse":         {[]flag{{0, false}, {100 * ms, false}, {600 * ms, false}}, 600 * ms, false},
		"within the hold of a true": {[]flag{{0, true}, {100 * ms, false}, {200 * ms, false}}, 500*ms - 1, false},
		"after the hold of a true":  {[]flag{{0, true}, {100 * ms, false}, {200 * ms, false}}, 500 * ms, true},
		"one either side of a true": {[]flag{{0, false}, {100 * ms, true}, {400 * ms, false}}, 600 * ms, false},
	} {
		var h heartbeat
		for _, f := range test.flags {
			h.hear(f.at, f.raised, 500*ms)
		}
		if got := h.trusted(test.now); got != test.want {
			t.Errorf("%s: trusted is %v", name, got)
		}
	}
}
