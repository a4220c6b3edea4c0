cmake_minimum_required(VERSION 3.16)
project(ood_monitor C CXX)

set(OOD_TRANSPORT auto CACHE STRING "rclgo, rcl, fastdds, or auto: rclgo where it compiles and rcl otherwise")
option(OOD_MUJOCO "Give sim_bridge the MuJoCo robot, which needs libmujoco-dev" OFF)

include(cmake/go.cmake)
include(cmake/transport.cmake)
if(OOD_MUJOCO)
  string(APPEND transport_tags ",mujoco")
endif()

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME} "${PROJECT_SOURCE_DIR}/msgs:msg/Status.msg" DEPENDENCIES std_msgs)

# Go knows best what is out of date, so it runs at every build. It reads GOFLAGS,
# GOMODCACHE, GOPROXY and GOWORK from the environment.
set(programs "${PROJECT_BINARY_DIR}/programs/")
set(nodes ood_monitor_node mux_node sim_bridge ood_check)
list(TRANSFORM nodes PREPEND ./ OUTPUT_VARIABLE node_packages)
set(go_build "${GO}" build -trimpath -buildvcs=false -o "${programs}")
set(with_transport "${CMAKE_COMMAND}" -E chdir "${transport_module}" "${CMAKE_COMMAND}" -E env CGO_ENABLED=1
  "CGO_CPPFLAGS=$ENV{CGO_CPPFLAGS} ${transport_cppflags}" "CGO_LDFLAGS=$ENV{CGO_LDFLAGS} ${transport_ldflags}")
add_custom_target(go_programs ALL
  COMMAND "${CMAKE_COMMAND}" -E env CGO_ENABLED=0 ${go_build} ./oodctl ./ood_exporter
  COMMAND ${with_transport} ${go_build} "-tags=${transport_tags}" ${node_packages}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMENT "Building oodctl, and the nodes on ${transport}"
  VERBATIM)

if(BUILD_TESTING)
  set(go_test "${GO}" test -trimpath -count=1)
  add_test(NAME go_packages COMMAND "${CMAKE_COMMAND}" -E env CGO_ENABLED=0 ${go_test} ./...
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  add_test(NAME transport COMMAND ${with_transport} ${go_test} "-tags=${transport_tags}" ${transport_tests})
endif()

list(TRANSFORM nodes PREPEND "${programs}" OUTPUT_VARIABLE node_programs)
install(PROGRAMS ${node_programs} "${programs}ood_exporter" DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS "${programs}oodctl" DESTINATION bin)
# For `ros2 run ood_monitor oodctl`.
install(CODE [[file(CREATE_LINK ../../bin/oodctl "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/ood_monitor/oodctl" SYMBOLIC)]])
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE DESTINATION share/${PROJECT_NAME})

ament_export_dependencies(rosidl_default_runtime)
ament_package()
