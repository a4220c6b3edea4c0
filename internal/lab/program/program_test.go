package program

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ood-monitor/ood_monitor/internal/core/response"
	"github.com/ood-monitor/ood_monitor/internal/lab/sim"
	"github.com/ood-monitor/ood_monitor/internal/lab/warehouse"
)

const fine = `echo '{"vx": 0.5, "wz": -1, "uncertainty": 0.25}'`

func started(t *testing.T, line string) *Policy {
	t.Helper()
	p := &Policy{Line: line, Timeout: time.Minute}
	t.Cleanup(p.Close)
	if err := p.Start(7); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestProgramSeesTheObservationAndIsHeard(t *testing.T) {
	seen := filepath.Join(t.TempDir(), "seen")
	p := started(t, `read -r o; echo "$o" > `+seen+"; "+fine)
	command, err := p.Command(warehouse.Observation{Forward: 0.3, ToStop: 2})
	if err != nil || command != (r2.Vec{X: 0.5, Y: -1}) || p.Uncertainty() != 0.25 {
		t.Errorf("got %v, %g, %v", command, p.Uncertainty(), err)
	}
	if text, _ := os.ReadFile(seen); !strings.HasPrefix(string(text), `{"episode":7,"time":0,"vx":0.3,`) || !strings.HasSuffix(string(text), "\"to_stop\":2}\n") {
		t.Errorf("it read %s", text)
	}
}

func TestEachFailureHasItsName(t *testing.T) {
	for then, want := range map[string]error{
		"sleep 600":                      ErrHung,
		`printf '{"vx": 1'; sleep 600`:   ErrHung,
		"exit 3":                         ErrDied,
		"kill -SEGV $$":                  ErrDied,
		"exec >&-; sleep 600":            ErrDied,
		`echo '{"vx": NaN, "wz": 0}'`:    sim.ErrNotFinite,
		`echo '{"vx": 0, "wz":-inf}'`:    sim.ErrNotFinite,
		`echo '{"vx": null, "wz": 0}'`:   sim.ErrNotFinite,
		`echo '{"vx": 1}'`:               ErrMalformed,
		"echo INFO: loading":             ErrMalformed,
		`head -c 100000 /dev/zero; echo`: ErrMalformed,
	} {
		p := started(t, "read o; "+fine+"; read o; "+then)
		if errors.Is(want, ErrHung) {
			p.Timeout = 20 * time.Millisecond // from the second answer on
		}
		if _, err := p.Command(warehouse.Observation{}); err != nil {
			t.Fatal(err)
		}
		if _, err := p.Command(warehouse.Observation{}); !errors.Is(err, want) || then == "exit 3" && !strings.Contains(err.Error(), "status 3") {
			t.Errorf("%s: got %v, want %v", then, err, want)
		}
	}
}

func TestFailureEndsOneEpisodeAndTheNextGetsANewProcess(t *testing.T) {
	response := response.Response{Gain: 1, TimeConstant: 0.1}
	p := started(t, `while read -r o; do case $o in '{"episode":1,'*) exit 1;; esac; `+fine+"; done")
	velocity := warehouse.Velocity{Response: response}
	trial := warehouse.Identified{Rate: 5, Forward: velocity, Turn: velocity}.Robot(1).Trial(p)
	trial.OpenSteps = 5
	episodes, err := trial.Run(3)
	if err != nil || episodes[0].Err != nil || episodes[1].Outcome != sim.Failed || !errors.Is(episodes[1].Err, ErrDied) || episodes[2].Steps != 5 {
		t.Errorf("got %+v, %v", episodes, err)
	}
}

func TestCloseLeavesNoChildBehind(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	p := &Policy{Line: "sleep 600 & read o; " + fine, Timeout: time.Minute, Stderr: writer}
	if err := errors.Join(p.Start(0), writer.Close(), reader.SetDeadline(time.Now().Add(time.Minute))); err != nil {
		t.Fatal(err)
	}
	if _, err := p.Command(warehouse.Observation{}); err != nil {
		t.Fatal(err)
	}
	p.Close()
	// The pipe ends only once the child, which holds it too, is gone.
	if _, err := io.ReadAll(reader); err != nil {
		t.Error(err)
	}
}
