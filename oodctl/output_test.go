package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/plaincsv"
	"github.com/ood-monitor/ood_monitor/internal/desk/scratch"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
	"github.com/ood-monitor/ood_monitor/ood"
)

func TestOutputMayNotReplaceAnInputOrAnotherOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.Mkdir("bag", 0o755), os.WriteFile("bag/0.mcap", nil, 0o644),
		os.WriteFile("log.csv", nil, 0o644), os.WriteFile("old.csv", nil, 0o644), os.Symlink("log.csv", "link.csv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		outputs []string
		refused bool
	}{
		{[]string{"./log.csv"}, true},
		{[]string{"link.csv"}, true},
		{[]string{"bag/0.mcap"}, true},
		{[]string{"new", "bag/../new"}, true},
		{[]string{"", ""}, false},
		{[]string{"old.csv", "bag/report.html"}, false},
	} {
		var outputs []output
		for _, path := range c.outputs {
			outputs = append(outputs, scoresKind.at(path))
		}
		if err := checkOutputs([]string{"log.csv", "bag"}, outputs...); (err != nil) != c.refused {
			t.Errorf("%q: got %v", c.outputs, err)
		}
	}
}

func TestNoOutputReplacesALogOfAnyFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	drive := bagtest.Drive(3)
	logs := map[string]string{
		"b_0.mcap": "", "metadata.yaml": "rosbag2_bagfile_information: {}\n",
		"renamed": string(bagtest.MCAP(t, bagtest.Layout{}, drive)), "a.db3-wal": "7\x7f\x06\x82\x00", "flight.ulg": "ULog\x01\x125\x01\x00",
		"plain.csv": "time,vx\n0,1\n", "mapped.txt": "Drive 2\r\nt;speed\r\n0,5;1,5\r\n", "named.tsv": "robot\tspeed\nr1\t-1e-3\n",
		"quoted.csv": "\"t\",\"v\"\n\"0.1\",\"2\"\n", "utf16.csv": "\xff\xfet\x00,\x00", "log.csv.gz": "\x1f\x8b\x08\x00",
		"echo.txt": "header:\n  stamp:\n    sec: 1\n---\n", "wide.csv": strings.Repeat("/odom/twist/x,", 9000) + "t\n,,3,\n",
	}
	for name, content := range logs {
		bagtest.SaveIn(t, ".", name, []byte(content))
	}
	for name, content := range logs {
		for _, err := range []error{
			checkOutputs(nil, scoresKind.at(name)), writeOutput(modelKind.at(name), writing(nil)),
			writeSimulatedLog(name, ood.Log{}),
		} {
			if now, _ := os.ReadFile(name); err == nil || !strings.Contains(err.Error(), "name another output") ||
				string(now) != content {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
	if checkOutputs(nil, scoresKind.at("b_1.mcap")) == nil {
		t.Error("a file that would pass for the bag's next part is allowed")
	}
}

func TestAnOutputReplacesOnlyAFileOfItsOwnKind(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "simulate", "--episodes", "5", "-o", "in.csv")
	succeed(t, "fit", "in.csv", "--method", "gaussian", "-o", "in.yaml")
	commands := map[string][]string{
		"run.csv":     {"simulate", "--episodes", "1", "-o"},
		"model.yaml":  {"fit", "in.csv", "--method", "gaussian", "-o"},
		"scores.csv":  {"score", "in.csv", "--model", "in.yaml", "-o"},
		"score.html":  {"score", "in.csv", "--model", "in.yaml", "--report"},
		"world.yaml":  {"identify", "in.csv", "-o"},
		"ranges.yaml": {"identify", "in.csv", "--ranges"},
	}
	for own, command := range commands {
		succeed(t, append(command, own)...)
		succeed(t, append(command, own)...)
	}
	log, _ := os.ReadFile("run.csv")
	for name, content := range map[string]string{
		"notes.txt": "Call Ann.\n", "page.html": "<!DOCTYPE html>\n", "hand.yaml": "format_version: 1\ngain: 1.1\n",
		"nav2.yaml": "amcl:\n  ros__parameters:\n    alpha1: 0.2\n", "photo.png": "\x89PNG\r\n",
		"robot.csv": strings.Replace(string(log), plaincsv.Simulated, "remark", 1),
	} {
		bagtest.SaveIn(t, ".", name, []byte(content))
	}
	if err := os.MkdirAll("in/robot", 0o755); err != nil {
		t.Fatal(err)
	}
	bagtest.SaveIn(t, "in/robot", "day.csv", log)
	commands["no fleet report"] = []string{"fleet", "in", "--model", "in.yaml", "--report"}
	commands["no policy"] = []string{"train", "-o"}
	names, _ := filepath.Glob("[^i]*")
	for own, command := range commands {
		for _, name := range slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == own }) {
			before, _ := os.ReadFile(name)
			got := oodctl(append(command, name)...)
			after, _ := os.ReadFile(name)
			if got.status != exitFailed || !strings.Contains(got.stderr, "that oodctl wrote") || !bytes.Equal(before, after) {
				t.Errorf("%v %s: got %+v", command, name, got)
			}
		}
	}
}

