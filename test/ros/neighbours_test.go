//go:build ros2

package ros

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ood-monitor/ood_monitor/test/stack"
)

// beside returns a shell for a test with another project's real nodes.
func beside(t *testing.T, packages ...string) *shell {
	t.Helper()
	need(t, packages...)
	return anywhere(t)
}

// twistType is what Nav2 speaks on the sourced distro, and the path to its twist.
func twistType() (name, prefix string) {
	if os.Getenv("ROS_DISTRO") > "jazzy" {
		return "geometry_msgs/msg/TwistStamped", "twist."
	}
	return "geometry_msgs/msg/Twist", ""
}

func (s *shell) command(topic string, speed float64) *stack.Process {
	name, prefix := twistType()
	twist := fmt.Sprintf("{linear: {x: %.3f}}", speed)
	if prefix != "" {
		twist = "{twist: " + twist + "}"
	}
	return s.start("topic", "pub", "-r", "20", "-p", "1000", topic, name, twist)
}

// speedometer follows one numeric field of a topic.
type speedometer struct {
	*stack.Process
	t *testing.T
}

func (s *shell) speedometer(topic, typeName, field string) speedometer {
	return speedometer{s.start("topic", "echo", topic, typeName, "--field", field), s.T}
}

func (m speedometer) readings() (speeds []float64) {
	for line := range strings.Lines(m.Output()) {
		if speed, err := strconv.ParseFloat(strings.TrimSpace(line), 64); err == nil {
			speeds = append(speeds, speed)
		}
	}
	return speeds
}

// holds waits for a run of new readings near a speed.
func (m speedometer) holds(speed float64) {
	m.t.Helper()
	const run = 25
	before := len(m.readings())
	stack.Await(m.t, fmt.Sprint("a steady ", speed, " m/s"), func() bool {
		fresh := m.readings()[before:]
		return len(fresh) >= run && !slices.ContainsFunc(fresh[len(fresh)-run:], func(v float64) bool { return math.Abs(v-speed) > 0.03 })
	})
}

const mockWheel = `<link name="%[1]s"/><joint name="%[1]s" type="continuous"><parent link="base_link"/><child link="%[1]s"/></joint>`
const mockMotor = `<joint name="%s"><command_interface name="velocity"/><state_interface name="position"/><state_interface name="velocity"/></joint>`

func mockRobot() string {
	return `<robot name="mock"><link name="base_link"/>` + fmt.Sprintf(mockWheel, "left") + fmt.Sprintf(mockWheel, "right") +
		`<ros2_control name="base" type="system"><hardware><plugin>mock_components/GenericSystem</plugin>` +
		`<param name="calculate_dynamics">true</param></hardware>` + fmt.Sprintf(mockMotor, "left") + fmt.Sprintf(mockMotor, "right") +
		`</ros2_control></robot>`
}

const controllers = `
controller_manager:
  ros__parameters:
    update_rate: 20
    diff_drive_controller: {type: diff_drive_controller/DiffDriveController}
diff_drive_controller:
  ros__parameters: {left_wheel_names: [left], right_wheel_names: [right], wheel_separation: 0.4, wheel_radius: 0.1, open_loop: false}
`

// slowRobotModel is that of a robot that has never gone faster than 0.6 m/s.
func slowRobotModel(s *shell) string {
	log := "time,vx\n"
	for i := range 1000 { // it holds each speed exactly, as mock hardware does
		log += fmt.Sprintf("%g,%g\n", float64(i)/20, 0.25+0.35*math.Sin(float64(i/20)))
	}
	model := filepath.Join(s.home, "model.yaml")
	s.ros2("run", "ood_monitor", "oodctl", "fit", s.write("slow.csv", log), "--method", "gaussian", "-o", model)
	return model
}

func TestDiffDriveControllerIsDrivenThroughTheMuxAndSlowedByAnAlarm(t *testing.T) {
	s := beside(t, "controller_manager", "diff_drive_controller")
	settings := s.write("controllers.yaml", controllers)
	s.start("topic", "pub", "--once", "--keep-alive", "600", "--qos-durability", "transient_local", "--qos-reliability", "reliable",
		"/robot_description", "std_msgs/msg/String", "{data: '"+mockRobot()+"'}")
	s.start("run", "controller_manager", "ros2_control_node", "--ros-args", "--params-file", settings,
		"-r", "/controller_manager/robot_description:=/robot_description")
	s.ros2("run", "controller_manager", "spawner", "diff_drive_controller", "--param-file", settings, "--controller-manager-timeout", "60")

	launch := s.launch("robot", "model:="+slowRobotModel(s), "stack:=ros2_control")
	wheels := s.speedometer("/diff_drive_controller/odom", "nav_msgs/msg/Odometry", "twist.twist.linear.x")
	policy := s.command("/cmd_vel", 0.3)
	wheels.holds(0.3)
	lacks(t, launch.Output(), "alarm:", "type mismatch")

	policy.Kill()
	s.command("/cmd_vel", 2)
	launch.AwaitOutput("alarm:")
	wheels.holds(0.1) // the limit in config/robot.yaml
	s.interrupt(launch)
	wheels.holds(0)
}

