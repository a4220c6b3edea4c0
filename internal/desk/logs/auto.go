package logs

import (
	"fmt"
	"slices"
	"strings"
)

// autoChoice sorts the signals that a log offers into the suitable and the rest.
type autoChoice struct {
	taken, skipped []string
	profiles       []*profile // of the taken
}

// consider reports whether a source would make a signal of that name. Kind is what the log calls it.
func (c *autoChoice) consider(source, name, kind string, p *profile) bool {
	reason := p.unsuitable(kind)
	if slices.ContainsFunc(c.profiles, p.copies) {
		reason = "a copy of another"
	} else if checkFeatureName(name) != nil {
		reason = "it needs another name"
	}
	if reason == "" {
		c.taken, c.profiles = append(c.taken, source), append(c.profiles, p)
	} else {
		c.skipped = append(c.skipped, fmt.Sprintf("%s (%s)", source, reason))
	}
	return reason == ""
}

// announce says what --signal auto took, or what it would take.
func (c *autoChoice) announce(path string, o *Options) {
	taken, skipped := strings.Join(c.taken, ", "), strings.Join(c.skipped, ", ")
	switch {
	case o.auto() && taken == "":
		o.Log.Warn().Msgf("%s: --signal %s found nothing suitable", path, Auto)
	case o.auto():
		o.Log.Info().Msgf("%s: --signal %s takes %s", path, Auto, taken)
	case taken != "":
		o.Log.Info().Msgf("%s: --signal, or --signal %s, could add %.1000s", path, Auto, taken)
	}
	if skipped != "" {
		o.Log.Info().Msgf("%s: not reading %.1000s", path, skipped)
	}
}
