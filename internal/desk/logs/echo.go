package logs

import (
	"fmt"
	"slices"
	"strconv"
)

// The first columns of `ros2 topic echo --csv`, which prints a message's fields
// in order, with no header and no time but the stamp.
const (
	stampSeconds     = "header.stamp.sec"
	stampNanoseconds = "header.stamp.nanosec"
)

// echoHeader names the columns of such a row, or returns nil if it is none. The
// types differ in their number of fields.
func echoHeader(cells []string) []string {
	if len(cells) < 3 || !wholeNumber(cells[0]) || !wholeNumber(cells[1]) || allNumbers(cells[2:3]) {
		return nil
	}
	vector := func(name string) []string { return []string{name + ".x", name + ".y", name + ".z"} }
	twist := func(name string) []string { return append(vector(name+".linear"), vector(name+".angular")...) }
	array := func(name string, size int) []string {
		names := make([]string, size)
		for i := range names {
			names[i] = fmt.Sprintf("%s.%d", name, i)
		}
		return names
	}
	head := []string{stampSeconds, stampNanoseconds, "header.frame_id"}
	withCovariance := append(twist("twist.twist"), array("twist.covariance", 36)...)
	var joints []string // a JointState has a name, a position, a velocity and an effort for each
	if n := (len(cells) - len(head)) / 4; n > 0 && !slices.ContainsFunc(cells[len(head):][:n], numeric) {
		joints = slices.Concat(head, array("name", n), array("position", n), array("velocity", n), array("effort", n))
	}
	for _, names := range [][]string{
		joints,
		slices.Concat(head, []string{"child_frame_id"}, array("pose", 3+4+36), withCovariance),           // Odometry
		slices.Concat(head, withCovariance),                                                              // TwistWithCovarianceStamped
		slices.Concat(head, twist("twist")),                                                              // TwistStamped
		slices.Concat(head, array("orientation", 4+9), vector("angular_velocity"), array("rest", 9+3+9)), // Imu
	} {
		if len(names) == len(cells) {
			return names
		}
	}
	return nil
}

func wholeNumber(cell string) bool {
	_, err := strconv.ParseUint(cell, 10, 32)
	return err == nil
}
