package logs

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/ood"
)

func signals(texts ...string) func(*Options) { return func(o *Options) { o.Signals = texts } }

// tableOf saves a header and n rows.
func tableOf(t *testing.T, header string, n int, row func(k int) string) string {
	t.Helper()
	lines := []string{header}
	for k := range n {
		lines = append(lines, row(k))
	}
	return saveText(t, strings.Join(lines, "\n"))
}

func TestAnyColumnIsASignalOrACommand(t *testing.T) {
	path := saveText(t, "time,wz,Motor Current (A),load,cmd_wz,cmd_vx,steer\n0,1,2,3,4,5,6\n0.1,7,8,9,0,0,0\n")
	got := load(t, func(o *Options) { o.Signals, o.Commands = []string{"motor_current", "kg=load"}, []string{"steer"} }, path)
	want := []ood.Signal{
		signal.Standard("wz"), {Name: "motor_current", Unit: "A", Kind: ood.KindEffort}, {Name: "kg"},
		{Name: "steer"}, signal.Standard("cmd_vx"),
	}
	if diff := cmp.Diff(want, append(got.Signals, got.Controls...),
		cmpopts.IgnoreFields(ood.Signal{}, "KeepConstant")); diff != "" {
		t.Error(diff)
	}
	samples := []ood.Sample{
		{Values: []float64{1, 2, 3}, Command: []float64{0, 0, 0, 0, 0}},
		{Time: 0.1, Values: []float64{7, 8, 9}, Command: []float64{4, 0, 0, 6, 5}},
	}
	wantSamples(t, got.Log, samples)

	// The layout alone reads the file again, and one that names its columns as the signals.
	var written bytes.Buffer
	if err := plaincsv.Write(&written, got.Log); err != nil {
		t.Fatal(err)
	}
	again, err := loadFor([]string{path, saveText(t, written.String())}, got.layout, DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	wantSamples(t, again, samples, samples)
}

func TestVelocitiesAndCommandsAreOptional(t *testing.T) {
	got := load(t, signals("knee"), saveText(t, "Run 3\ntime,knee\n0,1\n"))
	wantSamples(t, got.Log, []ood.Sample{{Values: []float64{1}}})
}

func TestAModelRemembersItsColumns(t *testing.T) {
	path := saveText(t, "t,wz,gyro_z\n0,1,2\n250,3,4\n")
	fitted := load(t, func(o *Options) {
		o.Columns, o.TimeUnit = map[string]string{"time": "t", "wz": "gyro_z"}, time.Millisecond
	}, path)
	var said strings.Builder
	got, err := loadFor([]string{path, saveText(t, "time,wz\n1,5\n")}, fitted.layout, listening(&said, nil))
	if err != nil {
		t.Fatal(err)
	}
	wantSamples(t, got, []ood.Sample{{Values: []float64{2}}, {Time: 0.25, Values: []float64{4}}}, []ood.Sample{{Time: 1, Values: []float64{5}}})
	wantText(t, said.String(), "WRN", "takes wz from the column gyro_z, which is not here")
}

func TestAutoSkipsWhatCannotBeStationary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	path := tableOf(t, "time,vx,bias,yaw_rate,wheel,pos_x,a,b,c,note", 2000, func(k int) string {
		at := float64(k) / 10
		return fmt.Sprint(at, ",1,", random.Float64(), ",", math.Sin(5*at), ",", k/500%2, ",", random.Float64(), ",", k,
			",", math.Sin(at/10), ",7,wet")
	})
	got := load(t, signals(Auto), path)
	if diff := cmp.Diff([]string{"vx", "yaw_rate", "wheel"}, ood.Names(got.Signals)); diff != "" {
		t.Error(diff, got.said)
	}
	wantText(t, got.said, "takes yaw_rate, wheel", "bias (only noise and bias)",
		"pos_x (accumulates", "a (only rises", "b (wanders", "c (constant)", "note (no numbers)")
	wantText(t, load(t, nil, path).said, "could add yaw_rate, wheel")
}

func TestSlowColumnStandsUntilItIsStale(t *testing.T) {
	path := tableOf(t, "time,vx,amps", 100, func(k int) string {
		if k%10 == 2 && k < 50 {
			return fmt.Sprint(float64(k)/10, ",1,", k)
		}
		return fmt.Sprint(float64(k)/10, ",1,")
	})
	got := load(t, signals("amps"), path)
	samples := got.runs[0]
	if first, last := samples[0], samples[len(samples)-1]; first.Time != 0.2 || samples[9].Values[1] != 2 || last.Time != 7.2 || last.Values[1] != 42 {
		t.Errorf("from %+v to %+v", first, last)
	}
	wantText(t, got.said, "at which amps was silent")
}

