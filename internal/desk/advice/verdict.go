package advice

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/ood"
)

// A model is ready to arm once it has kept its budget on readyRuns unseen runs and readyHours of driving,
// with the flag up for at most readyShare of that. The next run outdoes all of n about once in n + 1.
const readyRuns, readyHours, readyShare = 5, 1.0, 0.03

// Verdict is what `fit` and `teach` lead with.
type Verdict struct {
	Signals    []Signal        `json:"signals,omitempty"`
	Parameters []ood.Parameter `json:"parameters,omitempty"`
	Budget     *Budget         `json:"false_alarms,omitempty"`
	// Ready says that the model can be armed. If not, Needs says what it still takes.
	Ready bool     `json:"ready_to_arm"`
	Needs []string `json:"needs,omitempty"`
}

// Budget is the false alarms that were asked for, and those that were counted on unseen runs.
type Budget struct {
	PerHour float64 `json:"per_hour"`
	// Hours of driving are behind the model, and it raises OwnAlarms on the logs that it has just learnt.
	Hours     float64 `json:"driving_hours"`
	OwnAlarms int     `json:"own_alarms"`

	UnseenRuns  int     `json:"unseen_runs"`
	UnseenHours float64 `json:"unseen_hours"`
	Alarms      int     `json:"unseen_alarms"`
	Cautions    int     `json:"unseen_cautions"`
	// CautionShare is that of the unseen driving which was under a caution.
	CautionShare float64 `json:"unseen_caution_share"`
	// Low and High are Garwood's 90% interval for the rate that gave those alarms. They are nil with no unseen run.
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	// Extrapolated is false only if the count shows that the budget holds.
	Extrapolated bool `json:"extrapolated"`
}

func newBudget(model dynamics, own []verdict, halves [][]verdict) *Budget {
	perHour := 3600 * model.Rate
	b := &Budget{PerHour: model.Budget, Hours: float64(model.Samples) / perHour, Extrapolated: true}
	for _, v := range own {
		b.OwnAlarms += v.alarms
	}
	var cautious float64
	for _, v := range slices.Concat(halves...) {
		b.UnseenRuns, b.UnseenHours = b.UnseenRuns+len(v.runs), b.UnseenHours+v.driving/perHour
		b.Alarms, b.Cautions, cautious = b.Alarms+v.alarms, b.Cautions+v.cautions, cautious+v.cautious
	}
	if b.UnseenHours == 0 {
		return b
	}
	rate := func(events int, share float64) *float64 {
		if events == 0 {
			return new(0.0)
		}
		return new(distuv.Gamma{Alpha: float64(events), Beta: b.UnseenHours}.Quantile(share))
	}
	b.Low, b.High, b.CautionShare = rate(b.Alarms, 0.05), rate(b.Alarms+1, 0.95), min(1, cautious/perHour/b.UnseenHours)
	b.Extrapolated = *b.High > b.PerHour
	return b
}

// conclude decides whether the model is ready. OwnFaults is the share of its logs that it cannot judge.
func (v *Verdict) conclude(ownFaults float64) {
	if !slices.ContainsFunc(v.Signals, func(s Signal) bool { return !s.Blind }) {
		v.Needs = append(v.Needs, "a signal that is not blind")
	}
	v.Needs = append(v.Needs, v.Budget.Needs(ownFaults)...)
	v.Ready = len(v.Needs) == 0
}

// Needs lists what the unseen runs leave to be shown before arming. Faults is the share that could not be judged.
func (b *Budget) Needs(faults float64) (needs []string) {
	need := func(lacks bool, format string, args ...any) {
		if lacks {
			needs = append(needs, fmt.Sprintf(format, args...))
		}
	}
	need(faults > remarkableFaults, "inputs that can be judged")
	need(b.UnseenRuns < readyRuns, "%d or more healthy runs from several days", readyRuns)
	need(b.UnseenHours < readyHours, "an hour or more of healthy driving")
	need(float64(b.Alarms+b.OwnAlarms) > b.PerHour*b.UnseenHours || b.CautionShare > readyShare,
		"more runs like those that raised the flag, if they were healthy")
	return needs
}

