package param

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

type settings struct {
	Mode    string
	Gain    float64
	Count   int
	Timeout time.Duration
	Limits  []float64
	Topics  []string
}

func (s *settings) table() Table {
	return Table{
		Require("mode", &s.Mode, "What to do.", OneOf("a", "b")),
		Bind("gain", &s.Gain, 2, "How much | how little.", AtLeast(0.0)).Writable(),
		Bind("count", &s.Count, 3, "", Between(1, 5)).Writable(),
		Bind("timeout", &s.Timeout, time.Second/2, "", Above(time.Duration(0))),
		Bind("limits", &s.Limits, nil, ""),
		Bind("topics", &s.Topics, []string{"x"}, ""),
	}
}

func TestApplyTakesDefaultsAndWidensIntegers(t *testing.T) {
	var got settings
	err := got.table().Apply(Values{"mode": Of("a"), "timeout": Of(2), "limits": Of([]int{1}), "topics": Of([]string{""})})
	if diff := cmp.Diff(settings{"a", 2, 3, 2 * time.Second, []float64{1}, nil}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestApplyNamesEveryBadParameter(t *testing.T) {
	for _, c := range []struct {
		name  string
		value Value
		want  string
	}{
		{"gain", Of("fast"), `gain: wants type double, but "fast" has type string`},
		{"gain", Of(-1), "gain: must be at least 0, not -1"},
		{"gain", Of(math.Inf(1)), "gain: must be at least 0"},
		{"gain", Of(math.NaN()), "gain: NaN"},
		{"count", Of(2.5), "count: wants type integer"},
		{"count", Of(6), "count: must be from 1 to 5"},
		{"timeout", Of(0), "timeout: must be above 0s"},
		{"timeout", Of(1e300), "too long"},
		{"limits", Of([]float64{1, math.NaN()}), "limits: NaN"},
	} {
		err := new(settings).table().Apply(Values{c.name: c.value})
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "mode is missing") {
			t.Errorf("got %v, want %q and the missing mode", err, c.want)
		}
	}
}

func TestFixedValuesAreNotUnknown(t *testing.T) {
	values := Values{"mode": Of("a"), "gian": Of(1), "model.rate": Of(4.0)}
	table := append(new(settings).table(), Fixed(Values{"model.rate": Of(4.0)}, "")...)
	if got := table.Unknown(values); !slices.Equal(got, []string{"gian"}) {
		t.Errorf("got %q", got)
	}
}

func TestSetChangesAllOrNothing(t *testing.T) {
	var s settings
	gain := msgs.Parameter{Name: "gain", Value: Of(7)}
	for want, bad := range map[string]msgs.Parameter{
		"read-only":    {Name: "mode", Value: Of("b")},
		"no parameter": {Name: "gian", Value: Of(1)},
		"from 1 to 5":  {Name: "count", Value: Of(0)},
		"type unknown": {Name: "count", Value: Value{Type: 200}},
	} {
		if err := s.table().Set(gain, bad); err == nil || !strings.Contains(err.Error(), want) || s.Gain != 0 {
			t.Errorf("got %v and a gain of %v, want %q", err, s.Gain, want)
		}
	}
	if err := s.table().Set(gain); err != nil || s.Gain != 7 {
		t.Errorf("got %v and a gain of %v", err, s.Gain)
	}
}

func TestMarkdownGivesTheWholeDeclaration(t *testing.T) {
	want := "| parameter | default | meaning |\n| --- | --- | --- |\n" +
		"| `mode` | required string | What to do. One of a, b. |\n" +
		"| `gain` | `2.0` | How much \\| how little. At least 0. Settable. |\n"
	if diff := cmp.Diff(want, new(settings).table()[:2].Markdown()); diff != "" {
		t.Error(diff)
	}
}

func TestOnSetCanRefuseAndActsOnlyOnAWholeRequest(t *testing.T) {
	var file, loaded string
	var count int
	table := Table{
		Bind("file", &file, "first", "").OnSet(func(v Value) (func(), error) {
			if v.String == "bad" {
				return nil, errors.New("it is damaged")
			}
			return func() { loaded = file }, nil
		}),
		Bind("count", &count, 1, "", AtLeast(1)).Writable(),
	}
	if err := table.Apply(nil); err != nil {
		t.Fatal(err)
	}
	set := func(file string, count int) error {
		return table.Set(msgs.Parameter{Name: "file", Value: Of(file)}, msgs.Parameter{Name: "count", Value: Of(count)})
	}
	if err := set("bad", 2); err == nil || err.Error() != "parameter file: it is damaged" {
		t.Errorf("got %v", err)
	}
	if err := set("good", 0); err == nil || file != "first" || count != 1 || loaded != "" {
		t.Errorf("refusals left %q, %d and %q (%v)", file, count, loaded, err)
	}
	if err := set("good", 2); err != nil || loaded != "good" || count != 2 {
		t.Errorf("got %q and %d (%v)", loaded, count, err)
	}
}
