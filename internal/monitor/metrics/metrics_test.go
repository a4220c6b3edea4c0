package metrics

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/ood"
)

func alarmed() Snapshot {
	return Snapshot{
		Info: ood.Info{
			Features: []string{"amps"}, Signals: ood.Signals{{Name: "amps", Unit: "A"}}, Modes: []string{"empty", "\"} 1\n\xff"},
		},
		Status: ood.Status{State: ood.StateAlarm, Fallback: true, Mode: "empty", Shares: []float64{1}, Residuals: []float64{2.5}, Drift: []float64{0}},
		Counts: Counts{Alarms: 3},
	}
}

func serve(t *testing.T, first Snapshot) *Server {
	t.Helper()
	server, err := Serve("127.0.0.1:0", first)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server
}

func scrape(t *testing.T, server *Server) string {
	t.Helper()
	response, err := http.Get("http://" + server.Address() + "/metrics")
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

func TestAScrapeGivesTheSnapshotAndKeepsNamesAsText(t *testing.T) {
	first := alarmed()
	server := serve(t, first)
	first.Status.Residuals[0] = 0 // as the monitor's next step would
	text := scrape(t, server)
	for _, want := range []string{
		`state{state="alarm"} 1`, `state{state="normal"} 0`, `fault{fault="impossible values"} 0`, "fallback 1", "alarms_total 3", "alarms_total counter",
		`signal_residual{signal="amps",unit="A"} 2.5`, `mode{mode="empty"} 1`, `mode{mode="\"} 1\n?"} 0`,
	} {
		if !strings.Contains(text, "ood_monitor_"+want+"\n") {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}

func TestAnUpdateNeitherWaitsForAScrapeNorAllocates(t *testing.T) {
	server, next := serve(t, alarmed()), alarmed()
	next.Alarms = 4
	server.mutex.Lock()
	server.Update(&next)
	server.mutex.Unlock()
	if allocations := testing.AllocsPerRun(100, func() { server.Update(&next) }); allocations != 0 || server.snapshot().Alarms != 4 {
		t.Errorf("%g allocations, and %d alarms", allocations, server.snapshot().Alarms)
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

func TestTheRulesAndTheDashboardNameOnlyMetricsThatExist(t *testing.T) {
	served := scrape(t, serve(t, alarmed()))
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
