//go:build fastdds

package dds

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/ood-monitor/ood_monitor/test/stack"
)

// announced returns the loopback address that a process logs after a pattern.
func announced(t *testing.T, process *stack.Process, pattern string) string {
	t.Helper()
	var match []string
	stack.Await(t, "an address after "+pattern, func() bool {
		match = regexp.MustCompile(pattern + `(127\.0\.0\.1:[1-9]\d+)\D`).FindStringSubmatch(process.Output())
		return match != nil
	})
	return match[1]
}

func get(t *testing.T, address, path string) string {
	t.Helper()
	response, err := http.Get("http://" + address + path)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}

// child waits for a process to have one child, and returns its id.
func child(t *testing.T, parent *stack.Process) (pid int) {
	t.Helper()
	stack.Await(t, "a child process", func() bool {
		statuses, err := filepath.Glob("/proc/[0-9]*/status")
		must(t, err)
		for _, path := range statuses {
			if text, _ := os.ReadFile(path); strings.Contains(string(text), fmt.Sprintf("\nPPid:\t%d\n", parent.PID())) {
				pid, _ = strconv.Atoi(filepath.Base(filepath.Dir(path)))
			}
		}
		return pid != 0
	})
	return pid
}

func TestTheMonitorOutlivesItsMetricsServerAndNotTheOtherWayRound(t *testing.T) {
	t.Parallel()
	c := drivingCart(t, "-p metrics_address:=:0")
	target := announced(t, c.monitor, "serving http://")
	frozen := child(t, c.monitor)
	must(t, syscall.Kill(frozen, syscall.SIGSTOP))
	c.change(0.5)

	must(t, syscall.Kill(frozen, syscall.SIGKILL))
	c.monitor.AwaitOutput("ood_exporter ended")
	if text := get(t, target, "/metrics"); !strings.Contains(text, "ood_monitor_alarms_total 1\n") {
		t.Errorf("the new server says:\n%s", text)
	}

	must(t, syscall.Kill(child(t, c.monitor), syscall.SIGSTOP))
	c.monitor.Kill()
	stack.Await(t, "the port to be free", func() bool {
		listener, err := net.Listen("tcp", target)
		return err == nil && listener.Close() == nil
	})
}

func TestPrometheusScrapesAMonitorAndFiresOnItsAlarm(t *testing.T) {
	for _, program := range []string{"prometheus", "promtool"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not on the PATH")
		}
	}
	t.Parallel()
	c := drivingCart(t, "-p metrics_address:=:0")
	target := announced(t, c.monitor, "serving http://")
	lint := exec.Command("promtool", "check", "metrics")
	lint.Stdin = strings.NewReader(get(t, target, "/metrics"))
	_, err := output(lint)
	must(t, err)

	rules, err := filepath.Abs("../../config/prometheus_rules.yaml")
	must(t, err)
	config := filepath.Join(t.TempDir(), "prometheus.yaml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `
global: {scrape_interval: 500ms, evaluation_interval: 500ms}
rule_files: [%q]
scrape_configs: [{job_name: ood_monitor, static_configs: [{targets: [%q]}]}]
`, rules, target), 0o644))
	_, err = output(exec.Command("promtool", "check", "config", config))
	must(t, err)
	process := stack.Start(t, nil, "prometheus", "--config.file="+config, "--storage.tsdb.path="+t.TempDir(), "--web.listen-address=127.0.0.1:0")
	server := announced(t, process, `Listening on".* address=`)
	query := func(expression string) string {
		return get(t, server, "/api/v1/query?query="+url.QueryEscape(expression))
	}
	finds := func(expression string) bool { return strings.Contains(query(expression), `"value"`) }

	stack.Await(t, "a scrape", func() bool { return finds("ood_monitor_driving_seconds_total > 0") })
	if firing := `ALERTS{alertstate="firing"}`; finds(firing) {
		t.Errorf("before the change: %s", query(firing))
	}
	c.change(0.5)
	stack.Await(t, "the alert", func() bool { return finds(`ALERTS{alertname="OodMonitorAlarm",alertstate="firing"}`) })

	dashboard, err := os.ReadFile("../../config/grafana_dashboard.json")
	must(t, err)
	variables := strings.NewReplacer("$robot", ".*", "$__range", "1m", "$__rate_interval", "1m")
	for _, match := range regexp.MustCompile(`"expr": ("(\\.|[^"])*")`).FindAllStringSubmatch(variables.Replace(string(dashboard)), -1) {
		expression, err := strconv.Unquote(match[1])
		must(t, err)
		stack.Await(t, "data for "+expression, func() bool { return finds(strings.TrimSuffix(expression, " == 1")) })
	}
}
