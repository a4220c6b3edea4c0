//go:build mujoco

package mujoco

/*
#cgo LDFLAGS: -lmujoco
#include <stdlib.h>
#include <mujoco/mujoco.h>

// MuJoCo would print its warnings, and write them to a file in the working
// directory. step looks at their counts instead.
static void ignore(const char *warning) {}
static void silence(void) { mju_user_warning = ignore; }
*/
import "C"

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"
)

//go:embed robot.xml
var description []byte

// Indices into MuJoCo's arrays, which keep the order of robot.xml.
const (
	floorGeom, leftGeom = 0, 2
	loadBody            = 2
	leftAngle, leftDOF  = 7, 6
)

// compiled is the model that each engine copies. Every version of MuJoCo loads a
// file in the same way, which is not so for a string.
var compiled = sync.OnceValues(func() (*C.mjModel, error) {
	C.silence()
	file, err := os.CreateTemp("", "robot-*.xml")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(description)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	path := C.CString(file.Name())
	defer C.free(unsafe.Pointer(path))
	var message [500]C.char
	model := C.mj_loadXML(path, nil, &message[0], C.int(len(message)))
	if model == nil {
		return nil, fmt.Errorf("MuJoCo refuses the robot: %s", C.GoString(&message[0]))
	}
	return model, nil
})

type mujocoEngine struct {
	model *C.mjModel
	// scratch is for mj_setConst, which overwrites the state that it is given.
	data, scratch *C.mjData
}

func newEngine(timestep float64) (engine, error) {
	original, err := compiled()
	if err != nil {
		return nil, err
	}
	model := C.mj_copyModel(nil, original)
	model.opt.timestep = C.mjtNum(timestep)
	e := &mujocoEngine{model, C.mj_makeData(model), C.mj_makeData(model)}
	runtime.AddCleanup(e, func(e mujocoEngine) {
		C.mj_deleteData(e.data)
		C.mj_deleteData(e.scratch)
		C.mj_deleteModel(e.model)
	}, *e)
	return e, nil
}

// numbers views an array of MuJoCo's. Its sizes have 32 bits in old versions, and 64 in new ones.
func numbers[N ~int32 | ~int64](first *C.mjtNum, n N) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(first)), n)
}

func (e *mujocoEngine) reset() {
	defer runtime.KeepAlive(e)
	C.mj_resetData(e.model, e.data)
}

func (e *mujocoEngine) set(b body) {
	defer runtime.KeepAlive(e)
	m := e.model
	numbers(m.geom_friction, 3*m.ngeom)[3*floorGeom] = b.grip
	load := max(b.load, 1e-3) // a body may not be massless
	numbers(m.body_mass, m.nbody)[loadBody] = load
	original, _ := compiled() // newEngine has seen its error
	for i := 3 * loadBody; i < 3*loadBody+3; i++ {
		numbers(m.body_inertia, 3*m.nbody)[i] = load * numbers(original.body_inertia, 3*m.nbody)[i]
	}
	for side := range 2 {
		numbers(m.geom_size, 3*m.ngeom)[3*(leftGeom+side)] = b.radius[side]
		numbers(m.geom_rbound, m.ngeom)[leftGeom+side] = b.radius[side]
		numbers(m.dof_frictionloss, m.nv)[leftDOF+side] = b.drag[side]
	}
	C.mj_setConst(m, e.scratch)
}

func (e *mujocoEngine) step(torque [2]float64, s *state) bool {
	defer runtime.KeepAlive(e)
	m, d := e.model, e.data
	copy(numbers(d.qfrc_applied, m.nv)[leftDOF:], torque[:])
	C.mj_step(m, d)
	position, sensors := numbers(d.qpos, m.nq), numbers(d.sensordata, m.nsensordata)
	*s = state{
		position: [3]float64(position), orientation: [4]float64(position[3:]),
		angle: [2]float64(position[leftAngle:]), spin: [2]float64(numbers(d.qvel, m.nv)[leftDOF:]),
		acceleration: [3]float64(sensors), rotation: [3]float64(sensors[3:]), velocity: [3]float64(sensors[6:]),
	}
	for _, warning := range d.warning {
		if warning.number > 0 {
			return false
		}
	}
	return true
}
