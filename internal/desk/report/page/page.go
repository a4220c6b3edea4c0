// Package page is what the reports share: the frame and style of a page that
// needs no network, and the charts that the review page draws too.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strings"
)

//go:embed frame.html
var frame string

//go:embed style.css
var style string

//go:embed charts.js
var charts string

// Shared holds the style and the charts, for a server.
//
//go:embed style.css charts.js
var Shared embed.FS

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
	// Script, if any, is a module whose first line imports from charts.js.
	Script string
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
	var module string
	if _, rest, found := strings.Cut(head.Script, "\n"); found {
		module = charts + rest
	}
	hash := sha256.Sum256([]byte(module))
	return page.Execute(w, struct {
		Head
		Style  template.CSS
		Module template.JS
		Hash   string
		Body   T
	}{head, template.CSS(style), template.JS(module), base64.StdEncoding.EncodeToString(hash[:]), data})
}
