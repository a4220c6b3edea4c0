package transport

/*
#include <dlfcn.h>
#include <stdlib.h>

#include <rosidl_runtime_c/message_type_support_struct.h>
#include <rosidl_runtime_c/service_type_support_struct.h>

// The library stays loaded: rcl keeps pointers into it.
static void *find_symbol(const char *library, const char *name) {
	void *loaded = dlopen(library, RTLD_LAZY);
	return loaded ? dlsym(loaded, name) : NULL;
}

// Go cannot call a C function through a pointer.
static void *call(void *function) { return ((void *(*)(void))function)(); }
static void call_with(void *function, void *argument) { ((void (*)(void *))function)(argument); }
*/
import "C"

import (
	"fmt"
	"strings"
	"unsafe"
)

// Types are loaded by name from the libraries that rosidl builds for each
// package, so no code is generated for them.

func loadMessageType(name string) (*C.rosidl_message_type_support_t, error) {
	pkg, cName := splitType(name)
	if support := typeSupport(pkg, "message", cName); support != nil {
		return (*C.rosidl_message_type_support_t)(support), nil
	}
	return nil, notInstalled(name)
}

// splitType turns "std_msgs/msg/Bool" into "std_msgs" and "std_msgs__msg__Bool".
func splitType(name string) (pkg, cName string) {
	pkg, _, _ = strings.Cut(name, "/")
	return pkg, strings.ReplaceAll(name, "/", "__")
}

func notInstalled(typeName string) error {
	return fmt.Errorf("the type %s is not installed; source the setup.bash of the workspace that built it", typeName)
}

type serviceType struct {
	support           *C.rosidl_service_type_support_t
	request, response structType
}

// structType is the C struct of a request or a response.
type structType struct {
	support                 *C.rosidl_message_type_support_t
	constructor, destructor unsafe.Pointer
}

func (s structType) create() unsafe.Pointer   { return C.call(s.constructor) }
func (s structType) destroy(p unsafe.Pointer) { C.call_with(s.destructor, p) }

func loadServiceType(name string) (serviceType, error) {
	pkg, cName := splitType(name)
	support := (*C.rosidl_service_type_support_t)(typeSupport(pkg, "service", cName))
	request, hasRequest := loadStructType(pkg, cName+"_Request")
	response, hasResponse := loadStructType(pkg, cName+"_Response")
	if support == nil || !hasRequest || !hasResponse {
		return serviceType{}, notInstalled(name)
	}
	return serviceType{support, request, response}, nil
}

func loadStructType(pkg, cName string) (s structType, found bool) {
	library := "lib" + pkg + "__rosidl_generator_c.so"
	s = structType{
		support:     (*C.rosidl_message_type_support_t)(typeSupport(pkg, "message", cName)),
		constructor: findSymbol(library, cName+"__create"),
		destructor:  findSymbol(library, cName+"__destroy"),
	}
	return s, s.support != nil && s.constructor != nil && s.destructor != nil
}

// typeSupport returns rosidl's handle of a "message" or a "service", or nil.
func typeSupport(pkg, kind, cName string) unsafe.Pointer {
	get := findSymbol("lib"+pkg+"__rosidl_typesupport_c.so", "rosidl_typesupport_c__get_"+kind+"_type_support_handle__"+cName)
	if get == nil {
		return nil
	}
	return C.call(get)
}

func findSymbol(library, name string) unsafe.Pointer {
	cLibrary, cName := C.CString(library), C.CString(name)
	defer release(cLibrary)
	defer release(cName)
	return C.find_symbol(cLibrary, cName)
}
