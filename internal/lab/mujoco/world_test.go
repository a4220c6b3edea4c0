package mujoco

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAWorldFileCombinesChangesAndABadOneNamesTheKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.yaml")
	for text, want := range map[string]string{
		"{load: 20, delay: 0.1}": "a load of 20 kg, commands 0.1 s later",
		"delay: 2":               "delay is 2",
		"grip_loss: .nan":        "grip_loss is NaN",
		"drag: 3":                "field drag not found",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		world, err := LoadWorld(path)
		got := world.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %q", text, got)
		}
	}
	if _, err := LoadWorld("floor"); err == nil || !strings.Contains(err.Error(), "wet_floor") {
		t.Errorf("an unknown name: %v", err)
	}
}
