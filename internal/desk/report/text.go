package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/desk/report/page"
	"github.com/ood-monitor/ood_monitor/ood"
)

// terminalRuns is the most runs that a summary lists, to fit a screen.
const terminalRuns = 12

// String returns the summary for a terminal: the runs, the totals, and last,
// where it stays in sight, the verdict.
func (s *Summary) String() string {
	var text strings.Builder
	for _, table := range s.tables(terminalRuns) {
		fmt.Fprintln(&text, table)
	}
	for _, figure := range s.figures() {
		fmt.Fprintf(&text, "%-15s %s (%s)\n", figure.Label, figure.Value, figure.Detail)
	}
	_, verdict, details := s.verdict()
	fmt.Fprintf(&text, "\n%s.\n", verdict)
	for _, detail := range details {
		fmt.Fprintln(&text, display.Printable(detail))
	}
	return text.String()
}

// verdict says what happened. It is good only when every run was watched
// throughout: no alarm says little about readings that were not judged.
func (s *Summary) verdict() (tone page.Tone, verdict string, details []string) {
	doubts := s.doubts()
	switch {
	case s.Alarms > 0 && len(s.Runs) == 1:
		run := s.Runs[0]
		return page.Bad, fmt.Sprintf("Alarm at %s: %s", display.Seconds(*run.AlarmTime), run.Cause), append(run.dated(), doubts...)
	case s.Alarms > 0:
		verdict = fmt.Sprintf("Alarm in %s of %s", display.Count(s.Alarms), display.Counted(len(s.Runs), "run"))
		return page.Bad, verdict, append([]string{s.describeAlarms()}, doubts...)
	case s.unjudged():
		return page.Warning, "No reading could be judged", doubts
	case s.Blindness() != "":
		return page.Warning, "No alarm, but " + display.Printable(s.Blindness()), doubts
	case len(doubts) > 0:
		return page.Warning, "No alarm, but not all is well", doubts
	}
	return page.Good, "No alarm in " + display.Duration(s.Total.Driving) + " of driving", nil
}

func (s *Summary) describeAlarms() string {
	alarmed := s.runsWhere(func(r *Run) bool { return r.AlarmTime != nil })
	first := alarmed[0]
	text := fmt.Sprintf("The first is in %s: %s.", first.place(*first.AlarmTime), first.Cause)
	if len(alarmed) > 2 {
		text += fmt.Sprintf(" The median is at %s.", display.Seconds(medianAlarm(alarmed)))
	}
	return text
}

// place says where in the logs, and when by the clock, a time of the run is.
func (r *Run) place(elapsed float64) string {
	text := r.Name + " at " + display.Seconds(elapsed)
	if !r.Start.IsZero() {
		text += " (" + display.Time(after(r.Start, elapsed)) + ")"
	}
	return text
}

// dated says when the run's alarm came by the clock, if the log has one.
func (r *Run) dated() []string {
	if r.Start.IsZero() {
		return nil
	}
	return []string{"By the clock, that is " + display.Time(after(r.Start, *r.AlarmTime)) + "."}
}

// remarkableShare is how much of a log may be unfamiliar, or withheld, without
// remark: a few readings of any log are.
const remarkableShare = 0.05

