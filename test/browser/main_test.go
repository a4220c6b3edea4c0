// Package browser tests the pages of oodctl in Chromium.
package browser

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/ood-monitor/ood_monitor/internal/testkit/drivetest"
	"github.com/ood-monitor/ood_monitor/test/stack"
)

var (
	screenshots = flag.String("screenshots", "", "a folder for a picture of every view")
	program     string
)

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "browser")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	program = filepath.Join(folder, "oodctl")
	if output, err := exec.Command("go", "build", "-o", program, "../../oodctl").CombinedOutput(); err != nil {
		panic(string(output))
	}
	m.Run()
}

func oodctl(tb testing.TB, args ...string) {
	tb.Helper()
	stack.Start(tb, os.Environ(), program, args...).Succeed()
}

// fit returns the path of a model of the healthy robot.
func fit(tb testing.TB) string {
	tb.Helper()
	model := filepath.Join(tb.TempDir(), "model.yaml")
	log := drivetest.Shift{Seed: 1, Seconds: 900}.Write(tb, filepath.Join(tb.TempDir(), "healthy.csv"))
	oodctl(tb, append([]string{"fit", log, "-o", model}, drivetest.Signals()...)...)
	return model
}

// serve starts a command that serves the page, and returns the page's address.
func serve(tb testing.TB, args ...string) (*stack.Process, string) {
	tb.Helper()
	env := []string{"TMPDIR=" + tb.TempDir()} // with no PATH, the demo opens no browser of its own
	p := stack.Start(tb, env, program, append(args, "--listen", "127.0.0.1:0")...)
	p.AwaitOutput("Ctrl-C")
	return p, regexp.MustCompile(`http://\S+`).FindString(p.Output())
}

type tab struct {
	*testing.T
	ctx context.Context
}

// newTab starts a browser that can look up no host. An error in a page's script fails the test.
func newTab(t *testing.T) tab {
	t.Helper()
	if _, err := exec.LookPath("chromium"); err != nil {
		t.Skip("chromium is not installed")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox,
		chromedp.WindowSize(1366, 900), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	err := chromedp.Listen(ctx, func(event any) {
		if thrown, ok := event.(*runtime.EventExceptionThrown); ok {
			t.Error(thrown.ExceptionDetails.Exception.Description)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return tab{t, ctx}
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) open(url string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(url))
}

func ask[T any](b tab, action chromedp.Action[T]) T {
	b.Helper()
	answer, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.Fatal(err)
	}
	return answer
}

func (b tab) eval(script string) string {
	b.Helper()
	return ask(b, chromedp.Evaluate[string]("String("+script+")"))
}

func (b tab) until(condition string) {
	b.Helper()
	for deadline := time.Now().Add(stack.Patience); b.eval("Boolean("+condition+")") != "true"; {
		if time.Sleep(20 * time.Millisecond); time.Now().After(deadline) {
			b.Fatalf("%s never held in:\n%s", condition, b.eval("document.body.innerText"))
		}
	}
}

// sees waits until the page's text has a pattern.
func (b tab) sees(pattern string) {
	b.Helper()
	b.until(fmt.Sprintf("RegExp(%q).test(document.body.innerText)", pattern))
}

// click presses the first link or button whose text has a pattern.
func (b tab) click(pattern string) {
	b.Helper()
	b.until(fmt.Sprintf(`[...document.querySelectorAll("a, button:enabled")].find(
		(e) => e.checkVisibility() && RegExp(%q).test(e.textContent))?.dispatchEvent(new MouseEvent("click"))`, pattern))
}

// check fails if the view is wider than a laptop's or a tablet's screen.
func (b tab) check(view string) {
	b.Helper()
	for _, width := range []int64{768, 1366} {
		b.do(chromedp.EmulateViewport(width, 700))
		b.until(`document.documentElement.scrollWidth <= innerWidth && [...document.querySelectorAll(".stack figure > svg")]
			.every((chart) => chart.width.baseVal.value === chart.closest(".stack").clientWidth)`)
		if *screenshots == "" {
			continue
		}
		picture := ask(b, chromedp.FullScreenshot(100))
		if err := os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d.png", view, width)), picture,
			0o644); err != nil {
			b.Fatal(err)
		}
	}
}