func TestBadRequestsAreRefused(t *testing.T) {
	path := saveText(t, "time,vx,amps,volts\n0,1,2,3\n")
	wantText(t, loadError(signals("amp"), path), "--signal amp: there is no such column among time, vx, amps")
	wantText(t, loadError(signals("a=amps", "A=volts"), path), "both name")
	wantText(t, loadError(signals("cmd_a=amps"), path), "cannot name a measured signal")
	wantText(t, loadError(signals("=amps"), path), "cannot name a signal")
}

func TestAFewBadReadingsAreLeftOutOfAFit(t *testing.T) {
	got := load(t, nil, tableOf(t, "time,vx,cmd_vx", 20, func(k int) string {
		value, command := fmt.Sprint(k), "2"
		if bad, ok := map[int]string{0: "nan", 9: "-inf"}[k]; ok {
			value = bad
		}
		if k < 2 {
			command = "nan"
		}
		return fmt.Sprint(k, ",", value, ",", command)
	}))
	samples := got.runs[0]
	if len(samples) != 18 || !samples[1].Unaligned || samples[1].Command[0] != 0 || samples[2].Unaligned || samples[2].Command[0] != 2 {
		t.Errorf("got %+v", samples)
	}
	wantText(t, got.said, "line 2: vx is not finite (NaN); left out 2", "line 3: the command for vx is not finite")
}

func TestANaNCommandForAnAxisThatNeverMovesCostsNothing(t *testing.T) {
	got := load(t, nil, saveText(t, "time,vx,wz,cmd_vx,cmd_wz\n0,1,0,2,nan\n1,3,0,4,nan\n"))
	wantSamples(t, got.Log, []ood.Sample{{Values: []float64{1, 0}, Command: []float64{0, 0}}, {Time: 1, Values: []float64{3, 0}, Command: []float64{2, 0}}})
}

func TestTroubleWithAModelsColumnsIsNamed(t *testing.T) {
	model := layoutOf("vx", "wz")
	model.Rate = 50
	o := DefaultOptions()
	o.NeedCommands = true
	for want, row := range map[string]func(int) string{
		"the column cmd_wz is empty": func(k int) string { return fmt.Sprint(float64(k)/50, ",1,1,1,") },
		"--time-unit ms":             func(k int) string { return fmt.Sprint(k*20, ",1,1,1,1") },
		"--time-unit us":             func(k int) string { return fmt.Sprint(k*20_000, ",1,1,1,1") },
	} {
		_, err := loadFor([]string{tableOf(t, "time,vx,wz,cmd_vx,cmd_wz", 10, row)}, model, o)
		wantText(t, fmt.Sprint(err), want)
	}
	wantText(t, loadError(nil, tableOf(t, "time,vx", 10, func(k int) string { return fmt.Sprint(k*20, ",1") })), "--time-unit ms")
}

func TestCoarseTimesAreSpreadButDuplicatesAreNot(t *testing.T) {
	got := load(t, nil, tableOf(t, "time,vx", 300, func(k int) string { return fmt.Sprint((k+13)/20, ",", k) }))
	wantText(t, got.said, "its times are coarse")
	for k, samples := 1, got.runs[0]; k < len(samples); k++ {
		if step := samples[k].Time - samples[k-1].Time; math.Abs(step-0.05) > 0.0051 {
			t.Fatalf("step %d is %g", k, step)
		}
	}
	twice := load(t, nil, tableOf(t, "time,vx", 40, func(k int) string { return fmt.Sprint(k/2, ",", k/2) }))
	if samples := twice.runs[0]; samples[3].Time != 1 || twice.said != "" {
		t.Errorf("got %+v", twice)
	}
}

func TestStreamsReadAgainWithTheirModesAndWarnOnce(t *testing.T) {
	empty, loaded := saveText(t, "time,vx\n0,1\n1,\n2,1\n"), saveText(t, "time,vx,episode\n0,2,a\n0,3,b\n")
	var said strings.Builder
	log, _, err := Open([]string{empty, loaded}, nil, listening(&said, func(o *Options) { o.Modes = map[string]string{loaded: "loaded"} }))
	if err != nil || len(log.Streams) != 2 || log.Streams[1].Name != loaded {
		t.Fatalf("got %+v, %v", log, err)
	}
	for range 2 {
		var got string
		for _, stream := range log.Streams {
			if err := stream.Read(func(s ood.Sample, first bool) { got += fmt.Sprintf("%v %v %s;", s.Values, first, s.Mode) }); err != nil {
				t.Fatal(err)
			}
		}
		if got != "[1] true ;[1] false ;[2] true loaded;[3] true loaded;" {
			t.Errorf("got %s", got)
		}
	}
	if strings.Count(said.String(), "no reading") != 1 {
		t.Errorf("said %s", &said)
	}
}
