package exporter

import (
	"encoding/gob"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/robot/monitor/metrics"
	"github.com/ood-monitor/ood_monitor/ood"
)

func alarmed() metrics.Snapshot {
	return metrics.Snapshot{
		Info: ood.Info{
			Signals: []ood.Signal{{Name: "amps", Unit: "A"}}, Modes: []string{"empty", "\"} 1\n\xff"},
		},
		Status: ood.Status{State: ood.StateAlarm, Fallback: true, Mode: "empty", Shares: []float64{1}, Residuals: []float64{2.5}, Drift: []float64{0}},
		Counts: metrics.Counts{Alarms: 3},
	}
}

// scrape serves some snapshots, and returns the metrics after the last.
func scrape(t *testing.T, snapshots ...metrics.Snapshot) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	in, out := io.Pipe()
	ended := make(chan error)
	go func() { ended <- Serve(listener, in) }()
	defer func() {
		if err := errors.Join(out.Close(), <-ended); err != nil {
			t.Error(err)
		}
	}()
	encoder := gob.NewEncoder(out)
	for _, s := range append(snapshots, snapshots[len(snapshots)-1]) { // a write ends once the one before is in force
		if err := encoder.Encode(s); err != nil {
			t.Fatal(err)
		}
	}
	response, err := http.Get("http://" + listener.Addr().String() + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s, %v:\n%s", response.Status, err, text)
	}
	return string(text)
}

func TestAScrapeGivesTheLatestSnapshotAndKeepsNamesAsText(t *testing.T) {
	earlier := alarmed()
	earlier.Unsaved = true
	text := scrape(t, earlier, alarmed())
	for _, want := range []string{
		`state{state="alarm"} 1`, `state{state="normal"} 0`, `fault{fault="impossible values"} 0`, "fallback 1", "unsaved 0", "alarms_total 3", "alarms_total counter",
		`signal_residual{signal="amps",unit="A"} 2.5`, `mode{mode="empty"} 1`, `mode{mode="\"} 1\n?"} 0`,
	} {
		if !strings.Contains(text, "ood_monitor_"+want+"\n") {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}

func TestTheRulesAndTheDashboardNameOnlyMetricsThatExist(t *testing.T) {
	served := scrape(t, alarmed())
	for _, file := range []string{"prometheus_rules.yaml", "grafana_dashboard.json"} {
		text, err := os.ReadFile("../../../config/" + file)
		names := regexp.MustCompile(`ood_monitor_\w+`).FindAllString(string(text), -1)
		if err != nil || len(names) == 0 {
			t.Fatalf("%s names no metric (%v)", file, err)
		}
		for _, name := range names {
			if !strings.Contains(served, "# TYPE "+name+" ") {
				t.Errorf("%s names %s", file, name)
			}
		}
	}
}
