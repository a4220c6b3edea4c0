package msgs

// AckermannDrive is ackermann_msgs/msg/AckermannDrive. A rate of zero means as
// quickly as possible.
type AckermannDrive struct {
	SteeringAngle, SteeringAngleVelocity float32
	Speed, Acceleration, Jerk            float32
}

// AckermannDriveStamped is ackermann_msgs/msg/AckermannDriveStamped.
type AckermannDriveStamped struct {
	Header Header
	Drive  AckermannDrive
}

// TypeName implements Message.
func (*AckermannDriveStamped) TypeName() string { return "ackermann_msgs/msg/AckermannDriveStamped" }

func (m *AckermannDriveStamped) walk(c *Codec) {
	c.header(&m.Header)
	c.float32(&m.Drive.SteeringAngle)
	c.float32(&m.Drive.SteeringAngleVelocity)
	c.float32(&m.Drive.Speed)
	c.float32(&m.Drive.Acceleration)
	c.float32(&m.Drive.Jerk)
}

// SpeedLimit is nav2_msgs/msg/SpeedLimit. A limit of zero means none.
type SpeedLimit struct {
	Header     Header
	Percentage bool
	SpeedLimit float64
}

// TypeName implements Message.
func (*SpeedLimit) TypeName() string { return "nav2_msgs/msg/SpeedLimit" }

func (m *SpeedLimit) walk(c *Codec) {
	c.header(&m.Header)
	c.bool(&m.Percentage)
	c.float64(&m.SpeedLimit)
}
