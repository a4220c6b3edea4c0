//go:build !mujoco

package mujoco

func newEngine(float64) (engine, error) { return nil, ErrNotBuilt }
