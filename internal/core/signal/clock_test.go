package signal

import (
	"slices"
	"testing"
	"time"
)

func TestReadingsAreSpacedByUsableStamps(t *testing.T) {
	const epoch = 1_700_000_000_000 // ms
	for name, c := range map[string]struct{ stamps, received, want []time.Duration }{
		"jitter and a burst":      {[]time.Duration{epoch, epoch + 50, epoch + 100, epoch + 150}, []time.Duration{0, 140, 140, 151}, []time.Duration{0, 50, 100, 150}},
		"fast replay":             {[]time.Duration{epoch, epoch + 50, epoch + 100}, []time.Duration{0, 1, 2}, []time.Duration{0, 50, 100}},
		"no stamps":               {[]time.Duration{0, 0, 0}, []time.Duration{epoch, epoch + 48, epoch + 101}, []time.Duration{0, 48, 101}},
		"stuck stamps":            {[]time.Duration{epoch, epoch, epoch}, []time.Duration{0, 50, 100}, []time.Duration{0, 50, 100}},
		"one stamp missing":       {[]time.Duration{epoch, 0, epoch + 100}, []time.Duration{0, 60, 120}, []time.Duration{0, 60, 100}},
		"coarse stamps":           {[]time.Duration{5000, 5000, 5100, 5100, 5200}, []time.Duration{0, 52, 103, 151, 204}, []time.Duration{0, 52, 100, 148, 200}},
		"stamps resume behind":    {[]time.Duration{5000, 5000, 5000, 5050, 5100}, []time.Duration{0, 50, 100, 150, 190}, []time.Duration{0, 50, 100, 150, 200}},
		"stamps begin late":       {[]time.Duration{0, 0, epoch, epoch + 50}, []time.Duration{0, 50, 100, 110}, []time.Duration{0, 50, 100, 150}},
		"simulator starts at 0":   {[]time.Duration{0, 250, 500}, []time.Duration{0, 1, 2}, []time.Duration{0, 250, 500}},
		"a loop shows as a jump":  {[]time.Duration{5000, 5050, 5000, 5050}, []time.Duration{0, 50, 100, 150}, []time.Duration{0, 50, 0, 50}},
		"a dropout shows as gap":  {[]time.Duration{5000, 5050, 9000}, []time.Duration{0, 1, 2}, []time.Duration{0, 50, 4000}},
		"unstamped loop is shown": {[]time.Duration{0, 0, 0}, []time.Duration{5000, 5050, 5000}, []time.Duration{0, 50, 0}},
	} {
		var k clock
		var got []time.Duration
		for i := range c.stamps {
			k.advance(c.stamps[i]*ms, c.received[i]*ms)
			got = append(got, k.now/ms)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestTimeKeepsNanoseconds(t *testing.T) {
	r := newRobot(t, commanded())
	r.read(0)
	if got := r.read(50*ms + 1).Time; got != 0.050000001 {
		t.Errorf("got %v", got)
	}
}
