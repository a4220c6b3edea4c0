package metrics

import (
	"encoding/gob"
	"errors"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rs/zerolog"

	"github.com/ood-monitor/ood_monitor/ood"
)

func TestAnUpdateIsACopyAndNeitherWaitsForTheServerNorAllocates(t *testing.T) {
	feed := &Feed{updated: make(chan struct{}, 1)}
	next := Snapshot{Status: ood.Status{Score: math.NaN(), Residuals: []float64{2.5}}}
	if allocations := testing.AllocsPerRun(100, func() { feed.Update(&next) }); allocations != 0 {
		t.Errorf("%g allocations", allocations)
	}
	next.Status.Residuals[0] = 0 // as the monitor's next step would
	server, pipe := io.Pipe()
	defer server.Close()
	go feed.send(t.Context(), pipe) //nolint:errcheck // it ends with the test
	var got Snapshot
	if err := gob.NewDecoder(server).Decode(&got); err != nil || got.Status.Residuals[0] != 2.5 || !math.IsNaN(got.Status.Score) {
		t.Errorf("got %+v, %v", got.Status, err)
	}
	for feed.mutex.TryLock() { // until a send is stuck on the server, which reads no more
		feed.mutex.Unlock()
		feed.Update(&next)
	}
	feed.Update(&next)
}

func TestAMissingServerIsNamedAndHoldsNoPort(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	for range 2 {
		if _, err := Start(free.Addr().String(), filepath.Join(t.TempDir(), Program), zerolog.Nop()); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnAddressIsLoopbackUnlessItNamesAHost(t *testing.T) {
	for text, want := range map[string]string{
		"9464": "127.0.0.1:9464", ":9464": "127.0.0.1:9464", "0.0.0.0:9464": "0.0.0.0:9464", "[::1]:1": "[::1]:1",
		"robot": "", "robot:": "", ":70000": "", "http://robot:1": "",
	} {
		if got, err := Address(text); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gave %q, %v", text, got, err)
		}
	}
}

// Merely linking them would add a quarter to the monitor's memory.
func TestTheMonitorLinksNeitherHTTPNorPrometheus(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", "../../../../ood_monitor_node").Output()
	if found := regexp.MustCompile(`net/http|prometheus`).Find(packages); err != nil || found != nil {
		t.Errorf("it links %q (%v)", found, err)
	}
}
