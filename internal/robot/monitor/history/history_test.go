package history

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// released returns models of format 1 that differ by their date.
func released(t *testing.T, day int) Model {
	t.Helper()
	model, err := Read("../../../../oodctl/testdata/warthog.yaml")
	must(t, err)
	model.values["model.fitted"] = param.Of(time.Date(2030, 1, day, 0, 0, 0, 0, time.UTC).Format(time.RFC3339))
	model, err = FromParams(model.values)
	must(t, err)
	model.Path = fmt.Sprint(day)
	return model
}

func TestOnlyTheLatestModelsAreKeptAndEachKeepsItsHash(t *testing.T) {
	directory, launched := t.TempDir(), released(t, 1)
	h := New(launched)
	for day := 2; day <= 7; day++ {
		h = h.Push(released(t, day))
		must(t, h.Save(directory))
	}
	if files, err := os.ReadDir(directory); err != nil || len(files) != depth+1 {
		t.Errorf("the directory holds %v (%v)", files, err)
	}
	h, err := Open(directory, launched)
	day := 7
	for ; err == nil; day-- {
		if want := released(t, day); h.Top().Hash != want.Hash || h.Top().Path != want.Path {
			t.Fatalf("got model %s, want %d", h.Top().Path, day)
		}
		h, err = h.Pop()
	}
	if day != 7-depth {
		t.Errorf("it ended before model %d: %v", day, err)
	}
}

func TestOpensAHistoryOfFormat1(t *testing.T) {
	directory := t.TempDir()
	must(t, os.CopyFS(directory, os.DirFS("testdata/v1")))
	launched, err := Read(filepath.Join(directory, "8b0a1d626dd4"+copySuffix))
	must(t, err)
	h, err := Open(directory, launched)
	must(t, err)
	var got []string
	for _, model := range h.models {
		got = append(got, fmt.Sprint(model.Hash, " ", model.Model.Info().Threshold, " ", model.Path))
	}
	want := "8b0a1d626dd4 3 , 94f3d224e561 5 /robot/model_5.yaml, e923995c22b2 6 /robot/model_6.yaml"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}

func TestASaveThatStopsHalfWayLeavesTheHistoryBefore(t *testing.T) {
	directory, launched, second, third := t.TempDir(), released(t, 1), released(t, 2), released(t, 3)
	h := New(launched).Push(second)
	must(t, h.Save(directory))
	must(t, os.Mkdir(filepath.Join(directory, third.Hash+copySuffix), 0o755))
	if h.Push(third).Save(directory) == nil {
		t.Fatal("a model was saved over a directory")
	}
	if h, err := Open(directory, launched); err != nil || h.Top().Hash != second.Hash {
		t.Errorf("got model %s (%v)", h.Top().Path, err)
	}
}

func TestACopyThatWasEditedIsNotTrusted(t *testing.T) {
	directory, launched, second := t.TempDir(), released(t, 1), released(t, 2)
	must(t, New(launched).Push(second).Save(directory))
	must(t, os.WriteFile(filepath.Join(directory, second.Hash+copySuffix), released(t, 3).Parameters().Marshal("edited"), 0o644))
	if h, err := Open(directory, launched); err == nil || !strings.Contains(err.Error(), "has changed") || h.Top().Hash != launched.Hash {
		t.Errorf("got model %s (%v)", h.Top().Path, err)
	}
}
