package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/desk/advice"
	"github.com/ood-monitor/ood_monitor/internal/desk/identify"
	"github.com/ood-monitor/ood_monitor/internal/desk/report"
	"github.com/ood-monitor/ood_monitor/ood"
)

// sled is pushed by a motor under a speed loop. Its mass and its motor show only as a ratio, and its paint not at all.
type sled struct {
	mass, motor, delay, paint float64
	// real gives it noise, bias, steps and a filter. pull is a force that no parameter stands for.
	real bool
	pull float64
	// offset adds to the real effort, as on a sensor that was never zeroed.
	offset float64
}

func drawSled(random *rand.Rand) sled {
	return sled{mass: 10 + 10*random.Float64(), motor: 0.75 + 0.5*random.Float64(), delay: 0.08 * random.Float64(),
		paint: random.Float64()}
}

func (s sled) drive(log *strings.Builder, episode, seconds int, random *rand.Rand) {
	const rate, substeps = 25, 8
	var v, effort, want, seenV, seenEffort float64
	var sent []float64
	bias := s.offset + 0.5*random.NormFloat64()
	for step := range seconds * rate {
		if random.IntN(rate) == 0 {
			want = 2*random.Float64() - 1
		}
		if s.real {
			seenV += 0.9 * (0.002*math.Round((v+0.004*random.NormFloat64())/0.002) - seenV)
			seenEffort += 0.9 * (effort + bias + 0.5*random.NormFloat64() - seenEffort)
		} else {
			seenV, seenEffort = v, effort
		}
		fmt.Fprintf(log, "%g,%d,%.5f,%.4f,%.4f\n", float64(step)/rate, episode, seenV, seenEffort, want)
		for range substeps {
			sent = append(sent, want)
			effort = 60 * (sent[max(0, len(sent)-1-int(math.Round(s.delay*rate*substeps)))] - v)
			v += (s.motor*effort + s.pull) / s.mass / (rate * substeps)
		}
	}
}

// sledLog returns a log of some sleds, which change may alter, and the file of their parameters.
func sledLog(t *testing.T, seed uint64, episodes, seconds int, change func(*sled)) (log, parameters string) {
	t.Helper()
	var rows, truth strings.Builder
	rows.WriteString("time,episode,vx,effort,cmd_vx\n")
	truth.WriteString("episode,mass,motor,delay,paint,gravity\n")
	random := rand.New(rand.NewPCG(seed, 1))
	for episode := range episodes {
		s := drawSled(random)
		change(&s)
		s.drive(&rows, episode, seconds, random)
		fmt.Fprintf(&truth, "%d,%g,%g,%g,%g,9.81\n", episode, s.mass, s.motor, s.delay, s.paint)
	}
	return saveText(t, "sleds.csv", rows.String()), saveText(t, "parameters.csv", truth.String())
}

