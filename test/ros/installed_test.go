//go:build ros2

package ros

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const fastRTPS, cycloneDDS, zenoh = "rmw_fastrtps_cpp", "rmw_cyclonedds_cpp", "rmw_zenoh_cpp"

// need skips a test of something that the sourced ROS 2 lacks.
func need(t *testing.T, packages ...string) {
	t.Helper()
	for _, name := range packages {
		if !installed(name) {
			t.Skipf("%s is not installed", name)
		}
	}
}

func installed(name string) bool { return prefixOf(name) != "" }

func prefixOf(name string) string {
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		if _, err := os.Stat(filepath.Join(prefix, "share", "ament_index", "resource_index", "packages", name)); err == nil {
			return prefix
		}
	}
	return ""
}

// needLibrary skips a test unless the sourced ROS 2 or the system has a library to link.
func needLibrary(t *testing.T, file string) {
	t.Helper()
	sourced := filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH") + ":" + os.Getenv("CMAKE_PREFIX_PATH"))
	for _, prefix := range append(sourced, "/usr", "/usr/local") {
		for _, folder := range []string{"lib", "lib/*-linux-gnu"} {
			if found, _ := filepath.Glob(filepath.Join(prefix, folder, file)); len(found) > 0 {
				return
			}
		}
	}
	t.Skipf("%s is not installed", file)
}

// usualRMW is the first that is installed, starting with ROS 2's default.
func usualRMW(t *testing.T) string {
	t.Helper()
	known := []string{fastRTPS, cycloneDDS, zenoh}
	first := slices.IndexFunc(known, installed)
	if first < 0 {
		t.Fatalf("the sourced ROS 2 has none of %q", known)
	}
	return known[first]
}

// anywhere returns a shell for a test that depends on neither the build nor the rmw.
func anywhere(t *testing.T) *shell {
	t.Helper()
	if installed(fastRTPS) {
		return newShell(t, build(t, "fastdds"), fastRTPS)
	}
	return newShell(t, build(t, "auto"), usualRMW(t))
}

// everywhere runs a test for each build under each rmw that it can reach.
func everywhere(t *testing.T, test func(*shell)) {
	for _, pair := range []struct{ transport, rmw string }{
		{"auto", fastRTPS}, {"auto", cycloneDDS}, {"auto", zenoh}, {"fastdds", fastRTPS}, {"fastdds", cycloneDDS},
	} {
		t.Run(pair.transport+"/"+pair.rmw, func(t *testing.T) {
			need(t, pair.rmw)
			t.Parallel()
			test(newShell(t, build(t, pair.transport), pair.rmw))
		})
	}
}
