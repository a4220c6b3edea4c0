package msgs

// JointState is sensor_msgs/msg/JointState. Each array is empty, or as long as Name.
type JointState struct {
	Header                     Header
	Name                       []string
	Position, Velocity, Effort []float64
}

// TypeName implements Message.
func (*JointState) TypeName() string { return "sensor_msgs/msg/JointState" }

func (m *JointState) walk(c *Codec) {
	c.header(&m.Header)
	sequence(c, &m.Name, (*Codec).string)
	sequence(c, &m.Position, (*Codec).float64)
	sequence(c, &m.Velocity, (*Codec).float64)
	sequence(c, &m.Effort, (*Codec).float64)
}
