package toy

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestVersion1FilesStillOpen(t *testing.T) {
	if got, err := LoadPolicy("testdata/policy_v1.yaml"); err != nil || got != (Policy{0.65, 0.5, 0.9}) {
		t.Errorf("policy: %v, %v", got, err)
	}
	if got, err := LoadWorld("testdata/world_v1.yaml"); err != nil || got != Floor() {
		t.Errorf("world: %v, %v", got, err)
	}
}

func TestFilesRoundTripExactly(t *testing.T) {
	world, policy := World{1.0 / 3, 2.0 / 3, 2, 1e-9, 0}, Policy{1.0 / 7, 0, 1}
	var worldText, policyText strings.Builder
	if err := errors.Join(world.Encode(&worldText), policy.Encode(&policyText)); err != nil {
		t.Fatal(err)
	}
	if got, err := LoadWorld(fileWith(t, worldText.String())); err != nil || got != world {
		t.Errorf("world: %v, %v", got, err)
	}
	if got, err := LoadPolicy(fileWith(t, policyText.String())); err != nil || got != policy {
		t.Errorf("policy: %v, %v", got, err)
	}
}

func TestEveryBuiltInWorldIsValidAndDistinct(t *testing.T) {
	worlds := map[World]bool{}
	for _, name := range WorldNames() {
		world, err := LoadWorld(name)
		if err != nil || world.Validate() != nil {
			t.Errorf("%s: %v, %v", name, err, world.Validate())
		}
		worlds[world] = true
	}
	if len(worlds) != 6 {
		t.Errorf("%d distinct worlds", len(worlds))
	}
}

func TestKeysLeftOutKeepTheirDefaults(t *testing.T) {
	want := Nominal()
	want.Delay = 2
	if got, err := LoadWorld(fileWith(t, "delay: 2")); err != nil || got != want {
		t.Errorf("world: %v, %v", got, err)
	}
	if got, err := LoadPolicy(fileWith(t, "speed: 0.5")); err != nil || got != (Policy{0.9, 1, 0.5}) {
		t.Errorf("policy: %v, %v", got, err)
	}
}

func TestBadWorldFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", "gian: 2": "gian", "gain: .nan": "gain is NaN", "gain: fast": "fast", "drag: 8": "stable",
		"delay: 1.5": "whole number", "delay: -1": "delay is -1", "delay: 17": "delay is 17",
		"sensor_noise: -0.1": "sensor_noise", "format_version: 2": "format_version is 2", "clearance: 0.3": "clearance",
	} {
		if _, err := LoadWorld(fileWith(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestBadPolicyFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"speed: 1.5": "speed is 1.5", "kp: .inf": "kp is +Inf", "clearance: -1": "clearance is -1",
		"gain: 2": "gain", "format_version: 2": "format_version is 2",
	} {
		if _, err := LoadPolicy(fileWith(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestUnknownNamesListTheKnownOnes(t *testing.T) {
	if _, err := LoadWorld("flor"); err == nil || !strings.Contains(err.Error(), "drifted_floor") {
		t.Errorf("world: %v", err)
	}
	if _, err := LoadPolicy("bold"); err == nil || !strings.Contains(err.Error(), "tight, cautious") {
		t.Errorf("policy: %v", err)
	}
}
