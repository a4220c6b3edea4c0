package param

import (
	"strings"
	"testing"
)

func TestGraftReplacesAGroupAndKeepsTheRest(t *testing.T) {
	gain := []float64{2, 1e-5}
	fresh := Table{Require("model.gain", &gain, "New.")}.Marshal("")
	const entry = "    # New.\n    model.gain: [2.0, 1.0e-05]\n"
	for _, c := range []struct{ name, old, want, kept string }{
		{"flat", "/**:\n  ros__parameters:\n    # Old.\n    model.lag: 1\n    # Mine.\n    model_file: 'on'\n",
			"/**:\n  ros__parameters:\n    # Mine.\n    model_file: 'on'\n" + entry, "model_file"},
		{"nested, under a node's name", "/**:\n  ros__parameters: {a: 1}\nmonitor:\n  ros__parameters: {model: {lag: 1}, b: [y]}\n",
			"/**:\n  ros__parameters: {a: 1}\nmonitor:\n  ros__parameters:\n    b: [y]\n" + entry, "a b"},
		{"new to the file", "mux:\n  ros__parameters: {a: 1}\n", "mux:\n  ros__parameters: {a: 1}\n/**:\n  ros__parameters:\n" + entry, "a"},
		{"into an empty section", "/**:\n  ros__parameters:\n---\nmux:\n  ros__parameters: {a: 1}\n",
			"/**:\n  ros__parameters:\n" + entry + "---\nmux:\n  ros__parameters: {a: 1}\n", "a"},
		{"no file", "", string(fresh), ""},
	} {
		file, err := Parse([]byte(c.old))
		if err != nil {
			t.Fatal(err)
		}
		if got, kept, err := file.Graft(fresh); err != nil || string(got) != c.want || strings.Join(kept, " ") != c.kept {
			t.Errorf("%s: kept %v (%v) in\n%s", c.name, kept, err, got)
		}
	}
}