func TestAPictureBearsItsMarkAndStillOpens(t *testing.T) {
	path := filepath.Join(t.TempDir(), "picture.png")
	draw := func(w io.Writer) error { return png.Encode(w, image.NewGray(image.Rect(0, 0, 3, 2))) }
	if err := errors.Join(writePicture(path, draw), writePicture(path, draw)); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(path)
	if picture, err := png.Decode(bytes.NewReader(content)); err != nil || picture.Bounds().Dx() != 3 {
		t.Errorf("got %v", err)
	}
}

func TestTeachKeepsTheParentsParametersBesideThoseOfTheFileItReplaces(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "simulate", "--episodes", "20", "-o", "run.csv")
	succeed(t, "fit", "run.csv", "-o", "model.yaml")
	model, _ := os.ReadFile("model.yaml")
	bagtest.SaveIn(t, ".", "model.yaml",
		fmt.Appendf(nil, "%s    severe_score: 15.0\n    envelope: {horizon: 2.0}\n", model))
	bagtest.SaveIn(t, ".", "taught.yaml", fmt.Appendf(nil, "%s    shadow: true\n    envelope.horizon: 3.0\n"+
		"ood_mux:\n  ros__parameters:\n    limit: {speed: 0.1}\n", model))
	succeed(t, "teach", "model.yaml", "run.csv", "-o", "taught.yaml")
	file, err := param.ReadFile("taught.yaml")
	values, errValues := file.For("/ood_mux")
	if err := errors.Join(err, errValues); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"severe_score": "15.0", "envelope.horizon": "2.0", "shadow": "true",
		"limit.speed": "0.1"} {
		if got := param.Format(values[name]); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestRefitKeepsParametersAddedByHand(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "simulate", "--episodes", "5", "-o", "run.csv")
	succeed(t, "fit", "run.csv", "--fpr", "0.01", "-o", "model.yaml")
	first, _ := os.ReadFile("model.yaml")
	const added = "    shadow: true # until March\nood_mux:\n  ros__parameters:\n    limit: {speed: 0.1}\n"
	bagtest.SaveIn(t, ".", "model.yaml", append(first, added...))

	got := succeed(t, "fit", "run.csv", "--window", "7", "-o", "model.yaml")
	second, _ := os.ReadFile("model.yaml")
	for _, want := range []string{"shadow: true # until March", "ood_mux:\n  ros__parameters:\n    limit: {speed: 0.1}", "model.window: 7"} {
		if !strings.Contains(string(second), want) {
			t.Errorf("%q is not in\n%s", want, second)
		}
	}
	if !strings.Contains(got.stderr, "keeping limit, shadow") {
		t.Errorf("the notices are %q", got.stderr)
	}
	succeed(t, "score", "run.csv", "--model", "model.yaml")

	bagtest.SaveIn(t, ".", "model.yaml", append(second, "  oops: ["...))
	if got := oodctl("fit", "run.csv", "--window", "7", "-o", "model.yaml"); got.status != exitFailed || !strings.Contains(got.stderr, "would be lost") {
		t.Errorf("over a file with a slip in it: got %+v", got)
	}
}

func TestASignalLeavesNoTemporaryFile(t *testing.T) {
	const variable = "OOD_TEST_OUTPUT"
	if path := os.Getenv(variable); path != "" { // the process that is interrupted
		scratch.RemoveOnSignal()
		_, _ = scratch.Folder()
		t.Fatal(writeOutput(scoresKind.at(path), func(io.Writer) error {
			fmt.Println("writing")
			_, err := io.ReadAll(os.Stdin)
			return err
		}))
	}
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if signal.Ignored(s) { // by whatever started the tests, and so by the child
			continue
		}
		folder := t.TempDir()
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "TMPDIR="+folder, variable+"="+filepath.Join(folder, "out"))
		_, errIn := child.StdinPipe()
		out, errOut := child.StdoutPipe()
		if err := errors.Join(errIn, errOut, child.Start()); err != nil {
			t.Fatal(err)
		}
		_, err := out.Read(make([]byte, 1))
		during, _ := os.ReadDir(folder)
		err = errors.Join(err, child.Process.Signal(s))
		_ = child.Wait()
		if after, _ := os.ReadDir(folder); err != nil || len(during) != 2 || len(after) != 0 || child.ProcessState.Sys().(syscall.WaitStatus).Signal() != s {
			t.Errorf("%v: %v became %v, and it ended with %v (%v)", s, during, after, child.ProcessState, err)
		}
	}
}

func TestFailedOutputLeavesTheOldFileAndNothingElse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(path, []byte(scoresKind.mark), 0o644); err != nil {
		t.Fatal(err)
	}
	err := writeOutput(scoresKind.at(path), func(w io.Writer) error {
		_, err := io.WriteString(w, "half")
		return errors.Join(err, io.ErrUnexpectedEOF)
	})
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, io.ErrUnexpectedEOF) || string(content) != scoresKind.mark || len(entries) != 1 {
		t.Errorf("error %v, content %q, files %v", err, content, entries)
	}
}

func TestOutputGoesThroughAPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o644); err != nil {
		t.Fatal(err)
	}
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	err = writeOutput(scoresKind.at(path), func(w io.Writer) error {
		_, err := io.WriteString(w, "rows")
		return err
	})
	if got, _ := io.ReadAll(reader); err != nil || string(got) != "rows" {
		t.Errorf("error %v, read %q", err, got)
	}
}