// doubts lists, in sentences, what is amiss besides alarms.
func (s *Summary) doubts() []string {
	var doubts []string
	if runs := s.runsWhere(func(r *Run) bool { return len(r.Events) > 0 && r.AlarmTime == nil }); len(runs) > 0 {
		first := runs[0].Events[0]
		doubts = append(doubts, fmt.Sprintf("Cautions raised the flag in %s without an alarm, first in %s: %s.",
			display.Counted(len(runs), "run"), runs[0].place(first.Start), first.Cause))
	}
	if runs := s.runsWhere(func(r *Run) bool { return r.StopTime != nil }); len(runs) > 0 {
		doubts = append(doubts, fmt.Sprintf("The severe score stopped the robot in %s, first in %s.",
			display.Counted(len(runs), "run"), runs[0].place(*runs[0].StopTime)))
	}
	if runs := s.runsWhere(func(r *Run) bool { return r.AheadTime != nil }); len(runs) > 0 {
		doubts = append(doubts, fmt.Sprintf("The look-ahead left the envelope in %s, first in %s, and raised the flag at %s.",
			display.Counted(len(runs), "run"), runs[0].place(*runs[0].AheadTime), display.Counted(s.Total.Ahead, "reading")))
	}
	if runs := s.runsWhere(func(r *Run) bool { return r.FaultTime != nil }); len(runs) > 0 {
		doubts = append(doubts, fmt.Sprintf("Input faults raised the flag in %s, first in %s: %s.",
			display.Counted(len(runs), "run"), runs[0].place(*runs[0].FaultTime), listFaults(s.Total.Faults)))
	}
	if runs := s.runsWhere(func(r *Run) bool { return r.Faults[ood.FaultRate.String()] > r.Samples/2 && r.Duration > 0 }); len(runs) > 0 {
		doubts = append(doubts, fmt.Sprintf("The readings of %s come at %.3g Hz, but the model was fitted at %.3g Hz.",
			runs[0].Name, float64(runs[0].Samples)/runs[0].Duration, s.rate))
	}
	if runs := s.runsWhere(func(r *Run) bool { return r.DriftTime != nil }); len(runs) > 0 {
		doubts = append(doubts, fmt.Sprintf("The gain drifts in %s, first in %s: %s.",
			display.Counted(len(runs), "run"), runs[0].place(*runs[0].DriftTime), s.largestDrift(runs[0])))
	}
	if runs := s.runsWhere(func(r *Run) bool { return r.Scored == 0 }); len(runs) > 0 && s.Total.Scored > 0 {
		doubts = append(doubts, fmt.Sprintf("Nothing was scored in %s, first %s.", display.Counted(len(runs), "run"), runs[0].Name))
	}
	if share := ratio(s.Total.Unfamiliar, s.Total.Samples); share > remarkableShare {
		doubts = append(doubts, fmt.Sprintf("The commands of %s of the readings are unlike those of the fit, so a change there can go unseen.", display.Percent(share)))
	}
	if share := ratio(s.Total.Withheld, s.Total.Samples); share > remarkableShare {
		doubts = append(doubts, fmt.Sprintf("%s of the readings were repeated, late, out of order or impossible, and were no evidence.", display.Percent(share)))
	}
	if s.Total.Driving == 0 && s.Total.Scored > 0 {
		doubts = append(doubts, "The robot never drove.")
	}
	return append(doubts, s.notices()...)
}

// notices tells each notice once, with the first place that had it.
func (s *Summary) notices() []string {
	var texts, sentences []string
	for i := range s.Runs {
		for _, notice := range s.Runs[i].Notices {
			if len(texts) < maxNotices && !slices.Contains(texts, notice.Text) {
				texts = append(texts, notice.Text)
				sentences = append(sentences, fmt.Sprintf("Notice, first in %s: %s.", s.Runs[i].place(notice.Time), notice.Text))
			}
		}
	}
	return sentences
}

func medianAlarm(alarmed []*Run) float64 {
	times := slices.Sorted(slices.Values(column(alarmed, func(r *Run) float64 { return *r.AlarmTime })))
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}

func (s *Summary) runsWhere(test func(*Run) bool) []*Run {
	var runs []*Run
	for i := range s.Runs {
		if test(&s.Runs[i]) {
			runs = append(runs, &s.Runs[i])
		}
	}
	return runs
}

func (s *Summary) figures() []page.Figure {
	total := s.Total
	faulty := 0
	for _, count := range total.Faults {
		faulty += count
	}
	return []page.Figure{
		{Label: "Peak evidence", Value: total.peak(), Detail: s.heights()},
		{Label: "Driving", Value: display.Duration(total.Driving), Detail: "of " + display.Duration(total.Duration)},
		{Label: "Readings", Value: display.Count(total.Samples), Detail: fmt.Sprintf("%s scored, in %s", display.Count(total.Scored), display.Counted(len(s.Runs), "run"))},
		{Label: "Input faults", Value: display.Percent(ratio(faulty, total.Samples)), Detail: display.Counted(faulty, "reading")},
		{Label: "Unfamiliar", Value: display.Percent(ratio(total.Unfamiliar, total.Samples)), Detail: display.Counted(total.Unfamiliar, "reading")},
	}
}

func (s *Summary) heights() string {
	if s.Method == ood.MethodGaussian {
		return "alarms above 1"
	}
	return fmt.Sprintf("cautions above %g, alarms above 1", ood.CautionEvidence)
}

func (t *Tally) peak() string {
	if t.Scored == 0 {
		return "unknown"
	}
	return display.Evidence(t.PeakEvidence)
}

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

func after(start time.Time, seconds float64) time.Time {
	return start.Add(time.Duration(seconds * float64(time.Second)))
}
