package monitor

import (
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ood-monitor/ood_monitor/internal/lab/bridge"
	"github.com/ood-monitor/ood_monitor/internal/robot/mux"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

var update = flag.Bool("update", false, "rewrite docs/parameters.md")

const referenceHead = `# Parameters

<!-- Generated from the nodes' tables: go test ./internal/robot/monitor -run Reference -update -->

Give parameters with ` + "`--params-file FILE` or `-p NAME:=VALUE`" + `. Times are
in seconds, and an integer serves as a double. Only those marked settable change while the node runs,
and such a change lasts until it restarts.

A name that a node does not know stops it from starting, and the error gives the nearest known name. The exception is
a section for many nodes, such as ` + "`/**`" + `: there it may be another node's, so the diagnostics only list it. Even
there, a name within two letters of one of the node's dotted names is an error.

Every node also takes ` + "`use_sim_time`" + `, and the monitor takes the [model's parameters](model-file.md).
`

func TestTheParameterReferenceIsCurrent(t *testing.T) {
	const path = "../../../docs/parameters.md"
	want := referenceHead
	for _, program := range []ros.Program{Program(), mux.Program(), bridge.Program()} {
		want += "\n## " + program.Name + "\n\n" + program.Parameters.Markdown()
	}
	if *update {
		must(t, os.WriteFile(path, []byte(want), 0o644))
	}
	got, err := os.ReadFile(path)
	must(t, err)
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("run this test with -update. -want +got:\n%s", diff)
	}
}
