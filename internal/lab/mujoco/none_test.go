//go:build !mujoco

package mujoco

import (
	"errors"
	"testing"
)

func TestWithoutTheTagNewSaysHowToBuild(t *testing.T) {
	if _, err := New(1, Change{}); !errors.Is(err, ErrNotBuilt) {
		t.Error(err)
	}
}
