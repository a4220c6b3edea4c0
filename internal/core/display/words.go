// Package display writes numbers and tables for people to read.
package display

import (
	"fmt"
	"math"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Count writes a whole number with its thousands set apart.
func Count(n int) string {
	return message.NewPrinter(language.English).Sprint(n)
}

// Counted writes a number of things: "1 run", "1,200 runs".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Percent writes a share. It never rounds some to none, or most to all.
func Percent(share float64) string {
	switch {
	case share == 0 || share == 1:
		return fmt.Sprintf("%.0f%%", 100*share)
	case share < 0.001:
		return "<0.1%"
	case share > 0.999:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// Duration writes a length of time in a unit that suits it.
func Duration(seconds float64) string {
	switch {
	case seconds < 120:
		return fmt.Sprintf("%.1f s", seconds)
	case seconds < 2*3600:
		return fmt.Sprintf("%.1f min", seconds/60)
	}
	return fmt.Sprintf("%.1f h", seconds/3600)
}

// Seconds writes a time precisely enough to find the reading in a log, and a
// late one also as a Duration.
func Seconds(seconds float64) string {
	if seconds >= 1000 {
		return fmt.Sprintf("%.2f s (%s)", seconds, Duration(seconds))
	}
	return fmt.Sprintf("%.2f s", seconds)
}

// Time writes a wall-clock time in the local zone, which it names.
func Time(t time.Time) string { return t.Local().Format(time.DateTime + " MST") }

// Quantity writes a value to three digits, with its unit if it has one.
func Quantity(value float64, unit string) string {
	format := "%.3g %s"
	if size := math.Abs(value); size >= 100 && size < 1e6 {
		format = "%.0f %s"
	}
	return strings.TrimSpace(fmt.Sprintf(format, value, unit))
}

// Evidence writes an amount of evidence, which alarms above 1.
func Evidence(evidence float64) string {
	if evidence > 999 {
		return ">999"
	}
	return fmt.Sprintf("%.2f", evidence)
}
