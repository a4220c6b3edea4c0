package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/ood-monitor/ood_monitor/internal/testkit/drivetest"
)

const (
	loaded  = `document.querySelector(".charts[aria-busy=false] .trace")`
	pressed = `document.querySelector(".answer [aria-pressed=true]")?.textContent`
	markup  = "<img src=x> a sill"
)

func TestASillIsTaughtAndABrakeIsStillCaughtAlsoAfterARestart(t *testing.T) {
	b, model, fleet := newTab(t), fit(t), t.TempDir()
	drivetest.Shift{Seed: 2, Seconds: 300, Sill: true}.Write(t, filepath.Join(fleet, "amber", "sill.csv"))
	drivetest.Shift{Seed: 3, Seconds: 200, Onset: 120, Drag: 0.5}.Write(t, filepath.Join(fleet, "birch", "brake.csv"))
	if err := os.WriteFile(filepath.Join(fleet, "birch", "torn.mcap"), []byte("torn"), 0o644); err != nil {
		t.Fatal(err)
	}
	server, url := serve(t, "review", fleet, "--model", model)
	b.open(url)
	b.sees(`model\.yaml[^]*2 runs[^]*events are at [56]\.[^]*could not be read[^]*torn\.mcap`)
	b.check("events")
	b.click("^sill.csv$")
	b.until(loaded)
	b.check("shift")

	b.click("^Events$")
	b.click("(accel_z|gyro_y) is")
	b.until(loaded)
	b.check("sill")
	for range 4 {
		b.click("Zoom in")
	}
	b.until(loaded + ` && document.querySelector(".dots") && location.hash.includes("from=")`)
	b.do(chromedp.MouseClickXY(600, 400))
	b.until(`document.querySelector("figcaption output").textContent`)
	b.check("readings")
	const axis = `[...document.querySelectorAll("figure:first-child .time")].map((e) => e.textContent)`
	times := b.eval(axis)
	b.until(`(q => q.get("to") - q.get("from"))(new URLSearchParams(location.hash)) < 0.5`)
	b.open(b.eval("location.href"))
	if b.until(loaded); b.eval(axis) != times {
		t.Errorf("the address shows %s, and held %s", b.eval(axis), times)
	}

	b.click("^Fault$")
	b.until(pressed + ` === "Fault"`)
	b.click("^Undo$")
	b.until(`document.querySelector(".answer button:disabled") && /Saved/.test(document.body.innerText)`)
	b.do(chromedp.SendKeys("input", markup))
	b.click("^Normal$")
	b.until(pressed + ` === "Normal"`)
	b.click("^Events$")
	b.sees(markup)
	b.click("Label these .* as normal")
	b.sees("1 alarm to answer[^]*Saved [0-9]+ labels")
	b.click("^current_left ")
	b.sees("Likely cause: the left side drags")
	b.until(loaded)
	b.check("brake")
	b.click("^Fault$")
	b.sees("Saved 1 label")
	b.click("^Fleet$")
	b.sees("birch[^]*1 alarm")
	b.check("fleet")

	b.click("^Model$")
	b.click("Update the model")
	b.sees(`Wrote .*model-v2.yaml[^]*catches 1 of 1 saved fault[^]*Sensitivity`)
	b.check("model")
	const quietButForTheBrake = `v2\.yaml[^]*Every event is answered[^]*left side drags[^]*` +
		`sill.csv\s+amber\s+5 min\s+brake.csv.*1 alarm`
	b.click("^Events$")
	b.sees(quietButForTheBrake)

	server.Kill()
	b.sees("does not answer")
	_, url = serve(t, "review", fleet, "--model", filepath.Join(filepath.Dir(model), "model-v2.yaml"))
	b.open(url)
	b.sees(quietButForTheBrake)
}

func TestAnEmptyFolderIsFollowedAndItsReportDrawsEveryEvent(t *testing.T) {
	b, model, folder := newTab(t), fit(t), t.TempDir()
	_, url := serve(t, "review", folder, "--model", model)
	for view, says := range map[string]string{"fleet": "No robot", "model": "Label an event", "run": "no such run",
		"events": "No log"} {
		b.open(url + "#" + view)
		b.sees(says)
		b.check("empty-" + view)
	}
	b.open(url)
	log := drivetest.Shift{Seed: 4, Seconds: 60}.Write(t, filepath.Join(folder, "growing.csv"))
	b.sees("No event")
	drivetest.Shift{Seed: 4, Seconds: 120, Onset: 80, Drag: 0.5}.Write(t, log)
	b.sees("1 alarm to answer")

	report := filepath.Join(t.TempDir(), "report.html")
	oodctl(t, "score", log, "--model", model, "--severe-score", "50", "--report", report)
	b.open("file://" + report)
	b.sees("The left side drags[^]*stops above 50[^]*current_left, less its prediction")
	b.check("report")
	b.click("The whole run")
	b.until(`document.querySelectorAll("#charts figure").length > 8`)
}

func TestTheDemoEndsOnItsOwnLogs(t *testing.T) {
	b := newTab(t)
	_, url := serve(t, "demo", "--review")
	b.open(url)
	b.sees("alarms?.* to answer")
	b.check("demo")
}
