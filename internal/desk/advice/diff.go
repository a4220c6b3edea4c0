package advice

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/display"
	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/ood"
	"github.com/ood-monitor/ood_monitor/ood/modelfile"
)

// noticeable is the relative change of a number that is worth a row.
const noticeable = 0.02

// Diff is what `oodctl diff` says of two models.
type Diff struct {
	Old string `json:"old"`
	New string `json:"new"`
	// Taught says that the new model names the old one as its parent.
	Taught bool `json:"taught"`
	// Notes are the changes of the whole model, as sentences.
	Notes   []string `json:"notes"`
	Changes []Change `json:"changes"`
}

// Change is one number of one signal. A normal that the old model lacks is set beside
// the old one of its mode, or else the first.
type Change struct {
	Normal   string  `json:"normal"`
	Signal   string  `json:"signal"`
	Quantity string  `json:"quantity"`
	Old      float64 `json:"old"`
	New      float64 `json:"new"`
	Unit     string  `json:"unit,omitempty"`
}

// profile is the numbers of one normal that mean something to a person.
type profile struct {
	name, mode string
	normal     fitted.Normal
	numbers    []Change // each in New
}

// Compare says how one model differs from another.
func Compare(old, fresh modelfile.File) Diff {
	d := Diff{Old: old.Hash, New: fresh.Hash, Taught: fresh.Parent == old.Hash, Notes: []string{}, Changes: []Change{}}
	d.compareFacts(old, fresh)
	before, after := profiles(old.Model), profiles(fresh.Model)
	for k, p := range after {
		from := max(0, slices.IndexFunc(before, func(b profile) bool { return b.mode == p.mode }))
		if k < len(before) && before[k].mode == p.mode {
			from = k
		}
		switch {
		case p.normal.Signals != nil && reflect.DeepEqual(p.normal, before[from].normal) && from == k:
			d.Notes = append(d.Notes, p.name+" is unchanged")
		case from != k:
			d.Notes = append(d.Notes,
				fmt.Sprintf("%s is new, and is compared with %s. A fault that looks like it is not flagged",
					p.name, before[from].name))
		}
		d.compareNumbers(before[from], p)
	}
	for _, p := range before[min(len(before), len(after)):] {
		d.Notes = append(d.Notes, p.name+" is gone")
	}
	return d
}

func (d *Diff) compareFacts(old, fresh modelfile.File) {
	facts := func(file modelfile.File) [][2]string {
		info, budget := file.Model.Info(), "none"
		if info.Method == ood.MethodDynamics {
			budget = fmt.Sprintf("%.3g false alarms an hour", fitted.Open(file.Model).Budget)
		}
		list := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
		var sources []string
		for _, f := range slices.Concat(file.Layout.Signals, file.Layout.Commands) {
			if f.Path != "" || f.From.Topic != "" {
				sources = append(sources, f.Name+"="+strings.Trim(f.From.Topic+":"+f.Path, ":"))
			}
		}
		return [][2]string{
			{"method", info.Method}, {"signals", list(ood.Names(info.Signals))}, {"controls", list(ood.Names(info.Controls))},
			{"modes", list(info.Modes)},
			{"sources", list(sources)}, {"rate", fmt.Sprintf("%.3g Hz", info.Rate)}, {"budget", budget},
			{"driving", display.Duration(float64(info.Samples) / info.Rate)},
		}
	}
	before := facts(old)
	for k, fact := range facts(fresh) {
		if fact != before[k] {
			d.Notes = append(d.Notes, fmt.Sprintf("%s: %s, was %s", fact[0], fact[1], before[k][1]))
		}
	}
}

func (d *Diff) compareNumbers(old, fresh profile) {
	for _, number := range fresh.numbers {
		k := slices.IndexFunc(old.numbers, func(c Change) bool {
			return c.Signal == number.Signal && c.Quantity == number.Quantity
		})
		if k >= 0 && math.Abs(number.New-old.numbers[k].New) > noticeable*max(math.Abs(number.New),
			math.Abs(old.numbers[k].New)) {
			number.Normal, number.Old = fresh.name, old.numbers[k].New
			d.Changes = append(d.Changes, number)
		}
	}
}

