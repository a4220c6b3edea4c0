package logs

import (
	"bytes"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestRowsCommandShowsInTheNextSampleOfItsEpisode(t *testing.T) {
	path := saveText(t, "time,vx,cmd_vx,episode\n0,1,10,a\n9,2,20,a\n0,3,30,b\n1,4,40,b\n")
	got := load(t, nil, path)
	wantSamples(t, got.Log, []ood.Sample{sample(0, 1, 0), sample(9, 2, 10)}, []ood.Sample{sample(0, 3, 0), sample(1, 4, 30)})
	if !cmp.Equal(got.layout.Names(), []string{"vx"}) || got.said != "" {
		t.Errorf("got %+v", got)
	}
}

func TestSparseRowsHoldTheCommandAndAreReported(t *testing.T) {
	got := load(t, nil, saveText(t, "time,vx,cmd_vx\n0,,5\n1,1,\n2,2,\n"))
	wantSamples(t, got.Log, []ood.Sample{sample(1, 1, 5), sample(2, 2, 5)})
	wantText(t, got.said, "1 rows have a time but no reading, the first on line 2")
}

func TestWrittenLogReadsBackExactly(t *testing.T) {
	run := []ood.Sample{
		{Time: 1_700_000_000.1, Values: []float64{math.Pi, 1e-300}, Command: []float64{0, 0}},
		{Time: 1_700_000_000.2, Values: []float64{-1.0 / 3, 2}, Command: []float64{0.1 + math.E, 0}, Inhibited: true},
	}
	var text bytes.Buffer
	if err := plaincsv.Write(&text, ood.NewLog(ood.Velocities("wz", signal.Disagreement), run, run)); err != nil {
		t.Fatal(err)
	}
	wantSamples(t, load(t, nil, saveText(t, text.String())).Log, run, run)
}

func TestModelsSignalsAreFoundInAnyOrder(t *testing.T) {
	got, err := loadFor([]string{saveText(t, "cmd_wz,vx,vy,time,wz\n7,1,2,0,3\n8,4,5,1,6\n")}, layoutOf("wz", "vx"),
		DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	wantSamples(t, got, []ood.Sample{
		{Time: 0, Values: []float64{3, 1}, Command: []float64{0, 0}}, {Time: 1, Values: []float64{6, 4}, Command: []float64{7, 0}},
	})
}

func TestColumnsOfOtherNamesAreMapped(t *testing.T) {
	got := load(t, func(o *Options) {
		o.Columns, o.TimeUnit = map[string]string{"time": "T", "vx": "speed (m/s)", "cmd_vx": "target"}, time.Millisecond
	}, saveText(t, "t,Speed (m/s),target,battery\n0,1,2,full\n250,3,4,low\n"))
	wantSamples(t, got.Log, []ood.Sample{sample(0, 1, 0), sample(0.25, 3, 2)})
	wantText(t, got.said, "not reading battery (no numbers)")
}

func TestSpreadsheetHabitsGiveTheCleanResult(t *testing.T) {
	const clean = "time,vx,cmd_vx\n0,0.5,1.25\n0.1,-1.5e-3,2\n"
	var utf16 strings.Builder
	for _, c := range []byte(clean) {
		utf16.Write([]byte{c, 0})
	}
	for name, text := range map[string]string{
		"semicolons":            strings.ReplaceAll(clean, ",", ";"),
		"decimal commas":        strings.NewReplacer(",", ";", ".", ",").Replace(clean),
		"quoted decimal commas": "time,vx,cmd_vx\n0,\"0,5\",\"1,25\"\n\"0,1\",\"-1,5e-3\",2\n",
		"tabs":                  strings.ReplaceAll(clean, ",", "\t"),
		"byte-order mark":       "\ufeff" + clean,
		"UTF-16":                "\xff\xfe" + utf16.String(),
		"CRLF":                  strings.ReplaceAll(clean, "\n", "\r\n"),
		"capitals":              strings.ToUpper(clean),
		"words and units":       strings.Replace(clean, "time,vx,cmd_vx", "Time [s],Vx (m/s),Cmd Vx", 1),
		"minus sign":            strings.ReplaceAll(clean, "-1", "\u22121"),
		"padding":               strings.ReplaceAll(clean, ",", " , "),
		"blank rows":            strings.ReplaceAll(clean, "\n", "\n\n,,\n \n"),
		"titles":                "sep=,\nRobot,data\nRun 3, \"wet\" floor, time 12:00\n\n" + clean,
		"trailing separators":   strings.ReplaceAll(clean, "\n", ",\n"),
		"numpy's header":        "# " + clean,
		"no final newline":      strings.TrimSpace(clean),
	} {
		t.Run(name, func(t *testing.T) {
			wantSamples(t, load(t, nil, saveText(t, text)).Log, []ood.Sample{sample(0, 0.5, 0), sample(0.1, -0.0015, 1.25)})
		})
	}
}

func TestBadTablesAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "it is empty",
		"time,vx\n":                "has no readings",
		"t,speed\n0,1\n":           "--column vx=NAME",
		"t,vx\n0,1\n":              "--column time=NAME",
		"time,cmd_vx\n0,1\n":       "no column of readings",
		"time,vx,VX\n0,1,2\n":      "two columns are named vx",
		"title\ntime,vx\n0,1\n1\n": "line 4: the table is ragged",
		"time,vx\n0,1,5\n":         "line 2: the table is ragged",
		"time,vx,wz\r0,1,2\r":      "lone carriage return",
		"time (ms),vx\n0,1\n":      "--column time=NAME",
		"header.stamp.sec,header.stamp.nanosec,vx\n0,0,1\n": "--column time=NAME",
		"id,lap,driver,a,b,c,d,e,f\n1,2,left,1,2,3,4,5,6\n": "--column vx=NAME",
		"time,vx\n0,fast\n":                      `line 2: vx "fast" is not a number`,
		"time,vx\n,1\n":                          "line 2: time",
		"time;vx\n0,5;1.234\n":                   `vx "1.234" is ambiguous`,
		"time,vx\n0,\"1\n":                       "line 2",
		"time,vx,inhibit\n0,1,2\n":               "is not 0, 1, true or false",
		"time,vx,episode\n0,1,a\n0,1,b\n1,1,a\n": `line 4: episode "a"`,
		"0.1,0.0,0.0,0.0,0.0,0.2\n":              "has no time",
	} {
		wantText(t, loadError(nil, saveText(t, text)), "log.csv", want)
	}
}

func TestMissingSignalOrCommandIsNamed(t *testing.T) {
	path := saveText(t, "time,vx\n0,1\n")
	wantText(t, loadError(planar, path), "the column wz is not in it")
	wantText(t, loadError(func(o *Options) { o.NeedCommands = true }, path), "there are no commands", "cmd_vx")
	wantText(t, loadError(func(o *Options) { o.Columns = map[string]string{"wz": "yaw"} }, path), "--column wz=yaw", "no such column")
}
