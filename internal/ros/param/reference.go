package param

import (
	"fmt"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
)

// Markdown returns the table's reference, for the manual.
func (t Table) Markdown() string {
	var out strings.Builder
	out.WriteString("| parameter | default | meaning |\n| --- | --- | --- |\n")
	for _, p := range t {
		// A default shows its own type, unless it is an empty list.
		preset := "required " + typeName(p.get().Type)
		if isEmptyList(p.preset) {
			preset = "`[]` of " + strings.TrimSuffix(typeName(p.get().Type), " array") + "s"
		} else if p.preset.Type != msgs.ParameterNotSet {
			preset = "`" + Format(p.preset) + "`"
		}
		fmt.Fprintf(&out, "| `%s` | %s | %s |\n", p.name, preset, strings.ReplaceAll(p.meaning(), "|", `\|`))
	}
	return out.String()
}

// Help returns the table's reference, for a terminal.
func (t Table) Help() string {
	var out strings.Builder
	for _, p := range t {
		preset := "required"
		if p.preset.Type != msgs.ParameterNotSet {
			preset = "default " + Format(p.preset)
		}
		fmt.Fprintf(&out, "  %s (%s, %s)\n      %s\n", p.name, typeName(p.get().Type), preset, p.meaning())
	}
	return out.String()
}

func (p Param) meaning() string {
	text := p.description
	if p.rules != "" {
		text += " " + strings.ToUpper(p.rules[:1]) + p.rules[1:] + "."
	}
	if p.writable {
		text += " Settable."
	}
	return text
}
