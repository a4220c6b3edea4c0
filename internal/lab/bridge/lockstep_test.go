package bridge

import (
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
)

func TestOnlyTwoEchoesOfOneSourceAllowAStep(t *testing.T) {
	policy, cautious, old := r2.Vec{X: 0.6, Y: 0.8}, r2.Vec{X: 1, Y: -0.3}, r2.Vec{X: 0.6, Y: 0.8000001}
	for name, c := range map[string]struct {
		heard []r2.Vec
		ready bool
	}{
		"one":                {[]r2.Vec{policy}, false},
		"two":                {[]r2.Vec{cautious, cautious}, true},
		"two on a ramp":      {[]r2.Vec{r2.Scale(0.1, policy), r2.Scale(0.11, policy)}, true},
		"a swap in between":  {[]r2.Vec{policy, cautious}, false},
		"the last step's":    {[]r2.Vec{old, old, policy}, false},
		"a stop afterwards":  {[]r2.Vec{policy, policy, {}}, false},
		"the opposite way":   {[]r2.Vec{r2.Scale(-1, policy), r2.Scale(-1, policy)}, false},
		"two after a teleop": {[]r2.Vec{{X: 1}, policy, policy}, true},
	} {
		l := newLockstep(toyPeriod)
		l.begin(commands{policy, cautious})
		for _, command := range c.heard {
			l.echo(command)
		}
		if l.ready() != c.ready {
			t.Errorf("%s: ready is %v", name, !c.ready)
		}
	}
}

func TestEchoesFromBeforeTheScoreOrAStallDoNotCount(t *testing.T) {
	for name, event := range map[string]func(*lockstep){"score": func(l *lockstep) { l.score() }, "stall": (*lockstep).redo} {
		l := newLockstep(toyPeriod)
		l.begin(commands{})
		l.echo(r2.Vec{})
		l.echo(r2.Vec{})
		if event(&l); l.ready() {
			t.Errorf("ready after a %s", name)
		}
	}
}
