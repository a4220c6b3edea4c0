// Package page is what the reports share: the frame and style of a page that
// needs no network and no script.
package page

import (
	_ "embed"
	"html/template"
	"io"
)

//go:embed frame.html
var frame string

//go:embed style.css
var style string

// Tone colours a verdict.
type Tone string

// The tones, from best to worst.
const (
	Good    Tone = "good"
	Neutral Tone = "neutral"
	Warning Tone = "warning"
	Bad     Tone = "bad"
)

// Figure is a headline number.
type Figure struct{ Label, Value, Detail string }

// Head is what a reader sees first.
type Head struct {
	// Command names the report.
	Command  string
	Tone     Tone
	Verdict  string
	Details  []string
	Figures  []Figure
	Subtitle string
}

// Write writes a page: head, then the template body run on data. The body may
// use the templates "chart" and "table", for a chart.Chart and a display.Table.
func Write[T any](w io.Writer, head Head, body string, data T) error {
	page, err := template.New("frame").Parse(frame)
	if err != nil {
		return err
	}
	if _, err := page.New("body").Parse(body); err != nil {
		return err
	}
	return page.Execute(w, struct {
		Head
		Style template.CSS
		Body  T
	}{head, template.CSS(style), data})
}
