package ros

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

func nodeFrom(t *testing.T, commandLine string, logs io.Writer) *Node {
	t.Helper()
	n, err := newNode("mux", nil, strings.Fields(commandLine), logs)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func parameterFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "params.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTakesACommandLineFromLaunch(t *testing.T) {
	file := parameterFile(t, "/r1/safe: {ros__parameters: {early: 2, late: 2}}")
	n := nodeFrom(t, "--ros-args --log-level r1.safe:=debug --log-level WARN --log-level rcl:=error -e /x --disable-rosout-logs -- "+
		"--ros-args -r __node:=safe -r __ns:=/r1 -p early:=1 -p use_sim_time:=True --params-file "+file+
		" -p safe:late:=3 -p other:late:=4 -p url:=a:=b --ros-args", io.Discard)
	if n.Identity != (Identity{Name: "safe", Namespace: "/r1", Enclave: "/x"}) || n.Log.GetLevel() != zerolog.DebugLevel {
		t.Errorf("got %+v at level %v", n.Identity, n.Log.GetLevel())
	}
	want := param.Values{"early": param.Of(2), "late": param.Of(3), "use_sim_time": param.Of(true), "url": param.Of("a:=b")}
	if diff := cmp.Diff(want, n.Overrides()); diff != "" {
		t.Error(diff)
	}
}

func TestWarnsOfAFileKeyedForAnotherNode(t *testing.T) {
	var logs bytes.Buffer
	nodeFrom(t, "-r __ns:=/r1 --params-file "+parameterFile(t, "mux: {ros__parameters: {x: 1}}"), &logs)
	if got := logs.String(); !strings.Contains(got, "nothing for /r1/mux") || !strings.Contains(got, `["/mux"]`) {
		t.Errorf("logged %s", got)
	}
}

func TestNamesABadArgument(t *testing.T) {
	for commandLine, want := range map[string]string{
		"--model m.yaml":            `unknown argument "--model"`,
		"-p":                        "-p needs a value",
		"-p x=1":                    "want name:=value",
		"-p x:=[[1]]":               "nested arrays",
		"-r odom":                   "want from:=to",
		"-r __node:=a/b":            "not a node name",
		"-r __ns:=r1":               "not a namespace",
		"--log-level loud":          "want debug, info",
		"--params-file absent.yaml": "absent.yaml: no such file",
	} {
		if _, err := newNode("mux", nil, strings.Fields(commandLine), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", commandLine, err, want)
		}
	}
}

func TestResolvesNamesAsRclDoes(t *testing.T) {
	for _, c := range []struct{ commandLine, name, want string }{
		{"", "odom", "/odom"},
		{"", "~/mode", "/mux/mode"},
		{"-r __ns:=/r1", "a/odom", "/r1/a/odom"},
		{"-r __ns:=/r1", "/clock", "/clock"},
		{"-r __ns:=/r1 -r __name:=safe", "~/mode", "/r1/safe/mode"},
		{"-r __ns:=/r1", "{ns}/{node}_x", "/r1/mux_x"},
		{"-r __ns:=/r1 -r odom:=wheels", "odom", "/r1/wheels"},
		{"-r __ns:=/r1 -r /r1/odom:=/wheels", "odom", "/wheels"},
		{"-r __ns:=/r1 -r /odom:=/wheels", "odom", "/r1/odom"},
		{"-r mux/mode:=m", "~/mode", "/m"},
		{"-r a:=b -r a:=c -r b:=d", "a", "/b"},
		{"-r other:a:=b -r mux:a:=c", "a", "/c"},
		{"-r rosservice://a:=b -r mux:rostopic://a:=c", "a", "/c"},
		{"a:=b", "a", "/b"},
		{"", "a//b", ""},
		{"", "", ""},
		{"-r a:=1b", "a", ""},
	} {
		got, err := nodeFrom(t, c.commandLine, io.Discard).Resolve(c.name)
		if got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%q with %q: got %q, %v; want %q", c.name, c.commandLine, got, err, c.want)
		}
	}
}
