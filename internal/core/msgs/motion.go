package msgs

// Vector3 is geometry_msgs/msg/Vector3. It also stands for a Point.
type Vector3 struct{ X, Y, Z float64 }

func (c *Codec) vector3(m *Vector3) {
	c.float64(&m.X)
	c.float64(&m.Y)
	c.float64(&m.Z)
}

// Quaternion is geometry_msgs/msg/Quaternion.
type Quaternion struct{ X, Y, Z, W float64 }

func (c *Codec) quaternion(m *Quaternion) {
	c.float64(&m.X)
	c.float64(&m.Y)
	c.float64(&m.Z)
	c.float64(&m.W)
}

// Pose is geometry_msgs/msg/Pose.
type Pose struct {
	Position    Vector3
	Orientation Quaternion
}

func (c *Codec) pose(m *Pose) {
	c.vector3(&m.Position)
	c.quaternion(&m.Orientation)
}

// PoseWithCovariance is geometry_msgs/msg/PoseWithCovariance.
type PoseWithCovariance struct {
	Pose       Pose
	Covariance [36]float64
}

func (c *Codec) poseWithCovariance(m *PoseWithCovariance) {
	c.pose(&m.Pose)
	c.float64Array(m.Covariance[:])
}

// Twist is geometry_msgs/msg/Twist.
type Twist struct{ Linear, Angular Vector3 }

// TypeName implements Message.
func (*Twist) TypeName() string { return "geometry_msgs/msg/Twist" }

func (m *Twist) walk(c *Codec) {
	c.vector3(&m.Linear)
	c.vector3(&m.Angular)
}

// TwistWithCovariance is geometry_msgs/msg/TwistWithCovariance.
type TwistWithCovariance struct {
	Twist      Twist
	Covariance [36]float64
}

func (c *Codec) twistWithCovariance(m *TwistWithCovariance) {
	m.Twist.walk(c)
	c.float64Array(m.Covariance[:])
}

// TwistStamped is geometry_msgs/msg/TwistStamped.
type TwistStamped struct {
	Header Header
	Twist  Twist
}

// TypeName implements Message.
func (*TwistStamped) TypeName() string { return "geometry_msgs/msg/TwistStamped" }

func (m *TwistStamped) walk(c *Codec) {
	c.header(&m.Header)
	m.Twist.walk(c)
}

// TwistWithCovarianceStamped is geometry_msgs/msg/TwistWithCovarianceStamped.
type TwistWithCovarianceStamped struct {
	Header Header
	Twist  TwistWithCovariance
}

// TypeName implements Message.
func (*TwistWithCovarianceStamped) TypeName() string {
	return "geometry_msgs/msg/TwistWithCovarianceStamped"
}

func (m *TwistWithCovarianceStamped) walk(c *Codec) {
	c.header(&m.Header)
	c.twistWithCovariance(&m.Twist)
}

// Odometry is nav_msgs/msg/Odometry. Its twist is in the frame ChildFrameID.
type Odometry struct {
	Header       Header
	ChildFrameID string
	Pose         PoseWithCovariance
	Twist        TwistWithCovariance
}

// TypeName implements Message.
func (*Odometry) TypeName() string { return "nav_msgs/msg/Odometry" }

func (m *Odometry) walk(c *Codec) {
	c.header(&m.Header)
	c.string(&m.ChildFrameID)
	c.poseWithCovariance(&m.Pose)
	c.twistWithCovariance(&m.Twist)
}

// Imu is sensor_msgs/msg/Imu.
type Imu struct {
	Header                       Header
	Orientation                  Quaternion
	OrientationCovariance        [9]float64
	AngularVelocity              Vector3
	AngularVelocityCovariance    [9]float64
	LinearAcceleration           Vector3
	LinearAccelerationCovariance [9]float64
}

// TypeName implements Message.
func (*Imu) TypeName() string { return "sensor_msgs/msg/Imu" }

func (m *Imu) walk(c *Codec) {
	c.header(&m.Header)
	c.quaternion(&m.Orientation)
	c.float64Array(m.OrientationCovariance[:])
	c.vector3(&m.AngularVelocity)
	c.float64Array(m.AngularVelocityCovariance[:])
	c.vector3(&m.LinearAcceleration)
	c.float64Array(m.LinearAccelerationCovariance[:])
}
