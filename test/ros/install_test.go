//go:build ros2

package ros

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestColconBuildsOnTheChosenTransport(t *testing.T) {
	for transport, library := range map[string]string{"auto": "[librcl.so]", "rcl": "[librcl.so]", "fastdds": "[libfast"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			nodes := filepath.Join(build(t, transport).prefix, "lib", "ood_monitor")
			for _, node := range []string{"ood_monitor_node", "mux_node", "sim_bridge", "ood_check"} {
				contains(t, mustRun(t, nodes, nil, "readelf", "--dynamic", node), library)
			}
			contains(t, mustRun(t, nodes, nil, "./ood_exporter", "--version"), "ood_exporter")
			modules := mustRun(t, nodes, nil, "go", "version", "-m", "mux_node")
			if want := transport == "auto" && os.Getenv("ROS_DISTRO") <= "jazzy"; strings.Contains(modules, "tiiuae/rclgo") != want {
				t.Errorf("want rclgo: %v, but the mux holds:\n%s", want, modules)
			}
			if changes := mustRun(t, clone(), nil, "git", "status", "--short", "--ignored"); changes != "" {
				t.Errorf("the build wrote into the clone:\n%s", changes)
			}
		})
	}
}

func TestEachBindingPassesTheConformanceSuite(t *testing.T) {
	for binding, flags := range map[string][]string{"auto": nil, "rcl": {"-tags=rcl"}} {
		for _, rmw := range []string{fastRTPS, cycloneDDS, zenoh} {
			t.Run(binding+"/"+rmw, func(t *testing.T) {
				need(t, rmw)
				test := slices.Concat([]string{"go", "test", "-count=1", "-trimpath"}, flags, []string{"./internal/..."})
				mustRun(t, filepath.Join(clone(), "rclgo"), []string{"RMW_IMPLEMENTATION=" + rmw}, "../scripts/with-rcl", test...)
			})
		}
	}
}

// The tests of the Go packages are only listed here, since `make test` runs them.
func TestColconTestRunsTheTransportsTestsAndListsTheRest(t *testing.T) {
	for _, transport := range []string{"auto", "fastdds"} {
		t.Run(transport, func(t *testing.T) {
			build(t, transport)
			colconTest := func(ctestArgs ...string) string {
				return mustRun(t, work, nil, "colcon", slices.Concat([]string{
					"test", "--base-paths", clone(), "--build-base", "build-" + transport,
					"--install-base", "install-" + transport, "--return-code-on-test-failure",
					"--event-handlers", "console_direct+", "--ctest-args",
				}, ctestArgs)...)
			}
			contains(t, colconTest("-N"), ": go_packages\n", `"./..."`)
			contains(t, colconTest("-R", "transport"), "ok  \t", "0 tests failed out of 1")
		})
	}
}

func TestCMakeRefusesAnOldGo(t *testing.T) {
	dir := t.TempDir()
	old := filepath.Join(dir, "go")
	must(t, os.WriteFile(old, []byte("#!/bin/sh\necho go version go1.18.1 linux/amd64\n"), 0o700))
	_, err := run(dir, nil, "cmake", "-S", clone(), "-B", "build", "-DGO="+old)
	if err == nil {
		t.Fatal("CMake accepted Go 1.18")
	}
	contains(t, err.Error(), "needs Go 1.", "go1.18.1")
}

// demo runs oodctl with no ROS 2 in its environment, far from any checkout.
func demo(t *testing.T, oodctl string) {
	t.Helper()
	contains(t, mustRun(t, t.TempDir(), nil, "env", "-i", oodctl, "demo"), "crashes", "goals")
}

// Nothing here can reach the network: git may use only files, and the local module
// cache is the proxy.
func TestGoInstallFromAGitURLRunsTheDemo(t *testing.T) {
	const module = "github.com/ood-monitor/ood_monitor"
	mustRun(t, clone(), []string{"GOWORK=off"}, "go", "mod", "download")
	cache := strings.TrimSpace(mustRun(t, "", nil, "go", "env", "GOMODCACHE"))
	dir := t.TempDir()
	mustRun(t, dir, []string{
		"GOPRIVATE=" + module, "GONOPROXY=" + module, "GOPROXY=file://" + cache + "/cache/download", "GOSUMDB=off",
		"GOWORK=off", "GOBIN=" + dir, "GOMODCACHE=" + t.TempDir(), "CGO_ENABLED=0",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + clone() + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", "-trimpath", "-modcacherw", module+"/oodctl@main")
	demo(t, filepath.Join(dir, "oodctl"))
}

func TestTarballRunsWhereverItIsUnpacked(t *testing.T) {
	for name, env := range map[string][]string{"with_ros": nil, "standalone": {"ROS_DISTRO="}} {
		t.Run(name, func(t *testing.T) {
			if name == "standalone" {
				needLibrary(t, libraries["fastdds"])
			}
			t.Parallel()
			tarball := strings.TrimSpace(mustRun(t, clone(), env, "scripts/dist", t.TempDir()))
			prefix := t.TempDir()
			mustRun(t, prefix, nil, "tar", "--strip-components=1", "-xf", tarball)
			demo(t, filepath.Join(prefix, "bin", "oodctl"))
			contains(t, mustRun(t, prefix, nil, "lib/ood_monitor/ood_exporter", "--version"), "ood_exporter")
			contains(t, mustRun(t, prefix, nil, "cat", "LIBRARIES.txt"), "libc.so")

			in, err := sourced(prefix, filepath.Join(prefix, "setup.bash"))
			must(t, err)
			s := newShell(t, in, usualRMW(t))
			contains(t, s.ros2("pkg", "prefix", "ood_monitor"), prefix)
			launch, _ := s.simulate()
			launch.AwaitOutput("the monitor raised the fallback flag")
			s.interrupt(launch)
		})
	}
}
