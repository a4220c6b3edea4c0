package logs

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/desk/logs/bag"
	"github.com/ood-monitor/ood_monitor/internal/testkit/shareddata"
)

// expectedTopic is what the Python library rosbags found on a topic.
type expectedTopic struct {
	Type       string
	Count      int64
	First      time.Duration  `json:"first_log_time_ns"`
	Last       time.Duration  `json:"last_log_time_ns"`
	LongestGap *time.Duration `json:"max_log_gap_ns"`
	VX         *float64       `json:"mean_linear_x"`
	WZ         *float64       `json:"mean_angular_z"`
	GyroWZ     *float64       `json:"mean_angular_velocity_z"`
}

type expectedBag struct {
	Topics map[string]expectedTopic
	Others map[string]expectedTopic `json:"other_topics"`
}

// expectations reads the figures beside a bag, by the path that they describe:
// the bag, or each of its files. rosbags could not read a few, which have none.
func expectations(t *testing.T, path string) map[string]expectedBag {
	t.Helper()
	text, err := os.ReadFile(path + ".expected.json")
	if err != nil {
		if text, err = os.ReadFile(filepath.Join(filepath.Dir(path), "expected.json")); err != nil {
			return nil
		}
	}
	var whole expectedBag
	if err := json.Unmarshal(text, &whole); err == nil && whole.Topics != nil {
		return map[string]expectedBag{"": whole}
	}
	var byFile map[string]expectedBag
	if err := json.Unmarshal(text, &byFile); err != nil {
		t.Fatal(err)
	}
	return byFile
}

func (want expectedTopic) agrees(got TopicSummary) bool {
	near := func(want *float64, got float64) bool { return want == nil || math.Abs(*want-got) < 1e-12 }
	return got.Type == want.Type && got.Count == want.Count && got.Malformed == 0 &&
		near(want.VX, got.Mean["vx"]) && near(cmp.Or(want.WZ, want.GyroWZ), got.Mean["wz"]) &&
		math.Abs(got.Duration-(want.Last-want.First).Seconds()) < 1e-9 &&
		(want.LongestGap == nil || got.LongestGap == want.LongestGap.Seconds())
}

func inspectQuietly(t *testing.T, path string) []TopicSummary {
	t.Helper()
	var said strings.Builder
	topics, err := Inspect(path, listening(&said, nil))
	if err != nil || said.Len() > 0 {
		t.Errorf("%s: %v %s", path, err, &said)
	}
	return topics
}

func TestPublicBagsAgreeWithRosbags(t *testing.T) {
	paths, _ := filepath.Glob(shareddata.Path(t, "bags", "*", "*"))
	figures, _ := filepath.Glob(shareddata.Path(t, "bags", "*", "*expected.json"))
	var compared int
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return !bag.Is(path) }) {
		expected := expectations(t, path)
		if expected == nil {
			inspectQuietly(t, path)
			continue
		}
		compared++
		for file, want := range expected {
			maps.Copy(want.Topics, want.Others)
			got := inspectQuietly(t, filepath.Join(path, file))
			if len(got) != len(want.Topics) || slices.ContainsFunc(got, func(s TopicSummary) bool { return !want.Topics[s.Name].agrees(s) }) {
				t.Errorf("%s %s: got %+v, want %+v", path, file, got, want.Topics)
			}
		}
	}
	if t.Logf("compared %d bags", compared); compared == 0 || compared != len(figures) {
		t.Errorf("there are %d files of figures", len(figures))
	}
}

func TestPublicLogsLoadWithNoFlags(t *testing.T) {
	for path, want := range map[string]struct {
		samples int
		command string
	}{
		"bags/db3_tb3_humble/rosbag2_2025_11_25-14_27_38": {2415, "/cmd_vel"},
		"bags/db3_tb3_gazebo_foxy/walker_bag":             {463, "/cmd_vel"},
		"bags/mcap_tb3_jazzy/rosbag2_2026_02_02-14_33_55": {1254, "/cmd_vel"},
		"bags/ros1_robot_localization/test2.bag":          {3060, ""},
		"csv/bagpy":                                       {1120, "/catvehicle/cmd_vel"},
		"warthog/asphalt_train.csv":                       {12000, ""},
	} {
		got := load(t, nil, shareddata.Path(t, path))
		if len(got.runs) != 1 || len(got.runs[0]) != want.samples || got.layout.Command.Topic != want.command {
			t.Errorf("%s: got %d samples and %+v", path, len(got.runs[0]), got.layout)
		}
	}
}

func TestPublicLogsWithoutUsableReadingsAreRefused(t *testing.T) {
	for path, want := range map[string]string{
		"bags/db3_neato_empty_odom/bag":                  "no messages on /robot",
		"bags/mcap_file_zstd_rolling/cm_moving_obstacle": "commands but no measured velocities",
		"bags/rosbag2_testbags/empty_bag":                "no topic holds velocities",
		"csv/bagpy/gps_odom.csv":                         "this row has 14 fields, and there are 17 columns",
		"csv/plotjuggler/turtle.csv":                     "/turtle1/cmd_vel (Twist), /turtle2/cmd_vel (Twist)",
	} {
		wantText(t, loadError(nil, shareddata.Path(t, path)), want)
	}
}

// In these bags the sensors' stamps are 0.77 s, and 53 years, off the recorder's.
func TestPublicGyrosFollowTheirOdometry(t *testing.T) {
	for _, path := range []string{"bags/mcap_tb3_jazzy/rosbag2_2026_02_02-14_33_55", "bags/db3_tb3_gazebo_foxy/walker_bag"} {
		path = shareddata.Path(t, path)
		wheels := load(t, planar, path).runs[0]
		gyro := load(t, func(o *Options) { planar(o); o.Features = map[string]string{"wz": "/imu"} }, path).runs[0]
		if len(gyro) != len(wheels) {
			t.Fatalf("%s: %d samples with the gyro, and %d without", path, len(gyro), len(wheels))
		}
		// The error is clipped, since the odometry has wild readings.
		misfit := func(shift int) (sum float64) {
			for k := 10; k < len(wheels)-10; k++ {
				sum += min(math.Abs(wheels[k].Values[1]-gyro[k+shift].Values[1]), 0.5)
			}
			return sum
		}
		if misfit(0) >= min(misfit(-5), misfit(5)) {
			t.Errorf("%s: the misfit is %g, and %g and %g when shifted", path, misfit(0), misfit(-5), misfit(5))
		}
	}
}
