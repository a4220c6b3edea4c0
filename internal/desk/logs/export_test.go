package logs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/ood"
)

// rows writes a header and a line for each of n steps of a drive from 1700000000 s.
// In the line, S and N stand for the step's seconds and nanoseconds, V for its
// reading and C for its command.
func rows(header, line string, n int) []byte {
	lines := []string{header}
	for k := range n {
		lines = append(lines, strings.NewReplacer(
			"S", fmt.Sprint(1_700_000_000+k/10), "N", fmt.Sprintf("%09d", k%10*100_000_000),
			"V", fmt.Sprint(float64(k)/100), "C", fmt.Sprint(float64(k)/50)).Replace(line))
	}
	return []byte(strings.Join(lines, "\n"))
}

func uncommanded(samples []ood.Sample) []ood.Sample {
	for i := range samples {
		samples[i].Command = nil
	}
	return samples
}

func TestPlotJugglerExportGivesWhatItsBagDoes(t *testing.T) {
	const n = exportBlockRows // and twice as many rows
	got := load(t, nil, bagtest.Save(t, "export.csv", rows(
		"__time,/battery/data,/cmd_vel/linear/x,/odom/header/stamp,/odom/pose/pose/position/x,/odom/twist/twist/linear/x",
		"S.N,11.5,C,,,\nS.N,,,S.N,9,V", n)))
	wantSamples(t, got.Log, driven(n))
	wantText(t, got.said, "velocities from /odom (Odometry), commands from /cmd_vel (Twist)")
}

func TestExportsOfOneTopicEachAreJoined(t *testing.T) {
	for name, files := range map[string][2][2]string{
		"rostopic": {
			{"%time,field.header.stamp,field.header.frame_id,field.child_frame_id,field.twist.twist.linear.x", "SN,SN,odom,base_link,V"},
			{"%time,field.linear.x", "SN,C"},
		},
		"bagpy": {
			{"Time,header.stamp.secs,header.stamp.nsecs,child_frame_id,twist.twist.linear.x", "S.N,S,N,base_link,V"},
			{"Time,linear.x", "S.N,C"},
		},
		"bagpy's odometry": {{"Time,header.frame_id,child_frame_id,linear.x", "S.N,odom,base_link,V"}, {"Time,twist.linear.x", "S.N,C"}},
		"ros2 topic echo": {
			{"", "S,N,odom,base_link," + strings.Repeat("0.0,", 43) + "V" + strings.Repeat(",0.0", 41)},
			{"", "S,N,,C,0.0,0.0,0.0,0.0,0.0"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			odom := bagtest.SaveIn(t, folder, "robot-odom.csv", rows(files[0][0], files[0][1], 30))
			command := bagtest.SaveIn(t, folder, "robot-cmd_vel.csv", rows(files[1][0], files[1][1], 30))
			bagtest.SaveIn(t, folder, "scan.csv", []byte("Time,ranges_0\n1,2\n"))
			for _, paths := range [][]string{{command, odom}, {folder}} {
				got := load(t, onlyVX, paths...)
				wantSamples(t, got.Log, driven(30))
				if got.layout.Readings != (signal.Input{Topic: "/robot/odom", Type: signal.Odometry}) || got.layout.Frame != "base_link" {
					t.Errorf("got %+v", got.layout)
				}
			}
		})
	}
}

func TestExportsOfSeparateDrivesStaySeparateRuns(t *testing.T) {
	folder := t.TempDir()
	text := rows("Time,linear.x", "S.N,V", 3)
	got := load(t, nil, bagtest.SaveIn(t, folder, "monday.csv", text), bagtest.SaveIn(t, folder, "tuesday.csv", text))
	wantSamples(t, got.Log, uncommanded(driven(3)), uncommanded(driven(3)))
}

func TestFlagsMayNameAnExportsFile(t *testing.T) {
	folder := t.TempDir()
	a := bagtest.SaveIn(t, folder, "a.csv", rows("Time,linear.x", "S.N,V", 3))
	b := bagtest.SaveIn(t, folder, "b.csv", rows("Time,linear.x", "S.N,C", 3))
	wantSamples(t, load(t, func(o *Options) { o.Command = b }, a, b).Log, driven(3))
}

func TestEchoedImuAndTwistWithCovarianceAreRead(t *testing.T) {
	for axis, line := range map[string]string{
		"wz": "S,N,imu," + strings.Repeat("0.0,", 15) + "V" + strings.Repeat(",0.0", 21),
		"vx": "S,N,base,V" + strings.Repeat(",0.0", 41),
	} {
		got := load(t, func(o *Options) { o.Axes = []string{axis} }, bagtest.Save(t, "a.csv", rows("", line, 3)))
		wantSamples(t, got.Log, uncommanded(driven(3)))
	}
}

func TestExportInReverseOrderIsSorted(t *testing.T) {
	const n = exportBlockRows + 10
	lines := strings.Split(string(rows("Time,linear.x", "S.N,V", n)), "\n")
	slices.Reverse(lines[1:])
	wantSamples(t, load(t, nil, saveText(t, strings.Join(lines, "\n"))).Log, uncommanded(driven(n)))
}

func TestExportedBoolInhibits(t *testing.T) {
	path := saveText(t, "__time,/odom/twist/twist/linear/x,/estop/data,/note/data\n1,1,,\"on, off\"\n1.1,,1.000000,\n1.2,1,,\n")
	if got := load(t, func(o *Options) {
		o.Inhibit = []string{"/estop"}
	}, path).runs[0]; got[0].Inhibited || !got[1].Inhibited {
		t.Errorf("got %+v", got)
	}
}

// FuzzCSV covers the table reader and every dialect.
func FuzzCSV(f *testing.F) {
	f.Add([]byte("time,vx,wz,cmd_vx,inhibit,episode\n0,1,nan,2,0,a\n0.1,1,1,,true,b\n"))
	f.Add([]byte("\ufeffTitle\r\nTIME;VX\r\n\"0,5\";1,5e3\r\n;\r\n"))
	f.Add(rows("__time,/a/cmd_vel/linear/x,/a/odom/twist/twist/angular/z,/b/data", "S.N,C,V,1", 2))
	f.Add(rows("%time,field.header.stamp,field.header.frame_id,field.angular_velocity.z", "SN,SN,imu,V", 2))
	f.Add(rows("", "S,N,base,V,0,0,0,0,0", 2))
	f.Add(rows("elapsed time,receive time,header.stamp,topic,value", "0,S.N,S.N,/odom.twist.twist.linear.x,V", 2))
	f.Add([]byte("header.stamp.sec,vx\n0,1\n"))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text []byte) {
		path := bagtest.SaveIn(t, folder, "fuzzed.csv", text)
		_, inspectErr := Inspect(path, Options{Fields: true})
		log, loadErr := readAll([]string{path}, Options{Signals: []string{Auto}})
		for _, err := range []error{inspectErr, loadErr} {
			if err != nil && !strings.Contains(err.Error(), "fuzzed.csv") {
				t.Errorf("the error does not name the file: %v", err)
			}
		}
		for _, run := range log.runs {
			for _, s := range run {
				if len(s.Values) != len(log.Signals) || !stats.Finite(s.Time) || !s.Inhibited && !stats.AllFinite(s.Values) {
					t.Errorf("a fit was given %+v", s)
				}
			}
		}
	})
}
