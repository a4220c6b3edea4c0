# `make demo` needs only Go. `make build` and `make test` install the Debian or
# Ubuntu packages that they lack. On a robot, build with colcon: docs/install.md.

GO ?= go
NODES := ./ood_monitor_node ./mux_node ./sim_bridge ./ood_check ./ood_exporter

# Fast DDS carries the nodes. Cyclone DDS is the independent peer in the tests.
BUILD_PACKAGES := g++ libfastrtps-dev libfastcdr-dev
TEST_PACKAGES := $(BUILD_PACKAGES) cyclonedds-dev cyclonedds-tools libmujoco-dev fastdds-tools python3-yaml chromium
# The shell finds the tags, since the packages may only just have been installed.
FASTDDS := $$(scripts/fastdds-tags)

.PHONY: demo oodctl mujoco build test test-ros lint mutation schedules bench soak compare model dist deb clean

demo:
	$(GO) run ./oodctl demo

oodctl:
	$(GO) build -o bin/ ./oodctl

# The two programs that can drive the MuJoCo robot. `make build` replaces them with plain ones.
mujoco:
	@scripts/need-packages $(BUILD_PACKAGES) libmujoco-dev
	$(GO) build -tags $(FASTDDS),mujoco -o bin/ ./oodctl ./sim_bridge

build: oodctl
	@scripts/need-packages $(BUILD_PACKAGES)
	$(GO) build -tags $(FASTDDS) -o bin/ $(NODES)

test:
	@scripts/need-packages $(TEST_PACKAGES)
	$(GO) test -tags $(FASTDDS),mujoco -count=1 ./...
	scripts/test-python

# Against whatever ROS 2 is sourced. It builds the package for each transport.
test-ros:
	$(GO) test -tags ros2 -count=1 -timeout 60m -v ./test/ros

lint:
	scripts/lint
	scripts/lint-python
	scripts/lint-web

mutation:
	test/mutation.sh

# A million random schedules of each kind.
schedules:
	$(GO) test ./internal/robot/monitor -run NoSchedule -v -timeout 0 -schedules 1000000

bench: build
	$(GO) test -run '^$$' -bench Step -benchmem ./ood
	$(GO) run -tags $(FASTDDS) ./bench latency --bin bin

soak: build
	$(GO) run -tags $(FASTDDS) ./bench soak --bin bin

compare: oodctl
	@scripts/need-packages python3-sklearn python3-pandas
	$(GO) run ./bench/compare --python /usr/bin/python3

# The simulated robots' models, which their launch files load.
model: mujoco
	bin/oodctl simulate --world nominal --policy tight --episodes 1000 --seed 1 -o bin/nominal.csv
	bin/oodctl fit bin/nominal.csv -o config/toy_model.yaml
	bin/oodctl simulate --robot mujoco --episodes 40 --seed 100 -o bin/warehouse.csv
	bin/oodctl fit bin/warehouse.csv --signal auto -o config/warehouse_model.yaml

# With ROS 2 sourced, the tarball holds colcon's build; without, the nodes on Fast DDS.
dist:
	@[ -n "$$ROS_DISTRO" ] || scripts/need-packages $(BUILD_PACKAGES)
	scripts/dist

# The same as Debian packages. One for another architecture holds the nodes on Fast DDS.
ARCHITECTURES ?= amd64 arm64
deb:
	@scripts/need-packages $(BUILD_PACKAGES)
	for architecture in $(ARCHITECTURES); do scripts/deb $$architecture || exit; done

clean:
	rm -rf bin dist
