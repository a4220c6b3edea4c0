package main

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/desk/logs"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
)

func TestInspectGivesRatesGapsAndMeans(t *testing.T) {
	path := bagtest.Save(t, "a.db3", bagtest.SQLite(t, []bagtest.Message{
		bagtest.Odometry("/odom", 1000*time.Millisecond, 1, 0),
		bagtest.Odometry("/odom", 1250*time.Millisecond, 2, math.NaN()),
		bagtest.Odometry("/odom", 5000*time.Millisecond, 6, 1),
		{Topic: "/scan\x1b[2J", Type: "sensor_msgs/msg/LaserScan"},
	}))
	want := []logs.TopicSummary{{
		Name: "/odom", Type: "nav_msgs/msg/Odometry", Count: 3, Duration: 4, Rate: 0.5, Gaps: 1, LongestGap: 3.75,
		Mean: map[string]float64{"vx": 3, "vy": 0, "vz": 0, "wx": 0, "wy": 0, "wz": 0.5}, NotFinite: 1, Frame: "base_link",
	}, {Name: "/scan\x1b[2J", Type: "sensor_msgs/msg/LaserScan", Mean: map[string]float64{}}}
	got := succeedJSON[struct{ Topics []logs.TopicSummary }](t, "inspect", path).Topics
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Error(diff)
	}
	text := strings.Join(strings.Fields(succeed(t, "inspect", path).stdout), " ")
	if !strings.Contains(text, "/odom nav_msgs/msg/Odometry 3 0.5 1 3.750 vx 3, wz 0.5, 1 not finite /scan\ufffd[2J") {
		t.Errorf("got %s", text)
	}
}

func TestInspectCountsNoGapBetweenEpisodes(t *testing.T) {
	path := bagtest.Save(t, "a.csv", []byte("t,vx,cmd_vx,episode\n0,1,4,a\n100,3,,a\n9000,2,6,b\n9100,2,,b\n"))
	got := succeedJSON[struct{ Topics []logs.TopicSummary }](t, "inspect", path, "--column", "time=t", "--time-unit", "ms").Topics
	want := []logs.TopicSummary{
		{Name: "commands", Type: "csv", Count: 2, Mean: map[string]float64{"vx": 5}},
		{Name: "readings", Type: "csv", Count: 4, Duration: 0.2, Rate: 10, LongestGap: 0.1, Mean: map[string]float64{"vx": 2}},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Error(diff)
	}
}

func TestInspectListsFieldsAsSourcesToPaste(t *testing.T) {
	joints := &msgs.JointState{Name: []string{"left"}, Velocity: []float64{math.NaN()}, Effort: []float64{1.5}}
	for path, want := range map[string][]string{
		bagtest.Save(t, "a.db3", bagtest.SQLite(t, []bagtest.Message{bagtest.Record("/joints", time.Second, joints)})): {
			"/joints:effort[left] 1.5 Nm", "/joints:velocity[left] - rad/s", `"path": "effort[left]", "mean": 1.5`, `"mean": null`,
		},
		bagtest.Save(t, "a.csv", []byte("time,Current (A),note\n0,1,a\n1,2,b\n")): {"Current (A) 1.5 A", `"path": "Current (A)", "mean": 1.5`},
	} {
		got := strings.Join(strings.Fields(succeed(t, "inspect", path, "--fields").stdout+succeed(t, "inspect", path, "--fields", "--json").stdout), " ")
		for _, part := range want {
			if !strings.Contains(got, part) {
				t.Errorf("want %s in %s", part, got)
			}
		}
	}
}
