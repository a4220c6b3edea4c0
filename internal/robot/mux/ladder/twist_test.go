package ladder

import (
	"math"
	"testing"
)

func TestLimitsScaleTheWholeTwist(t *testing.T) {
	limits := Limits{LinearSpeed: 0.5, AngularSpeed: 1, LinearAcceleration: 1, AngularAcceleration: 2}
	for name, test := range map[string]struct {
		command, last Twist
		want          float64
	}{
		"at rest":          {Twist{}, Twist{}, 1},
		"within limits":    {Twist{0.4, 0, 0, 0, 0, -0.9}, Twist{0.4, 0, 0, 0, 0, -0.9}, 1},
		"diagonal speed":   {Twist{0.6, -0.8}, Twist{0.6, -0.8}, 0.5},
		"turn rate":        {Twist{0.1, 0, 0, 0, 0, -4}, Twist{0.1, 0, 0, 0, 0, -4}, 0.25},
		"speeding up":      {Twist{0.4}, Twist{0.2}, 0.75},
		"backing up":       {Twist{-0.4}, Twist{-0.2}, 0.75},
		"reversing":        {Twist{-0.4}, Twist{0.4}, 0.25},
		"starting to turn": {Twist{0.4, 0, 0, 0, 0, 0.5}, Twist{0.4}, 0.4},
		"braking":          {Twist{0.1}, Twist{5}, 1},
	} {
		if got := limits.scale(test.command, test.last, 100*ms); !(math.Abs(got-test.want) < 1e-12) {
			t.Errorf("%s: scale is %v, want %v", name, got, test.want)
		}
	}
}

func TestScaleNearestStaysBetweenZeroAndOne(t *testing.T) {
	for _, test := range []struct {
		command, target Twist
		want            float64
	}{
		{Twist{2}, Twist{0.5, 7}, 0.25},
		{Twist{2}, Twist{3}, 1},
		{Twist{2}, Twist{-1}, 0},
		{Twist{}, Twist{1}, 1},
	} {
		if got := test.command.scaleNearest(test.target); got != test.want {
			t.Errorf("%v towards %v: %v, want %v", test.command, test.target, got, test.want)
		}
	}
}
