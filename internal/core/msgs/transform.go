package msgs

// Transform is geometry_msgs/msg/Transform.
type Transform struct {
	Translation Vector3
	Rotation    Quaternion
}

// TransformStamped is geometry_msgs/msg/TransformStamped.
type TransformStamped struct {
	Header       Header
	ChildFrameID string
	Transform    Transform
}

func (c *Codec) transformStamped(m *TransformStamped) {
	c.header(&m.Header)
	c.string(&m.ChildFrameID)
	c.vector3(&m.Transform.Translation)
	c.quaternion(&m.Transform.Rotation)
}

// TFMessage is tf2_msgs/msg/TFMessage.
type TFMessage struct{ Transforms []TransformStamped }

// TypeName implements Message.
func (*TFMessage) TypeName() string { return "tf2_msgs/msg/TFMessage" }

func (m *TFMessage) walk(c *Codec) { sequence(c, &m.Transforms, (*Codec).transformStamped) }
