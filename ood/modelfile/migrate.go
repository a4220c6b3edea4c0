package modelfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/fitted"
	"github.com/ood-monitor/ood_monitor/internal/core/signal"
	"github.com/ood-monitor/ood_monitor/internal/ros/param"
	"github.com/ood-monitor/ood_monitor/ood"
)

// This file and migrate_normal.go hold all that is known of the formats before Version.

var (
	// inFormat1 matches the parameters that format 1 had, and sinceFormat4 those that formats 2 and 3 lacked.
	inFormat1 = regexp.MustCompile(`^model\.(format|method|features|rate|samples|threshold|mean|covariance|window|count|` +
		`budget\.\w+|frame|(readings|command)_(topic|type)|(feature|policy)_(topics|types)|inhibit_topics|fitted|` +
		`[^.]+\.(gain|delay|time_constant|slew|ensemble|bend|doubt|offset|min_command|max_command|max_step|horizon|` +
		`noise|jitter|vibration|limits))$`)
	sinceFormat4 = regexp.MustCompile(`^model\.(by_arrival|kinds|control_kinds|command_periods|command_blanks)$`)
)

// livelyRepeats is the share of repeated readings below which a signal cannot have stood still for long.
const livelyRepeats = 0.002

// migration reads an older file into a record, and then brings that up to date.
type migration struct {
	*record
	// motion says how the velocities were had: "", "pose" or "world_twist".
	motion string
	// The parameters of the normals that are gone, by name.
	numbers map[string]*float64
	lists   map[string]*[]float64
}

// table is the record's as it was in the file's format, which keeps the model's hash.
func (m *migration) table() (old param.Table) {
	method := m.methodTable()
	if m.Gaussian == nil {
		method = m.normalsTable(method)
	}
	for _, p := range m.tableWith(method) {
		name := p.Descriptor().Name
		if name == prefix+"feature_paths" {
			old = append(old, param.Bind(prefix+"motion", &m.motion, "", "", param.OneOf("", "world_twist", "pose")))
		}
		old = append(old, p)
	}
	return slices.DeleteFunc(old, func(p param.Param) bool {
		name := p.Descriptor().Name
		return sinceFormat4.MatchString(name) || m.format < 3 && name == prefix+"stillness" ||
			m.format < 2 && !inFormat1.MatchString(name)
	})
}

func (m *migration) upgrade() error {
	m.describeSignals()
	m.expandTwists()
	for k := range m.Normals {
		if err := m.upgradeNormal(&m.Normals[k].Model, normalGroup(k)); err != nil {
			return err
		}
	}
	if m.format == 2 && m.Gaussian == nil {
		m.inferStillness()
	}
	return nil
}

// describeSignals adds what followed from a signal's name and unit. A control keeps no kind, so
// that it lapses as it did in training.
func (m *migration) describeSignals() {
	for i := range m.signals {
		e := &m.signals[i]
		standard := entriesOf([]Source{{Signal: signal.Standard(e.Name)}})[0]
		e.Unit, e.role = cmp.Or(e.Unit, standard.Unit), cmp.Or(e.role, standard.role)
		e.Kind = signal.KindOf(e.Unit)
		if e.role == motionRole {
			e.Kind = ood.KindRate
		}
	}
}

// expandTwists gives a source to each signal that was in its type's usual place, or in a column.
func (m *migration) expandTwists() {
	l, columns := &m.layout, mapOf(m.columns)
	locate := func(e *entry, main Input, column string) {
		if e.Path != "" {
			return
		}
		if moved, ok := (Source{Signal: e.Signal}).MovedTo(cmp.Or(e.From, main)); ok {
			e.Source = moved
		} else {
			e.From, e.Path = Input{}, columns[column]
		}
		delete(columns, column)
	}
	derivation := map[string]string{"": signal.OdometryTwist, "pose": signal.FromPose, "world_twist": signal.IntoBody}
	for i := range m.signals {
		e := &m.signals[i]
		usual := e.Path == ""
		locate(e, l.Readings, e.Name)
		if usual && e.From == l.Readings && e.Derivation() != "" {
			e.Path = derivation[m.motion] + strings.TrimPrefix(e.Path, signal.OdometryTwist)
		}
	}
	for i := range m.commands {
		e := &m.commands[i]
		locate(e, l.Command, signal.CommandPrefix+signal.Commanded(e.Name))
		if l.Command.Topic == "" && signal.IsCommand(e.From.Type) {
			l.Command = e.From
		}
	}
	m.columns = pairsOf(columns)
	m.commandVelocities()
}

// commandVelocities lists the command that each velocity had without being told: the command topic's,
// or the column of its name.
func (m *migration) commandVelocities() {
	fromColumns := m.layout.Readings.Topic == "" && len(m.commands) == 0 && m.Gaussian == nil
	for i, e := range m.signals {
		named := func(c entry) bool { return signal.Commanded(c.Name) == e.Name }
		c, ok := Source{Signal: ood.Signal{Name: signal.CommandPrefix + e.Name}}.MovedTo(m.layout.Command)
		ok = ok || fromColumns && m.Normals[0].Signals[i].Commanded()
		if ok && !slices.ContainsFunc(m.commands, named) {
			m.commands = append(m.commands, entry{Source: c})
		}
	}
}

// inferStillness goes by how often each signal repeated itself while driving, which is all that
// format 2 says. One that hardly did may still read zero at rest.
func (m *migration) inferStillness() {
	for i := range m.signals {
		stillness := fitted.StillAtZero
		for _, normal := range m.Normals {
			if i >= len(normal.Slow.Repeats) || normal.Slow.Repeats[i] > livelyRepeats {
				stillness = fitted.StillAnywhere
			}
		}
		m.signals[i].stillness = stillnessWords()[stillness]
	}
}
