package fleet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/page"
)

const (
	// terminalRobots is the most that a terminal lists, to fit a screen.
	terminalRobots = 20
	// namedFailures is the most robots whose unreadable logs are spelled out.
	namedFailures = 10
)

// String returns the result for a terminal, with the verdict last.
func (r Result) String() string {
	var text strings.Builder
	_, verdict, details := r.verdict()
	fmt.Fprintf(&text, "%s\n%s.\n", r.table(terminalRobots), display.Printable(verdict))
	for _, detail := range details {
		fmt.Fprintln(&text, display.Printable(detail))
	}
	return text.String()
}

func (r Result) table(limit int) display.Table {
	table := display.NewTable(5, "robot", "status", "signal", "measure", "since", "change", "against peers", "watched", "alarms", "logs", "unreadable")
	for _, s := range r.Robots[:min(limit, len(r.Robots))] {
		var since, change, peers, unreadable string
		if s.Signal != "" {
			change, peers = s.change(), signed(s.Peers)
		}
		if s.Status == Changing {
			since = s.Since
		}
		if len(s.Unreadable) > 0 {
			unreadable = display.Count(len(s.Unreadable))
		}
		table.Rows = append(table.Rows, []string{
			s.Name, string(s.Status), s.Signal, s.Measure, since, change, peers,
			display.Duration(s.Watched), display.Count(s.Alarms), display.Count(s.Logs), unreadable,
		})
	}
	if left := len(r.Robots) - limit; left > 0 {
		table.Note = fmt.Sprintf("and %s more; --json and --report list all", display.Count(left))
	}
	return table.WithoutBlankColumns()
}

func signed(share float64) string { return fmt.Sprintf("%+.1f%%", 100*share) }

func (f Finding) change() string {
	return fmt.Sprintf("%s ± %.1f", signed(f.Change), 50*(f.Interval.High-f.Interval.Low))
}

// describe says what was found, as in "vx gain -3.1% since 2026-03-02".
func (f Finding) describe() string {
	text := fmt.Sprintf("%s %s %s", f.Signal, f.Measure, signed(f.Change))
	if f.Since == "" {
		return text + " against its peers"
	}
	return text + " since " + f.Since
}

func (r Result) where(test func(Standing) bool) []Standing {
	return slices.DeleteFunc(slices.Clone(r.Robots), func(s Standing) bool { return !test(s) })
}

func (r Result) flagged() []Standing {
	return r.where(func(s Standing) bool { return s.Status == Changing || s.Status == Unlike })
}

// verdict is good only when every robot could be judged, and none has alarmed.
func (r Result) verdict() (tone page.Tone, verdict string, details []string) {
	details = r.doubts()
	tone, verdict = page.Good, "No robot stands out"
	if len(details) > 0 {
		tone = page.Warning
	}
	if flagged := r.flagged(); len(flagged) > 0 {
		tone, verdict = page.Bad, fmt.Sprintf("Look at %s first: %s", flagged[0].Name, flagged[0].describe())
		if len(flagged) > 1 {
			details = slices.Insert(details, 0, fmt.Sprintf("%s of %s stand out.", display.Count(len(flagged)), display.Counted(len(r.Robots), "robot")))
		}
	}
	if r.Rollout != nil {
		details = append(details, r.Rollout.sentences()...)
		if r.Rollout.Decision == RollBack {
			tone = page.Bad
		}
	}
	return tone, verdict, details
}

func (r Result) doubts() []string {
	var doubts []string
	for _, f := range r.Common {
		doubts = append(doubts, "The whole fleet changes: "+f.describe()+".")
	}
	if robots := r.where(func(s Standing) bool { return s.Alarms > 0 }); len(robots) > 0 {
		doubts = append(doubts, fmt.Sprintf("%s alarmed, %s among them; oodctl score says why.", display.Counted(len(robots), "robot"), robots[0].Name))
	}
	if robots := r.where(func(s Standing) bool { return s.Status == Blind }); len(robots) > 0 {
		doubts = append(doubts, fmt.Sprintf("The monitor was blind on %s, for %s on %s; oodctl score says why.",
			display.Counted(len(robots), "robot"), display.Duration(robots[0].Blind), robots[0].Name))
	}
	if robots := r.where(func(s Standing) bool { return s.Status == Unknown }); len(robots) > 0 {
		doubts = append(doubts, fmt.Sprintf("Too little watched driving to compare with its own past: %s, %s among them.",
			display.Counted(len(robots), "robot"), robots[0].Name))
	}
	failed := r.where(func(s Standing) bool { return len(s.Unreadable) > 0 })
	for _, s := range failed[:min(namedFailures, len(failed))] {
		doubts = append(doubts, fmt.Sprintf("%s has %s: %s.", s.Name, display.Counted(len(s.Unreadable), "unreadable log"), s.Unreadable[0].Error))
	}
	if left := len(failed) - namedFailures; left > 0 {
		doubts = append(doubts, fmt.Sprintf("So do %s more; --json lists every log.", display.Count(left)))
	}
	return doubts
}

func (r *Rollout) sentences() []string {
	group := func(g Group) string {
		return fmt.Sprintf("%s in %s on %s", display.Counted(g.Alarms, "alarm"), display.Duration(3600*g.Hours), display.Counted(g.Robots, "robot"))
	}
	sentences := []string{
		fmt.Sprintf("Rollout: %s, since %s.", r.Decision, r.Reason),
		fmt.Sprintf("The new policy had %s, and the old one %s.", group(r.Canaries), group(r.Others)),
	}
	if r.Interval != nil {
		sentences = append(sentences, fmt.Sprintf("That is %s extra alarms an hour (95%% interval %s to %s), with a margin of %g.",
			display.Quantity(r.Extra, ""), display.Quantity(r.Interval.Low, ""), display.Quantity(r.Interval.High, ""), r.Margin))
	}
	if r.Decision == Wait && r.HoursNeeded != nil {
		sentences = append(sentences, fmt.Sprintf("At these rates the canaries need %s more driving between them.", display.Quantity(*r.HoursNeeded, "h")))
	}
	return sentences
}
