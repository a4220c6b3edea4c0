package mux

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/testkit/nodetest"
)

func TestAParameterThatIsMeantForTheMuxMustBeKnown(t *testing.T) {
	const misspelt = "there is no parameter limit.linear_sped; the nearest is limit.linear_speed"
	for text, want := range map[string]string{
		"ood_mux: {ros__parameters: {limit: {linear_sped: 0.05}}}":  misspelt,
		"/**/ood_mux: {ros__parameters: {limit.linear_sped: 0.05}}": misspelt,
		"/**: {ros__parameters: {limit.linear_sped: 0.05}}":         misspelt,
		"/**/ood_mux: {ros__parameters: {wheel_base: 1}}": "there is no parameter wheel_base; the " +
			"nearest is wheelbase",
		"/**: {ros__parameters: {wheel_base: 1, model.rate: 20}}":             "",
		"/*: {ros__parameters: {governor.velocity: ground_vx}}":               "",
		"/**/other: {ros__parameters: {limit.linear_sped: 0.05}}":             "",
		"ood_mux: {ros__parameters: {use_sim_time: true}}":                    "",
		"ood_mux: {ros__parameters: {qos_overrides./tf.depth: 1}}":            "",
		"ood_mux: {ros__parameters: {start_type_description_service: false}}": "",
	} {
		path := filepath.Join(t.TempDir(), "params.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var got string
		if _, err := nodetest.New(t).TryStart(Program(), "--params-file", path); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: the error is %q, want %q", text, got, want)
		}
	}
	_, err := nodetest.New(t).TryStart(Program(), "-p", "ramptime:=1")
	if err == nil || err.Error() != "there is no parameter ramptime; the nearest is ramp_time" {
		t.Errorf("-p ramptime:=1: the error is %v", err)
	}
}
