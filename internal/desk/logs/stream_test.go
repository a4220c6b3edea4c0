package logs

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/core/stats"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/ood"
)

const ms = time.Millisecond

// loaded is all that Load gives a user.
// loaded is a log that has been read, and what was said meanwhile.
type loaded struct {
	ood.Log
	runs   [][]ood.Sample
	layout signal.Layout
	said   string
}

// readAll opens logs for a fit, and reads them once.
func readAll(paths []string, o Options) (loaded, error) {
	log, layout, err := Open(paths, nil, o)
	if err != nil {
		return loaded{}, err
	}
	runs, err := log.Runs()
	log.Streams = ood.NewLog(nil, runs...).Streams
	return loaded{Log: log, runs: runs, layout: layout}, err
}

// listening returns default options, changed by set, that speak into said.
func listening(said *strings.Builder, set func(*Options)) Options {
	o := DefaultOptions()
	o.Log = zerolog.New(zerolog.ConsoleWriter{Out: said, NoColor: true, PartsExclude: []string{zerolog.TimestampFieldName}})
	if set != nil {
		set(&o)
	}
	return o
}

func load(t *testing.T, set func(*Options), paths ...string) loaded {
	t.Helper()
	var said strings.Builder
	got, err := readAll(paths, listening(&said, set))
	if err != nil {
		t.Fatal(err)
	}
	got.said = said.String()
	return got
}

// loadFor collects what Stream gives for a model.
func loadFor(paths []string, model signal.Layout, o Options) (ood.Log, error) {
	var runs [][]ood.Sample
	err := Stream(paths, model, o, func(r *Reading) error {
		if r.First {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], r.Clone())
		return nil
	})
	return ood.NewLog(nil, runs...), err
}

func loadError(set func(*Options), paths ...string) string {
	if _, err := readAll(paths, listening(new(strings.Builder), set)); err != nil {
		return err.Error()
	}
	return "no error"
}

func onlyVX(o *Options) { o.Axes = []string{"vx"} }

func planar(o *Options) { o.Axes = []string{"vx", "wz"} }

func saveText(t *testing.T, text string) string {
	t.Helper()
	return bagtest.Save(t, "log.csv", []byte(text))
}

func saveBag(t *testing.T, messages ...bagtest.Message) string {
	t.Helper()
	return bagtest.Save(t, "log.mcap", bagtest.MCAP(t, bagtest.Layout{PerChunk: 7}, messages))
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in: %s", part, got)
		}
	}
}

func wantSamples(t *testing.T, got ood.Log, runs ...[]ood.Sample) {
	t.Helper()
	samples, err := got.Runs()
	if err != nil {
		t.Fatal(err)
	}
	marks := cmpopts.IgnoreFields(ood.Sample{}, "Unheard", "Stuck", "Trouble") // only a log of messages has them
	if diff := cmp.Diff(runs, samples, cmpopts.EquateNaNs(), marks, cmpopts.IgnoreUnexported(ood.Sample{})); diff != "" {
		t.Errorf("samples (-want +got):\n%.2000s", diff)
	}
}

// sample has one signal.
func sample(time, value, command float64) ood.Sample {
	return ood.Sample{Time: time, Values: []float64{value}, Command: []float64{command}}
}

// driven is what bagtest.Drive gives for vx.
func driven(n int) []ood.Sample {
	samples := make([]ood.Sample, n)
	for k := range samples {
		samples[k] = sample(float64(k)/10, float64(k)/100, float64(max(k-1, 0))/50)
	}
	return samples
}

func layoutOf(names ...string) signal.Layout {
	var layout signal.Layout
	for _, name := range names {
		layout.Signals = append(layout.Signals, signal.Source{Signal: signal.Standard(name)})
	}
	return layout
}