func profiles(model ood.Model) []profile {
	info := model.Info()
	n := len(info.Signals)
	add := func(p *profile, i int, quantity string, value float64, unit string) {
		if !math.IsInf(value, 0) {
			p.numbers = append(p.numbers, Change{Signal: info.Signals[i].Name, Quantity: quantity, New: value, Unit: unit})
		}
	}
	unit := func(i int) string { return info.Signals[i].Unit }
	numbers := fitted.Open(model)
	if gaussian := numbers.Gaussian; gaussian != nil {
		p := profile{name: "the model"}
		for i, mean := range gaussian.Mean {
			add(&p, i, "mean", mean, unit(i))
			add(&p, i, "least offset flagged", info.Threshold*math.Sqrt(gaussian.Covariance[i*n+i]), unit(i))
		}
		return []profile{p}
	}
	var all []profile
	for k, offsets := range model.Offsets() {
		normal := numbers.Normals[k]
		p := profile{name: normalName(k, normal.Mode), mode: normal.Mode, normal: normal}
		for i, signal := range normal.Signals {
			if signal.Commanded() {
				add(&p, i, "gain", signal.Response.Gain, "")
				add(&p, i, "response time", signal.Response.Delay+signal.Response.TimeConstant, "s")
				add(&p, i, "least command", signal.MinCommand, "")
				add(&p, i, "greatest command", signal.MaxCommand, "")
			} else {
				add(&p, i, "large reading", signal.Scale, unit(i))
			}
			add(&p, i, "noise", math.Sqrt(normal.Covariance[i*n+i]), unit(i))
			add(&p, i, "least offset flagged", offsets[i], unit(i))
			add(&p, i, "least offset flagged at once", abruptOffset(&normal, i), unit(i))
		}
		all = append(all, p)
	}
	return all
}

// abruptOffset is the least that a signal's CUSUM gathers evidence of.
func abruptOffset(normal *fitted.Normal, signal int) float64 {
	return normal.Allowances[signal] * math.Sqrt(normal.Covariance[signal*(len(normal.Signals)+1)])
}

// A lesson costs a large loss of sensitivity if a signal needs lossFactor times the offset that it did, and
// more than lossShare of a large reading; or if a test needs lossFactor squared times the evidence.
const lossFactor, lossShare = 2, 1.0 / 3

// CheckLosses refuses a taught model that has any Losses, and says what to do.
func CheckLosses(old, taught ood.Model) error {
	if losses := Losses(old, taught); len(losses) > 0 {
		return fmt.Errorf("nothing was written, since the lesson would cost too much sensitivity: %s. "+
			"Check that the robot was healthy, and cut out with --start and --end where it was not. If the log shows "+
			"another way to be normal, such as a load, teach it with --mode. With --accept-loss, oodctl teach writes "+
			"the model as it is", strings.Join(losses, "; "))
	}
	return nil
}

// Losses words each large loss of sensitivity from a dynamics model to one that was taught from it.
func Losses(old, taught ood.Model) (losses []string) {
	before, after := fitted.Open(old), fitted.Open(taught)
	for k := 0; before.Estimator != nil && k < len(before.Estimator.Parameters); k++ {
		if was, is := &before.Estimator.Parameters[k], &after.Estimator.Parameters[k]; is.Lost(was) {
			losses = append(losses, fmt.Sprintf("%s could be %.3g to %.3g unseen, where training had %.3g to %.3g",
				is.Name, is.Least, is.Greatest, is.Low, is.High))
		}
	}
	for k := range before.Normals {
		was, is := &before.Normals[k], &after.Normals[k]
		for i, signal := range before.Signals {
			from, to := abruptOffset(was, i), abruptOffset(is, i)
			if to > lossFactor*from && to > lossShare*was.Signals[i].Scale {
				losses = append(losses, fmt.Sprintf("%s could be off by %s unseen, where %s is flagged now",
					signal.Name, display.Quantity(to, signal.Unit), display.Quantity(from, signal.Unit)))
			}
		}
		var slower float64
		for test, limit := range is.Limits {
			slower = max(slower, limit.Caution/was.Limits[test].Caution)
		}
		if slower > lossFactor*lossFactor {
			losses = append(losses, fmt.Sprintf("a caution would take %.0f times the evidence", slower))
		}
	}
	return losses
}

func normalName(k int, mode string) string {
	if mode == "" {
		return fmt.Sprintf("normal %d", k+1)
	}
	return fmt.Sprintf("normal %d (%s)", k+1, mode)
}

func (d Diff) String() string {
	if d.Old == d.New {
		return "The two models are the same.\n"
	}
	text := fmt.Sprintf("Model %s against %s", d.New, d.Old)
	if d.Taught {
		text += ", from which it was taught"
	}
	text += ".\n"
	for _, note := range d.Notes {
		text += "  " + display.Printable(note) + "\n"
	}
	if len(d.Changes) == 0 {
		return text + fmt.Sprintf("\nNo response and no sensitivity differs by more than %s.\n", display.Percent(noticeable))
	}
	table := display.NewTable(3, "normal", "signal", "quantity", "old", "new")
	for _, c := range d.Changes {
		table.Rows = append(table.Rows,
			[]string{c.Normal, c.Signal, c.Quantity, display.Quantity(c.Old, c.Unit), display.Quantity(c.New, c.Unit)})
	}
	return text + "\n" + table.String() + "\nThe least offset flagged is the sensitivity: smaller is sharper.\n"
}
