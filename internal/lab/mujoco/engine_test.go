//go:build mujoco

package mujoco

import (
	"slices"
	"testing"
)

// Whichever MuJoCo is installed, this needs the sizes of both 2.2 and 3.12 to compile.
func TestAnArraysSizeMayHaveEitherWidth(t *testing.T) {
	model, err := compiled()
	if err != nil {
		t.Fatal(err)
	}
	start := []float64{0, 0, 0.1} // the base's place in robot.xml
	narrow, wide := numbers(model.qpos0, int32(3)), numbers(model.qpos0, int64(3))
	if !slices.Equal(narrow, start) || !slices.Equal(wide, start) {
		t.Errorf("got %v and %v, want %v", narrow, wide, start)
	}
}