func (v Verdict) String() string {
	var watched, blind []string
	for _, s := range v.Signals {
		if s.Blind {
			blind = append(blind, s.Name+": "+s.Why)
		} else {
			watched = append(watched, s.Name)
		}
	}
	ready := []string{"Ready to arm. This is no certificate, so keep the robot's own safety functions."}
	if !v.Ready {
		ready = []string{"Not ready to arm. Run it in shadow mode, and teach it the journal. It needs:"}
		for _, need := range v.Needs {
			ready = append(ready, "- "+need)
		}
	}
	if watched == nil {
		watched = []string{"nothing"}
	}
	return paragraph("Verdict", ready...) + paragraph("Watched", strings.Join(watched, ", ")) +
		paragraph("Blind", blind...) + paragraph("Parameters", v.parameterLines()...) +
		paragraph("False alarms", v.Budget.lines()...)
}

func (v Verdict) parameterLines() (lines []string) {
	for _, p := range v.Parameters {
		told := "estimated"
		if !p.Told {
			told = "the logs cannot tell it"
		}
		line := fmt.Sprintf("%s, %.3g to %.3g: %s (%.0f%% explained)", p.Name, p.Low, p.High, told, 100*p.Explained)
		if p.Twin != "" {
			line += ", and cannot be told apart from " + p.Twin
		}
		lines = append(lines, line)
	}
	return lines
}

func (b *Budget) lines() []string {
	counted := "not counted, since that takes two runs or more"
	if b.UnseenHours > 0 {
		counted = fmt.Sprintf("%s and %s (%s of the time) in %s of driving, in %s that their model never saw",
			display.Counted(b.Alarms, "alarm"), display.Counted(b.Cautions, "caution"), display.Percent(b.CautionShare),
			display.Duration(3600*b.UnseenHours), display.Counted(b.UnseenRuns, "run"))
	}
	shown := "which the count bears out"
	if b.Extrapolated {
		shown = "which these logs cannot show"
	}
	return []string{counted, fmt.Sprintf("the limits aim at one alarm in %s, %s", display.Duration(3600/b.PerHour), shown)}
}

// paragraph sets some lines beside a heading. With none, it is empty.
func paragraph(heading string, lines ...string) (text string) {
	for _, line := range lines {
		text, heading = text+fmt.Sprintf("%-14s%s\n", heading, display.Printable(line)), ""
	}
	return text
}

// Lesson is what `oodctl teach` says.
type Lesson struct {
	Verdict
	Diff
}

// Assess gives the verdict on a model that was taught a log. A lesson may be too short for trials, so
// a signal counts as blind by the offset that it takes.
func Assess(taught ood.Model, log ood.Log, learn Learner) (Verdict, error) {
	model := dynamics{taught, fitted.Open(taught)}
	log, err := log.Select(ood.Names(model.Signals))
	if err != nil {
		return Verdict{}, err
	}
	s, err := newSurvey(model, log)
	if err != nil {
		return Verdict{}, err
	}
	halves, err := s.judgeUnseen(log, learn)
	v := Verdict{Parameters: taught.Info().Parameters, Budget: newBudget(model, s.verdicts, halves)}
	for i, offset := range leastOffsets(model) {
		signal, modelled := Signal{Name: model.Signals[i].Name}, &model.Normals[0].Signals[i]
		if signal.Blind = modelled.Echo || modelled.Constant || offset > blindLoss*modelled.Scale; signal.Blind {
			signal.Why = whyBlind(model, i, offset)
		}
		v.Signals = append(v.Signals, signal)
	}
	share, _ := countFaults(s.verdicts)
	v.conclude(share)
	return v, err
}

func (l Lesson) String() string { return l.Verdict.String() + "\n" + l.Diff.String() }