func saveText(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func realSleds(t *testing.T, seed uint64, episodes int, change func(*sled)) string {
	t.Helper()
	log, _ := sledLog(t, seed, episodes, 60, func(s *sled) { s.real = true; change(s) })
	return log
}

func naming(summary report.Summary, parameter string) (runs int) {
	for _, run := range summary.Runs {
		if slices.ContainsFunc(run.Events, func(e report.Event) bool {
			return strings.HasPrefix(e.Cause, parameter+" is ")
		}) {
			runs++
		}
	}
	return runs
}

func TestAFitInSimulationServesARealRobot(t *testing.T) {
	t.Parallel()
	log, truth := sledLog(t, 1, 120, 20, func(*sled) {})
	model := filepath.Join(t.TempDir(), "model.yaml")
	fit := succeedJSON[advice.Summary](t, "fit", log, "--signal", "effort", "--parameters", truth, "-o", model)
	late := realSleds(t, 3, 10, func(s *sled) { s.delay = 0.16 })

	t.Run("it says what the logs cannot tell", func(t *testing.T) {
		byName := map[string]ood.Parameter{}
		for _, p := range fit.Parameters {
			byName[p.Name] = p
		}
		if len(byName) != 4 || !byName["delay"].Told || byName["paint"].Told || byName["mass"].Twin != "motor" {
			t.Errorf("got %+v", fit.Parameters)
		}
	})
	t.Run("real sensors are no change", func(t *testing.T) {
		if got := scoreAgainst(t, model, realSleds(t, 2, 30, func(*sled) {})); got.Alarms > 0 || flaggedFrom(got, 0) > 1 {
			t.Errorf("%d alarms, and %d of 30 flagged", got.Alarms, flaggedFrom(got, 0))
		}
	})
	t.Run("a parameter outside its range is named", func(t *testing.T) {
		heavy := scoreAgainst(t, model, realSleds(t, 4, 10, func(s *sled) { s.mass = 60 }))
		if delays, masses := naming(scoreAgainst(t, model, late), "delay"), naming(heavy, "mass"); min(delays, masses) < 9 {
			t.Errorf("of 10, the delay is named in %d and the mass in %d: %+v", delays, masses, heavy.Runs[0].Events)
		}
		if cause := heavy.Runs[0].Cause; !strings.Contains(cause, "training had 10") || !strings.Contains(cause, "motor") {
			t.Errorf("the latch has the cause %q", cause)
		}
	})
	t.Run("a change that no parameter explains is caught", func(t *testing.T) {
		if got := flaggedFrom(scoreAgainst(t, model, realSleds(t, 5, 10, func(s *sled) { s.pull = 15 })), 0); got < 10 {
			t.Errorf("%d of 10 flagged", got)
		}
	})
	t.Run("identify widens the range to hold the robot", func(t *testing.T) {
		ranges := filepath.Join(t.TempDir(), "ranges.yaml")
		found := succeedJSON[identify.Parameters](t, "identify", late, "--model", model, "--ranges", ranges)
		for _, p := range found.Parameters {
			holds := p.Range[0] <= p.Low && p.Range[1] >= p.High && p.Range[1]-p.Range[0] < 1.5*(p.High-p.Low)
			if p.Name == "delay" {
				holds = p.Range[0] == p.Low && p.Range[1] > 0.16 && p.Range[1] < 0.4 && p.Estimate.Low < 0.16
			}
			if !holds {
				t.Errorf("got %+v", p)
			}
		}
		if text, err := os.ReadFile(ranges); err != nil || !strings.Contains(string(text), "\ndelay: [") {
			t.Errorf("got %s, %v", text, err)
		}
	})
	t.Run("a lesson keeps the ranges", func(t *testing.T) {
		harmless, taught := func(s *sled) { s.offset = 8 }, filepath.Join(t.TempDir(), "taught.yaml")
		others := realSleds(t, 7, 5, harmless)
		succeed(t, "teach", model, realSleds(t, 6, 3, harmless), "-o", taught)
		before, after := flaggedFrom(scoreAgainst(t, model, others), 0), flaggedFrom(scoreAgainst(t, taught, others), 0)
		if named := naming(scoreAgainst(t, taught, late), "delay"); before < 5 || after > 0 || named < 9 {
			t.Errorf("%d flagged before and %d after, and the delay is named in %d", before, after, named)
		}
		veryLate := realSleds(t, 8, 3, func(s *sled) { s.delay = 0.2 })
		if got := oodctl("teach", model, veryLate, "-o", taught); got.status == 0 ||
			!strings.Contains(got.stderr, "delay could be") {
			t.Errorf("a lesson far outside the range gave %+v", got)
		}
	})
}

func TestABadParametersFileIsRefusedWithItsRow(t *testing.T) {
	t.Parallel()
	log, _ := sledLog(t, 1, 3, 10, func(*sled) {})
	for text, want := range map[string]string{
		"episode,mass\n0,1\n2,3\n":          "no row for the episode 1, which begins in " + log + ", line 252",
		"episode,mass\n0,1\n1,heavy\n2,3\n": `line 3: mass "heavy" is not a number`,
		"episode,mass\n0,1\n1,NaN\n2,3\n":   `line 3: mass is "NaN"`,
		"episode,mass\n0,1\n1,\n2,3\n":      `line 3: mass is ""`,
		"episode,mass\n0,1\n0,2\n":          `line 3: the episode "0" is blank, or has an earlier row`,
		"episode,mass\n0,1\n1,1\n2,1\n":     "no parameter that differs",
		"run,mass\n0,1\n":                   "has a column named episode",
		// A spreadsheet's file is read, and fails only for its length.
		"\ufeffEpisode;mass\r\n0;1,5\r\n1;2,5\r\n2;3\r\n": "from 20 episodes or more, and the robot is driven in 3",
	} {
		got := oodctl("fit", log, "--parameters", saveText(t, "p.csv", text), "-o", filepath.Join(t.TempDir(), "m.yaml"))
		if got.status != exitFailed || !strings.Contains(got.stderr, want) {
			t.Errorf("%q: exit %d with %s, want %s", text, got.status, got.stderr, want)
		}
	}
}

func TestAFitRefusesWhatLiesBeyondItsLimits(t *testing.T) {
	t.Parallel()
	var fast, wide strings.Builder
	fast.WriteString("time,vx,cmd_vx\n")
	for k := range 4 * ood.MaxRate {
		fmt.Fprintf(&fast, "%g,%d,1\n", float64(k)/(4*ood.MaxRate), k%7)
	}
	for row := range 3 {
		wide.WriteString([]string{"time,vx", "0,1", "1,2"}[row])
		for k := range ood.MaxControls + 1 {
			wide.WriteString([]string{fmt.Sprint(",cmd_u", k), ",1", ",2"}[row])
		}
		wide.WriteString("\n")
	}
	for text, want := range map[string]string{fast.String(): "log.csv: the log has 2e+04 readings a second",
		wide.String(): "at most 200 and 100"} {
		if got := oodctl("fit", saveText(t, "log.csv", text), "-o",
			filepath.Join(t.TempDir(), "m.yaml")); !strings.Contains(got.stderr, want) {
			t.Errorf("got %s, want %s", got.stderr, want)
		}
	}
}
