//go:build ros2

package ros

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// startZenohRouter starts a router on loopback, if rmw_zenoh is installed, and points
// every later process at it alone. The tests share it, and their domains keep them apart.
func startZenohRouter() (stop func(), err error) {
	if !installed(zenoh) {
		return func() {}, nil
	}
	free, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	const confined = `scouting/multicast/enabled=false;listen/endpoints=["tcp/%s"];connect/endpoints=[%s]`
	router := exec.Command(filepath.Join(prefixOf(zenoh), "lib", zenoh, "rmw_zenohd"))
	router.Env = append(os.Environ(), "ZENOH_CONFIG_OVERRIDE="+fmt.Sprintf(confined, free.Addr(), ""))
	router.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	sessions := fmt.Sprintf(confined, "127.0.0.1:0", `"tcp/`+free.Addr().String()+`"`)
	return func() { _ = router.Process.Kill() }, errors.Join(free.Close(), os.Setenv("ZENOH_CONFIG_OVERRIDE", sessions), router.Start())
}
