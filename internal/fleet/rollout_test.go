package fleet

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"
)

// driven returns robots named from a, each with one log of some hours and alarms.
func driven(hours float64, alarms ...int) []Robot {
	var robots []Robot
	for i, count := range alarms {
		robots = append(robots, Robot{Name: string(rune('a' + i)), Logs: []Log{{totals: totals{alarms: count, watched: 3600 * hours}}}})
	}
	return robots
}

var twoCanaries = Plan{Canaries: []string{"a", "b"}, Margin: 0.1}

func TestRolloutWaitsForAsManyHoursAsItSays(t *testing.T) {
	got := twoCanaries.Judge(driven(5, 0, 0, 0, 0))
	// No event in T hours bounds a rate at 3.689/T, so the margin takes 36.9 hours.
	if got.Decision != Wait || math.Abs(got.Interval.High-0.3689) > 1e-4 || math.Abs(*got.HoursNeeded-26.9) > 0.8 {
		t.Fatalf("got %+v, in %v", got, got.Interval)
	}
	if then := twoCanaries.Judge(driven(5+*got.HoursNeeded/2, 0, 0, 0, 0)); then.Decision != Promote {
		t.Errorf("after those hours: %+v", then)
	}
}

func TestRolloutDecisions(t *testing.T) {
	unreadable := driven(100, 0, 0, 0, 0)
	unreadable[1].Logs = append(unreadable[1].Logs, Log{Path: "cut.mcap", err: errors.New("cut")})
	for name, c := range map[string]struct {
		robots []Robot
		want   Decision
	}{
		"every canary alarms":             {driven(10, 6, 7, 0, 1, 0), RollBack},
		"one sick canary":                 {driven(10, 13, 0, 0, 1, 0), Wait},
		"one sick robot among the others": {driven(30, 5, 5, 0, 0, 0, 90), Wait},
		"as good as the old one":          {driven(200, 5, 4, 5, 6, 4), Promote},
		"a canary's log is unreadable":    {unreadable, Wait},
		"nobody has driven":               {driven(0, 0, 0, 0), Wait},
	} {
		if got := twoCanaries.Judge(c.robots); got.Decision != c.want {
			t.Errorf("%s: %s", name, got.sentences())
		}
	}
}

func TestRolloutSeldomPromotesAWorsePolicyOrRollsBackAnEqualOne(t *testing.T) {
	const trials, usual = 200, 0.05
	source := rand.NewPCG(1, 2)
	for _, hours := range []float64{20, 300} {
		for extra, wrong := range map[float64]Decision{0: RollBack, twoCanaries.Margin: Promote} {
			source.Seed(1, 2)
			var mistakes int
			for range trials {
				var alarms []int
				for _, rate := range []float64{usual + extra, usual + extra, usual, usual, usual, usual} {
					alarms = append(alarms, int(distuv.Poisson{Lambda: rate * hours, Src: source}.Rand()))
				}
				if twoCanaries.Judge(driven(hours, alarms...)).Decision == wrong {
					mistakes++
				}
			}
			if mistakes > trials/40 {
				t.Errorf("%g hours: %s in %d of %d", hours, wrong, mistakes, trials)
			}
		}
	}
}

func TestRolloutCountsOnlyLogsSinceItBegan(t *testing.T) {
	var dated, named Robot
	for day := 8; day <= 11; day++ {
		log := Log{Path: fmt.Sprintf("r/day%d.csv", day)}
		named.Logs = append(named.Logs, log)
		log.start = time.Date(2026, 3, day, 6, 0, 0, 0, time.Local)
		dated.Logs = append(dated.Logs, log)
	}
	for _, c := range []struct {
		robot Robot
		since string
		want  int
	}{{named, "", 4}, {named, "day9", 3}, {dated, "day10.csv", 2}, {dated, "2026-03-10", 2}, {dated, "2026-03-10 07:00:00", 1}} {
		if got := (Plan{Since: c.since}).since(c.robot); len(got) != c.want {
			t.Errorf("since %q: %d logs, want %d", c.since, len(got), c.want)
		}
	}
}
