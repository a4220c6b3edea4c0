//go:build fastdds

package dds

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

func TestLiveScoresEqualOodctlScore(t *testing.T) {
	t.Parallel()
	for _, method := range []string{"gaussian", "dynamics"} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			p := newPlayer(t, method)
			log, scores := filepath.Join(t.TempDir(), "floor.csv"), filepath.Join(t.TempDir(), "scores.csv")
			_, err := oodctl("simulate", "--world", "floor", "--episodes", "5", "-o", log)
			must(t, err)
			_, err = oodctl("score", log, "--model", p.model, "-o", scores)
			must(t, err)
			rows, offline := readCSV(t, log), readCSV(t, scores)
			if len(rows) < 100 || len(offline) != len(rows) {
				t.Fatalf("%d rows gave %d scores", len(rows), len(offline))
			}

			live := p.play(rows)
			for i, want := range offline {
				if got := live[i].Message.Data; got != want["score"] {
					t.Fatalf("row %d: the node scored %v, and oodctl %v", i, got, want["score"])
				}
			}
		})
	}
}

// player sends a plain CSV log to a monitor.
type player struct {
	*robot
	readings *stack.Outlet[*msgs.Odometry]
	commands *stack.Outlet[*msgs.Twist]
}

func newPlayer(t *testing.T, model string) *player {
	s := newSite(t)
	p := &player{s.robot("", model), stack.Advertise[msgs.Odometry](s.Probe, "/odom"), stack.Advertise[msgs.Twist](s.Probe, "/cmd_vel")}
	s.Run()
	// A monitor that was held up clears its windows. With this time-out none is.
	p.start(monitorNode, "-p timeout:=60.0")
	return p
}

func (p *player) send(command msgs.Twist, stamp time.Duration, reading msgs.Twist) {
	p.Do(func() {
		p.commands.Send(&command)
		p.readings.Send(odometry(stamp, reading))
	})
}

// connect returns once both topics are known to arrive. Only a command that has
// arrived can make a score NaN, and only a later one can mend it.
func (p *player) connect() time.Time {
	const period = 250 * time.Millisecond
	stamp, isNaN := time.Hour, func(m msgs.Float64) bool { return math.IsNaN(m.Data) }
	var spoilt stack.Heard[msgs.Float64]
	stack.Await(p.tb, "the monitor to hear a command", func() (found bool) {
		stamp += period
		p.send(forward(math.NaN()), stamp, msgs.Twist{})
		spoilt, found = p.score.Find(always, isNaN)
		return found
	})
	p.send(msgs.Twist{}, stamp+period, msgs.Twist{})
	return p.score.Await("a finite score", spoilt.At, func(m msgs.Float64) bool { return !isNaN(m) }).At
}

// play returns a score for each row. Time starts again in each episode, as in a bag
// that loops, which begins a new run.
func (p *player) play(rows []map[string]float64) []stack.Heard[msgs.Float64] {
	start := p.connect()
	var command msgs.Twist
	for i, row := range rows {
		if row["time"] == 0 {
			command = msgs.Twist{}
		}
		stamp := time.Second + time.Duration(row["time"]*float64(time.Second))
		p.send(command, stamp, msgs.Twist{Linear: msgs.Vector3{X: row["vx"], Y: row["vy"]}})
		p.score.AwaitCount(i+1, start)
		command.Linear = msgs.Vector3{X: row["cmd_vx"], Y: row["cmd_vy"]}
	}
	return p.score.AwaitCount(len(rows), start)
}

// readCSV returns each row's numbers by column, and leaves out its text.
func readCSV(t *testing.T, path string) (rows []map[string]float64) {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	must(t, err)
	for _, record := range records[1:] {
		row := map[string]float64{}
		for i, field := range record {
			if value, err := strconv.ParseFloat(field, 64); err == nil {
				row[records[0][i]] = value
			}
		}
		rows = append(rows, row)
	}
	return rows
}