func TestTimeRangeCountsFromEachRunsFirstReading(t *testing.T) {
	between := func(o *Options) { onlyVX(o); o.Start, o.End = 1, 2 }
	csv := saveText(t, "time,vx,cmd_vx,episode\n5,0,1,a\n6,1,2,a\n7,2,3,a\n8,3,4,a\n0,4,5,b\n1.5,5,6,b\n")
	got := load(t, between, csv, saveBag(t, bagtest.Drive(40)...))
	wantSamples(t, got.Log, []ood.Sample{sample(6, 1, 1), sample(7, 2, 2)}, []ood.Sample{sample(1.5, 5, 5)}, driven(40)[10:21])
	wantText(t, loadError(func(o *Options) { o.Start = 60 }, csv), "no readings between --start and --end")
}

func TestValuesThatAreNotFiniteReachTheCallerWithTheirPlace(t *testing.T) {
	csv := saveText(t, "time,vx,wz\n0,1,1\n\n1,NaN,1\n2,-inf,1\n3,,1\n")
	bag := saveBag(t, bagtest.Odometry("/odom", time.Second, 0, 0), bagtest.Odometry("/odom", 1250*ms, math.NaN(), 0))
	var places []string
	err := Stream([]string{csv, bag}, layoutOf("vx", "wz"), DefaultOptions(), func(r *Reading) error {
		if !stats.Finite(r.Values[0]) {
			places = append(places, r.Where())
		}
		return nil
	})
	if want := []string{csv + ", line 4", csv + ", line 5", csv + ", line 6", bag + ", at 0.250 s"}; err != nil || !cmp.Equal(places, want) {
		t.Errorf("got %q, %v", places, err)
	}
	wantText(t, loadError(nil, csv), "line 4: vx is not finite")
}

func TestVisitorsErrorEndsTheStream(t *testing.T) {
	stop := errors.New("enough")
	for _, path := range []string{saveBag(t, bagtest.Drive(200)...), saveText(t, "time,vx\n0,1\n1,1\n")} {
		var visits int
		err := Stream([]string{path}, layoutOf("vx"), DefaultOptions(), func(*Reading) error { visits++; return stop })
		if !errors.Is(err, stop) || visits != 1 {
			t.Errorf("got %v after %d visits", err, visits)
		}
	}
}

func TestProgressRisesToOne(t *testing.T) {
	for _, path := range []string{saveBag(t, bagtest.Drive(20)...), saveText(t, "time,vx\n"+strings.Repeat("0,1\n", 3*progressRows))} {
		var steps []float64
		load(t, func(o *Options) { o.Progress = func(_ string, done float64) { steps = append(steps, done) } }, path)
		if n := len(steps); n < 4 || steps[n-2] <= steps[n-3] || steps[n-2] > 1 || steps[n-1] != 1 {
			t.Errorf("got %v", steps)
		}
	}
}

func TestWrongFrameIsMarkedAndCanBeAccepted(t *testing.T) {
	model := layoutOf("vx")
	model.Frame = "robot1/odom"
	for frame, wrong := range map[string]bool{"": true, "base_link": false} {
		var said strings.Builder
		err := Stream([]string{saveBag(t, bagtest.Drive(3)...)}, model, listening(&said, func(o *Options) { o.Frame = frame }), func(r *Reading) error {
			if r.WrongFrame != wrong {
				t.Errorf("with --frame %q: %+v", frame, r)
			}
			return nil
		})
		if warnings := strings.Count(said.String(), "--frame base_link"); err != nil || wrong != (warnings == 1) {
			t.Errorf("with --frame %q: %v, %s", frame, err, &said)
		}
	}
}

func TestImpossibleOptionsAreRefused(t *testing.T) {
	path := saveText(t, "time,vx\n0,1\n")
	for want, set := range map[string]func(*Options){
		`"yaw" is not a velocity`: func(o *Options) { o.Features = map[string]string{"yaw": "/imu"} },
		"--column speed":          func(o *Options) { o.Columns = map[string]string{"speed": "vx"} },
		"at least two":            func(o *Options) { o.Policies = []string{"/a"} },
		"leave no time":           func(o *Options) { o.Start, o.End = 2, 1 },
	} {
		wantText(t, loadError(set, path), want)
	}
}