// This needs no ros2_control: the ros2 tools stand in for the controller, with its
// topics, types and QoS.
func TestAnAlarmSlowsTheCommandOnDiffDriveControllersTopic(t *testing.T) {
	s := beside(t)
	report := func(speed string) *stack.Process {
		return s.start("topic", "pub", "-r", "20", "-p", "1000", "/diff_drive_controller/odom", "nav_msgs/msg/Odometry",
			"{header: {stamp: now}, child_frame_id: base_link, twist: {twist: {linear: {x: "+speed+"}}}}")
	}
	launch := s.launch("robot", "model:="+slowRobotModel(s), "stack:=ros2_control")
	wheels := speedometer{s.start("topic", "echo", "/diff_drive_controller/cmd_vel", "geometry_msgs/msg/TwistStamped",
		"--qos-profile", "system_default", "--field", "twist.linear.x"), t}
	odom := report("0.3")
	s.command("/cmd_vel", 0.3)
	wheels.holds(0.3)
	lacks(t, launch.Output(), "alarm:", "type mismatch")

	odom.Kill()
	report("2.0")
	launch.AwaitOutput("alarm:")
	wheels.holds(0.1)
	s.interrupt(launch)
}

// The keys that one distro does not know, it ignores.
const collisionMonitor = `
collision_monitor:
  ros__parameters:
    base_frame_id: base_link
    base_shift_correction: false
    cmd_vel_in_topic: %s
    cmd_vel_out_topic: %s
    stop_pub_timeout: 600.0
    source_timeout: 600.0
    polygons: [bumper]
    bumper: {type: circle, radius: 0.5, action_type: stop, max_points: 3, min_points: 4}
    observation_sources: [scan]
    scan: {type: scan, topic: scan}
`

func (s *shell) startCollisionMonitor(in, out string) {
	s.Helper()
	s.start("run", "nav2_collision_monitor", "collision_monitor", "--ros-args",
		"--params-file", s.write("collision.yaml", fmt.Sprintf(collisionMonitor, in, out)))
	for _, transition := range []string{"1", "3"} { // configure, activate
		contains(s.T, s.ros2("service", "call", "/collision_monitor/change_state", "lifecycle_msgs/srv/ChangeState", "{transition: {id: "+transition+"}}"), "success=True")
	}
}

// wall publishes a scan of something at a distance ahead.
func (s *shell) wall(distance string) *stack.Process {
	return s.start("topic", "pub", "-r", "5", "-p", "1000", "/scan", "sensor_msgs/msg/LaserScan",
		"{header: {stamp: now, frame_id: base_link}, angle_increment: 0.01, range_max: 10.0, ranges: ["+strings.Repeat(distance+",", 9)+distance+"]}")
}

// With no odometry the monitor never says "no fallback", so the fallback lasts.
func TestAnObstacleStopsTheRobotDuringAFallback(t *testing.T) {
	typeName, prefix := twistType()
	stopsAndGoesOn := func(s *shell, base string, cautious float64) {
		wheels := s.speedometer(base, typeName, prefix+"linear.x")
		for _, scene := range []struct {
			distance string
			speed    float64
		}{{"5.0", cautious}, {"0.3", 0}, {"5.0", cautious}} {
			scan := s.wall(scene.distance)
			wheels.holds(scene.speed)
			scan.Kill()
		}
		if fastest := slices.Max(wheels.readings()); fastest > cautious {
			s.Errorf("the base got %v m/s", fastest)
		}
	}
	t.Run("the mux before the collision monitor", func(t *testing.T) {
		s := beside(t, "nav2_collision_monitor")
		args, nav2, between, base := []string{"stack:=nav2"}, "/cmd_vel_smoothed", "/cmd_vel_limited", "/cmd_vel"
		if os.Getenv("ROS_DISTRO") < "jazzy" {
			args, nav2, between, base = append(args, "cmd_vel_out:=cmd_vel_raw"), "/cmd_vel", "/cmd_vel_raw", "/cmd_vel_base"
		}
		s.startCollisionMonitor(between, base)
		s.launch("robot", append(args, "model:="+s.config("toy_model.yaml"))...)
		s.command(nav2, 1)
		stopsAndGoesOn(s, base, 0.1)
	})
	t.Run("the mux after it, with a cautious policy", func(t *testing.T) {
		s := beside(t, "nav2_collision_monitor")
		s.startCollisionMonitor("/planned", "/cmd_vel_policy")
		s.launch("robot", "model:="+s.config("toy_model.yaml"), "cmd_vel_cautious:=slow", "stamped:="+strconv.FormatBool(prefix != ""))
		s.command("/planned", 1)
		s.command("/slow", 0.0625)
		stopsAndGoesOn(s, "/cmd_vel", 0.0625)
	})
}
