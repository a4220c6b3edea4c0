package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/desk/fleet"
)

const wornRobot = "<b>worn & torn"

// inFleetFolder adds fleet/ to inScoringFolder: six robots with a log on each of
// twelve days, one of which slows by 1% a day. name names the log of a day, and
// the times count from the first day's start.
func inFleetFolder(t *testing.T, start float64, name func(day int) string) {
	t.Helper()
	inScoringFolder(t, nil)
	rng := rand.New(rand.NewPCG(1, 2))
	for i, robot := range []string{"a", "b", "c", wornRobot, "e", "f"} {
		for day := range 12 {
			speed, log := 1+0.01*float64(i), "time,vx\n"
			if robot == wornRobot {
				speed -= 0.01 * float64(day)
			}
			for k := range 40 {
				log += fmt.Sprintf("%.2f,%.4f\n", start+float64(day)*24*3600+float64(k)/4, speed+0.01*rng.NormFloat64())
			}
			writeFleetFile(t, filepath.Join(robot, name(day)), log)
		}
	}
}

func writeFleetFile(t *testing.T, path, content string) {
	t.Helper()
	path = filepath.Join("fleet", path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func byDay(day int) string { return fmt.Sprintf("day%d.csv", day) }

func TestFleetOrdersLogsByTimeElseByName(t *testing.T) {
	noon := float64(time.Date(2026, 3, 1, 12, 0, 0, 0, time.Local).Unix())
	for _, c := range []struct {
		start float64
		name  func(int) string
		since string
	}{{0, byDay, "day0.csv"}, {noon, func(day int) string { return byDay(20 - day) }, "2026-03-01"}} {
		inFleetFolder(t, c.start, c.name)
		robots := succeedJSON[fleet.Result](t, "fleet", "fleet", "--model", "model.yaml").Robots
		if got := robots[0]; got.Name != wornRobot || got.Signal != "vx" || !got.Interval.Contains(-0.11) || got.Since != c.since || robots[1].Status != fleet.Steady {
			t.Errorf("got %+v", robots[:2])
		}
	}
}

func TestFleetListsWhatItCannotReadAndRanksTheRest(t *testing.T) {
	inFleetFolder(t, 0, byDay)
	writeFleetFile(t, "a/day3.csv", "time,wz\n0,1\n")
	writeFleetFile(t, "broken/day0.mcap", "\x89MCAP0\r\n")
	writeFleetFile(t, "broken/.hidden", "")
	writeFleetFile(t, "notes.txt", "")
	got := succeedJSON[fleet.Result](t, "fleet", "fleet", "--model", "model.yaml", "--report", "page.html").Robots
	if last := got[len(got)-1]; len(got) != 7 || got[0].Name != wornRobot || last.Name != "broken" || last.Status != fleet.Unknown || len(last.Unreadable) != 1 {
		t.Errorf("got %+v", got)
	}
	page, _ := os.ReadFile("page.html")
	for _, want := range []string{"Look at &lt;b&gt;worn &amp; torn first: vx gain", "a has 1 unreadable log", "<svg"} {
		if !strings.Contains(string(page), want) || strings.Contains(string(page), wornRobot) {
			t.Errorf("the page lacks %q, or holds a name as markup", want)
		}
	}
}

func TestFleetJudgesARollout(t *testing.T) {
	inFleetFolder(t, 0, byDay)
	args := []string{"fleet", "fleet", "--model", "model.yaml", "--canary", "a,b", "--since", "day6"}
	if got := succeed(t, args...).stdout; !strings.Contains(got, "Rollout: wait") || !strings.Contains(got, "more driving") {
		t.Errorf("got\n%s", got)
	}
	for day := 6; day < 12; day++ {
		for _, robot := range []string{"a", "b"} {
			writeFleetFile(t, filepath.Join(robot, byDay(day)), "time,vx\n0,1\n0.25,2\n0.5,2\n")
		}
	}
	if got := succeedJSON[fleet.Result](t, args...).Rollout; got.Decision != fleet.RollBack || got.Canaries.Alarms != 12 || got.Interval.Low <= 0 {
		t.Errorf("got %+v", got)
	}
}

func TestFleetRefusesWhatItCannotJudge(t *testing.T) {
	inScoringFolder(t, nil)
	writeFleetFile(t, "a/log.csv", twoEpisodes)
	writeFleetFile(t, "b/log.csv", twoEpisodes)
	for cause, args := range map[string][]string{
		"holds no folder":           {"fleet/a"},
		"no such file":              {"nowhere"},
		`"c" is none of the robots`: {"fleet", "--canary", "c"},
		"every robot is a canary":   {"fleet", "--canary", "a,b"},
		"margin must be positive":   {"fleet", "--canary", "a", "--margin", "nan"},
		"needs a --canary":          {"fleet", "--since", "day1"},
		"have no dates":             {"fleet", "--canary", "a", "--since", "2026-03-10"},
		"neither a date":            {"fleet", "--canary", "a", "--since", "yesterday"},
		"overwrite the input":       {"fleet", "--report", "fleet/b/log.csv"},
		"time-out must be positive": {"fleet", "--timeout", "0"},
	} {
		if got := oodctl(append([]string{"fleet", "--model", "model.yaml"}, args...)...); got.status == 0 || !strings.Contains(got.stderr, cause) {
			t.Errorf("%q: got %+v", args, got)
		}
	}
}

func TestFleetNeitherClearsNorPromotesARobotThatItCannotSee(t *testing.T) {
	for _, firstBlind := range []int{6, 11} {
		inFleetFolder(t, 0, byDay)
		for day := firstBlind; day < 12; day++ {
			writeFleetFile(t, filepath.Join("a", byDay(day)), "time,vx\n0,nan\n0.25,nan\n0.5,nan\n")
		}
		args := []string{"fleet", "fleet", "--model", "model.yaml", "--canary", "a", "--margin", "1e6"}
		got := succeedJSON[fleet.Result](t, args...)
		if got.Robots[1].Name != "a" || got.Robots[1].Status != fleet.Blind || got.Rollout.Decision != fleet.Wait {
			t.Errorf("blind from day %d: %+v, and %+v", firstBlind, got.Robots[1], got.Rollout)
		}
		args[5] = "b"
		if got := succeedJSON[fleet.Result](t, args...).Rollout; got.Decision != fleet.Promote {
			t.Errorf("with a canary that it can see: %+v", got)
		}
	}
}
