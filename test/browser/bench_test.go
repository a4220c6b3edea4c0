package browser

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/testkit/drivetest"
)

func get(b *testing.B, address string, answer any) {
	b.Helper()
	response, err := http.Get(address)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(answer); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkReview opens shifts of eight hours, with 13 signals at 50 Hz, beside a plain score of one.
func BenchmarkReview(b *testing.B) {
	const seconds = 8 * 3600
	model := fit(b)
	shift := drivetest.Shift{Seed: 2, Seconds: seconds, Onset: seconds - 600, Drag: 0.5}
	log := shift.Write(b, filepath.Join(b.TempDir(), "shift.csv"))
	b.Run("score", func(b *testing.B) {
		for b.Loop() {
			oodctl(b, "score", log, "--model", model)
		}
	})
	for _, count := range []int{1, 10} {
		folder := b.TempDir()
		for k := range count {
			if err := os.Link(log, filepath.Join(folder, fmt.Sprintf("%d.csv", k))); err != nil {
				b.Fatal(err)
			}
		}
		b.Run(fmt.Sprint(count, "_shifts"), func(b *testing.B) {
			for b.Loop() {
				measure(b, folder, model, seconds)
			}
		})
	}
}

func measure(b *testing.B, folder, model string, seconds float64) {
	began := time.Now()
	server, page := serve(b, "review", folder, "--model", model)
	defer server.Kill()
	for state := (struct{ Unread int }{1}); state.Unread > 0; time.Sleep(100 * time.Millisecond) {
		get(b, page+"api/state", &state)
	}
	b.ReportMetric(time.Since(began).Seconds(), "s_to_open")
	var slowest time.Duration
	for random, width := rand.New(rand.NewPCG(1, 2)), seconds; width > 0.1; width /= 1.3 {
		from, asked := random.Float64()*(seconds-width), time.Now()
		var window struct{ Time []float64 }
		get(b, fmt.Sprintf("%sapi/window?run=%s&from=%g&to=%g&signal=vx&signal=current_left", page,
			url.QueryEscape(filepath.Join(folder, "0.csv")), from, from+width), &window)
		if slowest = max(slowest, time.Since(asked)); len(window.Time) == 0 {
			b.Fatalf("%g s from %g s are empty", width, from)
		}
	}
	b.ReportMetric(slowest.Seconds(), "s_slowest_zoom")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PID()))
	if err != nil {
		b.Fatal(err)
	}
	peak, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	b.ReportMetric(peak/1024, "peak_MB")
}
