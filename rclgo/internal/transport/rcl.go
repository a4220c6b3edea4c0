package transport

/*
// CMakeLists.txt sets CGO_CPPFLAGS and CGO_LDFLAGS to the folders of the sourced ROS 2.
#cgo LDFLAGS: -lrcl -lrmw -lrmw_implementation -lrcutils -ldl

#include <stdlib.h>

#include <rcl/error_handling.h>
#include <rcl/types.h>
#include <rcutils/logging_macros.h>
#include <rmw/rmw.h>

static void log_warning(const char *text) { RCUTILS_LOG_WARN_NAMED("ood_monitor", "%s", text); }
*/
import "C"

import (
	"fmt"
	"reflect"
	"unsafe"
)

// allocate returns a zeroed T in C's memory, where rcl may keep a pointer to it.
func allocate[T any]() *T {
	return (*T)(C.calloc(1, C.size_t(reflect.TypeFor[T]().Size())))
}

func release[T any](p *T) { C.free(unsafe.Pointer(p)) }

// check turns a return code of rcl or rmw into an error.
func check(action string, code C.rcl_ret_t) error {
	if code == C.RCL_RET_OK {
		return nil
	}
	reason := C.rcutils_get_error_string()
	C.rcutils_reset_error()
	return fmt.Errorf("%s: %s (code %d)", action, C.GoString(&reason.str[0]), code)
}

// warn writes to rcl's log, on standard error.
func warn(text string) {
	c := C.CString(text)
	defer release(c)
	C.log_warning(c)
}

// rmwName is that of the rmw that the environment selects, or empty if it cannot be loaded.
func rmwName() string {
	defer C.rcutils_reset_error() // starting rcl fails with the same reason
	return C.GoString(C.rmw_get_implementation_identifier())
}

// buffer holds one CDR payload. The rmw grows it as needed.
type buffer struct{ c *C.rmw_serialized_message_t }

func newBuffer() buffer {
	b := buffer{allocate[C.rmw_serialized_message_t]()}
	b.c.allocator = C.rcutils_get_default_allocator()
	return b
}

// bufferOf copies a payload into a new buffer.
func bufferOf(payload []byte) buffer {
	b := newBuffer()
	b.c.buffer = (*C.uint8_t)(C.CBytes(payload))
	b.c.buffer_length, b.c.buffer_capacity = C.size_t(len(payload)), C.size_t(len(payload))
	return b
}

func (b buffer) bytes() []byte { return unsafe.Slice((*byte)(b.c.buffer), b.c.buffer_length) }

func (b buffer) free() {
	release(b.c.buffer)
	release(b.c)
}
