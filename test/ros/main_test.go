//go:build ros2

package ros

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// work holds the clone and the colcon workspaces, which the tests share.
var work string

func TestMain(m *testing.M) {
	if err := prepare(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	stopRouter, err := startZenohRouter()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer stopRouter()
	m.Run()
	if os.Getenv("OOD_ROS_WORK") == "" {
		os.RemoveAll(work)
	}
}

func prepare() (err error) {
	if os.Getenv("ROS_DISTRO") == "" {
		return errors.New("no ROS 2 is sourced; run `source /opt/ros/humble/setup.bash` first")
	}
	for _, tool := range []string{"ros2", "colcon", "git"} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("these checks need %s: %w", tool, err)
		}
	}
	if kept := os.Getenv("OOD_ROS_WORK"); kept != "" {
		work, err = filepath.Abs(kept)
	} else {
		work, err = os.MkdirTemp("", "ood-ros-")
	}
	if err != nil {
		return err
	}
	return cloneCheckout()
}

func clone() string { return filepath.Join(work, "src", "ood_monitor") }

// cloneCheckout makes a repository of the files that git would commit, so the
// checks see unsaved work, and nothing that is ignored.
func cloneCheckout() error {
	_, err := run("../..", []string{"CLONE=" + clone()}, "bash", "-eo", "pipefail", "-c", `
		rm -rf "$CLONE" && mkdir -p "$CLONE"
		git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$CLONE"
		cd "$CLONE"
		git init -q -b main && git add -A
		git -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false commit -q --no-verify -m snapshot`)
	return err
}

// run is for steps with no time limit of their own. It returns standard output.
func run(dir string, env []string, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s%s", program, strings.Join(args, " "), err, stdout, &stderr)
	}
	return string(stdout), nil
}

func mustRun(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	stdout, err := run(dir, env, program, args...)
	must(t, err)
	return stdout
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// installation is the package, ready to use.
type installation struct {
	prefix string
	env    []string // after its setup.bash
}

func sourced(prefix, setup string) (installation, error) {
	env, err := run("", nil, "bash", "-c", `source "$0" && env -0`, setup)
	return installation{prefix, strings.FieldsFunc(env, func(r rune) bool { return r == 0 })}, err
}

// builds has each transport's colcon build, made when a test first needs it.
var builds = map[string]func() (installation, error){
	"auto":    colconBuild("auto"), // rclgo where it compiles, and else rcl
	"rcl":     colconBuild("rcl", "--cmake-args", "-DOOD_TRANSPORT=rcl"),
	"fastdds": colconBuild("fastdds", "--cmake-args", "-DOOD_TRANSPORT=fastdds"),
	"mujoco":  colconBuild("mujoco", "--cmake-args", "-DOOD_MUJOCO=ON"),
}

// libraries names what a build needs that a ROS 2 may come without.
var libraries = map[string]string{"fastdds": "libfastcdr.so", "mujoco": "libmujoco.so"}

func colconBuild(name string, args ...string) func() (installation, error) {
	return sync.OnceValues(func() (installation, error) {
		install := filepath.Join(work, "install-"+name)
		args = append([]string{"build", "--base-paths", clone(), "--build-base", "build-" + name, "--install-base", install}, args...)
		if _, err := run(work, nil, "colcon", args...); err != nil {
			return installation{}, err
		}
		return sourced(filepath.Join(install, "ood_monitor"), filepath.Join(install, "setup.bash"))
	})
}

func build(t *testing.T, transport string) installation {
	t.Helper()
	if library, needsOne := libraries[transport]; needsOne {
		needLibrary(t, library)
	}
	in, err := builds[transport]()
	must(t, err)
	return in
}
