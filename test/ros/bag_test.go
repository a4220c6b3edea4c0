//go:build ros2

package ros

import (
	"database/sql"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

const (
	// readings is the number of /odom messages in the played bag, which lasts 115 s.
	readings = 2299
	// enough allows for what a player sends before discovery ends, or drops at speed.
	enough = readings / 2
)

func playedBag(s *shell) string {
	return shareddata.Path(s, "bags", "db3_tb3_humble", "rosbag2_2025_11_25-15_11_34")
}

// turtleBot returns a TurtleBot3's bag, and a model fitted on its other one.
func turtleBot(s *shell) (bag, model string) {
	bag, model = playedBag(s), filepath.Join(s.TempDir(), "model.yaml")
	s.ros2("run", "ood_monitor", "oodctl", "fit", filepath.Join(bag, "..", "rosbag2_2025_11_25-14_27_38"), "-o", model)
	return bag, model
}

func play(s *shell, bag string, flags ...string) *stack.Process {
	return s.start(append([]string{"bag", "play", bag, "--disable-keyboard-controls", "--delay", "3", "--rate", "15"}, flags...)...)
}

func TestPlayedBagGivesScores(t *testing.T) {
	for name, test := range map[string]struct {
		simTime bool
		flags   []string
	}{"wall_clock": {}, "bag_clock": {true, []string{"--clock"}}} {
		t.Run(name, func(t *testing.T) {
			everywhere(t, func(s *shell) {
				bag, model := turtleBot(s)
				launch := s.launch("robot", "model:="+model, "shadow:=true", "use_sim_time:="+strconv.FormatBool(test.simTime))
				recording := record(s, "/ood_monitor")
				play(s, bag, test.flags...).Succeed()
				scores, statuses := recording.stop()
				s.interrupt(launch)

				checkScores(s, scores)
				// The bag is from November 2025, and the stamps follow the node's clock.
				const december2025 = 1764547200
				if last := statuses[len(statuses)-1].Header.Stamp; (last.Sec < december2025) != test.simTime {
					s.Errorf("the last status is stamped %d", last.Sec)
				}
			})
		})
	}
}

func TestLoopedBagKeepsGivingScores(t *testing.T) {
	everywhere(t, func(s *shell) {
		bag, model := turtleBot(s)
		launch := s.launch("robot", "model:="+model, "shadow:=true", "use_sim_time:=true")
		scores := s.speedometer("/ood_monitor/score", "std_msgs/msg/Float64", "data")
		play(s, bag, "--loop", "--clock")
		stack.Await(s, "more finite scores than two laps hold", func() bool {
			return len(slices.DeleteFunc(scores.readings(), math.IsNaN)) > 2*readings
		})
		s.interrupt(launch)
	})
}

func checkScores(s *shell, scores []msgs.Float64) {
	s.Helper()
	finite := 0
	for _, score := range scores {
		if score.Data >= 0 && !math.IsInf(score.Data, 0) {
			finite++
		}
	}
	s.Logf("the recording holds %d scores, %d of them finite", len(scores), finite)
	if finite < enough || len(scores) > readings {
		s.Errorf("want from %d to %d", enough, readings)
	}
}

// recording is `ros2 bag record` on a monitor's outputs.
type recording struct {
	*shell
	recorder     *stack.Process
	bag, monitor string
}

func record(s *shell, monitor string) recording {
	bag := filepath.Join(s.TempDir(), "outputs")
	topics := []string{monitor + "/score", monitor + "/status"}
	recorder := s.start("bag", "record", "--storage", "sqlite3", "-o", bag, "-e", "^("+strings.Join(topics, "|")+")$")
	for _, topic := range topics {
		recorder.AwaitOutput("Subscribed to topic '" + topic + "'")
	}
	return recording{s, recorder, bag, monitor}
}

func (r recording) stop() ([]msgs.Float64, []msgs.Status) {
	r.recorder.Interrupt()
	parts, err := filepath.Glob(filepath.Join(r.bag, "*.db3")) // named differently from Lyrical on
	if err != nil || len(parts) != 1 {
		r.Fatalf("the recording's parts are %q, %v", parts, err)
	}
	db, err := sql.Open("sqlite", parts[0])
	must(r.T, err)
	defer db.Close()
	return recorded[msgs.Float64](r.T, db, r.monitor+"/score"), recorded[msgs.Status](r.T, db, r.monitor+"/status")
}

// recorded returns a topic's messages, of which there must be some.
func recorded[T any, M interface {
	*T
	msgs.Message
}](t *testing.T, db *sql.DB, topic string) (messages []T) {
	rows, err := db.Query(`SELECT data FROM messages JOIN topics ON topic_id = topics.id WHERE name = ? ORDER BY messages.id`, topic)
	must(t, err)
	defer rows.Close()
	for rows.Next() {
		var payload []byte
		var m T
		must(t, rows.Scan(&payload))
		must(t, new(msgs.Codec).Decode(payload, M(&m)))
		messages = append(messages, m)
	}
	must(t, rows.Err())
	if len(messages) == 0 {
		t.Fatalf("the recording holds nothing of %s", topic)
	}
	return messages
}
