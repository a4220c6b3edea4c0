package display

import "testing"

func TestNumbersAreWrittenForPeople(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Counted(1, "run"), "1 run"},
		{Counted(1200, "run"), "1,200 runs"},
		{Percent(0), "0%"},
		{Percent(1e-6), "<0.1%"},
		{Percent(0.125), "12.5%"},
		{Percent(0.99999), ">99.9%"},
		{Percent(1), "100%"},
		{Seconds(1.25), "1.25 s"},
		{Seconds(30002), "30002.00 s (8.3 h)"},
		{Duration(30), "30.0 s"},
		{Duration(600), "10.0 min"},
		{Duration(36000), "10.0 h"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
