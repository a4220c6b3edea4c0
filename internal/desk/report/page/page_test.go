package page

import (
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/chart"
)

func TestTextFromALogStaysTextOnAPage(t *testing.T) {
	const name = "<b id=run>a & b</b>"
	body := struct {
		Table display.Table
		Chart chart.Chart
	}{
		display.Table{Columns: []display.Column{{Name: name}}, Rows: [][]string{{name}}, Note: name},
		chart.Chart{
			Title: name, Note: name, Size: chart.Size{Width: 300, Height: 200}, X: chart.Axis{Label: name},
			Layers: []chart.Layer{chart.Dots{Label: name, Colour: chart.Blue}},
		},
	}
	var html strings.Builder
	head := Head{Verdict: name, Subtitle: name, Details: []string{name}, Figures: []Figure{{name, name, name}}}
	if err := Write(&html, head, `{{template "table" .Table}}{{template "chart" .Chart}}`, body); err != nil {
		t.Fatal(err)
	}
	got := html.String()
	if strings.Contains(got, "<b id") || strings.Count(got, "&lt;b id=run&gt;a &amp; b") != 15 {
		t.Errorf("the name is not escaped in all of its 15 places:\n%s", got)
	}
	if !strings.Contains(got, "color: #2563a8") {
		t.Error("the legend lost its colour")
	}
}
