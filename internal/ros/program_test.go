package ros_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/cli"
	"github.com/ood-monitor/ood_monitor/internal/ros"
	"github.com/ood-monitor/ood_monitor/internal/ros/memory"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
)

// runAsNode makes this test binary a node's main instead.
const runAsNode = "ROS_TEST_RUN_AS_NODE"

func TestMain(m *testing.M) {
	if os.Getenv(runAsNode) == "" {
		if signal.Ignored(syscall.SIGHUP) { // under nohup; a signal that we catch is not ignored by a child
			signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
		}
		os.Exit(m.Run())
	}
	program(func(n *ros.Node) {
		n.OnClose(func() { fmt.Print("closed") })
		n.Log.Info().Msg("running")
		fmt.Println("ready")
		if n.Name == "failing" {
			n.Every(time.Second, func() { n.Quit(errors.New("it broke")) })
		}
	}, param.Bind("speed", new(float64), 1, "Top speed.")).Main(new(memory.Graph).Dial)
}

func nodeProcess(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), runAsNode+"=1")
	return cmd
}

func TestStopsCleanlyOnASignal(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		cmd := nodeProcess(t)
		pipe, err := cmd.StdoutPipe()
		if err := errors.Join(err, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		output := bufio.NewReader(pipe)
		_, readyErr := output.ReadString('\n')
		signalErr := cmd.Process.Signal(signal)
		rest, readErr := io.ReadAll(output)
		if err := errors.Join(readyErr, signalErr, readErr, cmd.Wait()); err != nil || string(rest) != "closed" {
			t.Errorf("%v: got %q, %v", signal, rest, err)
		}
	}
}

func TestHelpListsTheParameters(t *testing.T) {
	output, err := nodeProcess(t, "--help").Output()
	if err != nil || !strings.Contains(string(output), "speed (double, default 1.0)\n      Top speed.") {
		t.Errorf("got %s, %v", output, err)
	}
}

func TestPrintsTheVersion(t *testing.T) {
	if output, err := nodeProcess(t, "--version").Output(); err != nil || string(output) != "node "+cli.Version+"\n" {
		t.Errorf("got %s, %v", output, err)
	}
}

func TestAWrongCommandLineExitsWithStatus2(t *testing.T) {
	for _, args := range []string{"--model m.yaml", "-p", "-p x=1", "-p x:=[", "-r odom", "-r __node:=a/b", "-r __ns:=r1", "--log-level loud"} {
		cmd := nodeProcess(t, strings.Fields(args)...)
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != cli.ExitUsage {
			t.Errorf("%s: got %s, %v", args, output, cmd.ProcessState)
		}
	}
}

func TestABadParameterEndsTheProcess(t *testing.T) {
	cmd := nodeProcess(t, "--ros-args", "-p", "speed:=fast")
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 || !strings.HasPrefix(string(output), "node: parameter speed: wants type double") {
		t.Errorf("got %s, %v", output, cmd.ProcessState)
	}
}

func TestALaterFailureHasItsOwnStatusAndLogLinesAreDated(t *testing.T) {
	cmd := nodeProcess(t, "-r", "__node:=failing")
	var said strings.Builder
	cmd.Stderr = &said
	_ = cmd.Run() // the status is checked below
	want := regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}\S+ INF running.*\nnode: it broke\n$`)
	if cmd.ProcessState.ExitCode() != 3 || !want.MatchString(said.String()) {
		t.Errorf("got %q, %v", &said, cmd.ProcessState)
	}
}
