//go:build mujoco

package main

import "testing"

func TestRetrainingPageClosesTheLoop(t *testing.T) {
	deployQuietly(t, 1, followPage(t, "retraining.md")...)
}
