package fleet

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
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
	// No event in T hours bounds a rate at ln(40 (1 + T/10)) / T, so the margin takes 55.7 hours.
	if got.Decision != Wait || math.Abs(got.Interval.High-math.Log(80)/10) > 1e-9 ||
		math.Abs(*got.HoursNeeded-45.7) > 1.2 {
		t.Fatalf("got %+v, in %v", got, got.Interval)
	}
	if then := twoCanaries.Judge(driven(5+*got.HoursNeeded/2, 0, 0, 0, 0)); then.Decision != Promote {
		t.Errorf("after those hours: %+v", then)
	}
}

func TestRolloutPromisesNoHoursWhereOnlyMoreCanariesWouldTell(t *testing.T) {
	for _, k := range []int{1, 8, 1000} {
		if got := twoCanaries.Judge(driven(10*float64(k), 13*k, 0, 0, k, 0)); got.Decision != Wait || got.HoursNeeded != nil {
			t.Errorf("%d times the driving: %s", k, got.sentences())
		}
	}
}

// docs/fleet.md gives this figure. Robots alarm 0.3 times an hour, and differ by 70% or not at all.
func TestRolloutAskedDailySeldomErrsOnRobotsThatDiffer(t *testing.T) {
	const trials, usual, shape = 400, 0.3, 2
	for _, canaries := range []int{1, 4} {
		plan := Plan{Canaries: []string{"a", "b", "c", "d"}[:canaries], Margin: 0.1}
		for extra, wrong := range map[float64]Decision{0: RollBack, plan.Margin: Promote, 2: Wait} {
			for _, differ := range []bool{false, true} {
				source := rand.NewPCG(1, 2)
				var mistakes int
				for range trials {
					rates := slices.Repeat([]float64{usual}, 20)
					for i := range rates {
						if differ {
							rates[i] = distuv.Gamma{Alpha: shape, Beta: shape / usual, Src: source}.Rand()
						}
						if i < canaries {
							rates[i] += extra
						}
					}
					if askDaily(plan, rates, source) == wrong {
						mistakes++
					}
				}
				t.Logf("%d canaries, %g extra, differing %t: %s in %d", canaries, extra, differ, wrong, mistakes)
				if mistakes > trials/40 {
					t.Fail()
				}
			}
		}
	}
}

// askDaily returns the first decision in 20 days of 8 hours.
func askDaily(plan Plan, rates []float64, source rand.Source) Decision {
	alarms := make([]int, len(rates))
	for day := 1; day <= 20; day++ {
		for i, rate := range rates {
			alarms[i] += int(distuv.Poisson{Lambda: 8 * rate, Src: source}.Rand())
		}
		if decision := plan.compare(driven(8*float64(day), alarms...)).Decision; decision != Wait {
			return decision
		}
	}
	return Wait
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

func TestAnUnreadableLogHoldsUpAPromotionButNoRollBack(t *testing.T) {
	unreadable := Log{Path: "cut.mcap", err: errors.New("cut short")}
	quiet, alarming := driven(100, 0, 0, 0, 0), driven(100, 90, 90, 0, 0)
	quiet[0].Logs = append(quiet[0].Logs, unreadable)
	if got := twoCanaries.Judge(quiet); got.Decision != Wait {
		t.Errorf("with a canary's log unread: %s", got.sentences())
	}
	alarming[3].Logs = append(alarming[3].Logs, unreadable)
	if got := twoCanaries.Judge(alarming); got.Decision != RollBack {
		t.Errorf("with another robot's log unread: %s", got.sentences())
	}
}
