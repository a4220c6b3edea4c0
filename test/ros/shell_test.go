//go:build ros2

package ros

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/ros/loopback"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

// shell is a user's terminal: the package sourced, on a domain of its own.
type shell struct {
	*testing.T
	installation
	rmw    string
	domain *loopback.Domain
	home   string // ROS_HOME
}

func newShell(t *testing.T, in installation, rmw string) *shell {
	s := &shell{T: t, installation: in, rmw: rmw, domain: loopback.ForTest(t), home: t.TempDir()}
	s.env = slices.Concat(in.env, s.domain.Env(), []string{
		"RMW_IMPLEMENTATION=" + rmw, "ROS_HOME=" + s.home, "XDG_CONFIG_HOME=" + s.home, "PYTHONUNBUFFERED=1",
	})
	t.Cleanup(func() { s.ros2("daemon", "stop") }) // the tools start it as they need it
	return s
}

func (s *shell) start(args ...string) *stack.Process {
	s.Helper()
	return stack.Start(s, s.env, "ros2", args...)
}

// ros2 runs a command that must succeed, and returns what it printed.
func (s *shell) ros2(args ...string) string {
	s.Helper()
	p := s.start(args...)
	p.Succeed()
	return p.Output()
}

// until repeats a command, as discovery may be under way, until it prints all of wanted.
func (s *shell) until(wanted []string, args ...string) (output string) {
	s.Helper()
	stack.Await(s, "`ros2 "+strings.Join(args, " ")+"` to print "+strings.Join(wanted, ", "), func() bool {
		p := s.start(args...)
		p.Wait()
		output = p.Output()
		return !slices.ContainsFunc(wanted, func(text string) bool { return !strings.Contains(output, text) })
	})
	return output
}

// echo listens to a topic until it prints text.
func (s *shell) echo(text string, args ...string) string {
	s.Helper()
	p := s.start(append([]string{"topic", "echo"}, args...)...)
	defer p.Kill()
	p.AwaitOutput(text)
	return p.Output()
}

func (s *shell) launch(file string, args ...string) *stack.Process {
	s.Helper()
	return s.start(append([]string{"launch", "ood_monitor", file + ".launch.py"}, args...)...)
}

func (s *shell) config(name string) string {
	return filepath.Join(s.prefix, "share", "ood_monitor", "config", name)
}

// interrupt is Ctrl-C on a launch, after which none of its processes may be left.
func (s *shell) interrupt(launch *stack.Process) {
	s.Helper()
	launch.Signal(syscall.SIGINT)
	s.awaitEnd(launch)
}

func (s *shell) awaitEnd(launch *stack.Process) {
	s.Helper()
	launch.Succeed()
	output := launch.Output()
	// The launcher makes up 255 for a process that ends just as it passes SIGINT on,
	// and a ros2 command may answer Ctrl-C with 2.
	interrupted := false
	for line := range strings.Lines(output) {
		interrupted = interrupted || strings.Contains(line, "user interrupted")
		obeyed := strings.Contains(line, "exit code 255") || interrupted && strings.Contains(line, "exit code 2, cmd 'ros2 ")
		if strings.HasPrefix(line, "[ERROR]") && !obeyed {
			s.Errorf("a process failed, or had to be killed: %s", line)
		}
	}
	started := regexp.MustCompile(`process started with pid \[(\d+)\]`).FindAllStringSubmatch(output, -1)
	if len(started) == 0 {
		s.Error("the launch started nothing")
	}
	for _, match := range started {
		if pid, _ := strconv.Atoi(match[1]); !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			s.Errorf("process %d outlived the launch", pid)
		}
	}
}

func contains(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if !strings.Contains(output, text) {
			t.Errorf("no %q in:\n%s", text, output)
		}
	}
}

func lacks(t *testing.T, output string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(output, text) {
			t.Errorf("%q in:\n%s", text, output)
		}
	}
}
