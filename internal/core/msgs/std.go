package msgs

import "time"

// Time is builtin_interfaces/msg/Time. Zero means unstamped.
type Time struct {
	Sec     int32
	Nanosec uint32
}

func (c *Codec) time(m *Time) {
	c.int32(&m.Sec)
	c.uint32(&m.Nanosec)
}

// TimeAt returns the stamp that lies d after the epoch of its clock.
func TimeAt(d time.Duration) Time {
	sec, nanosec := d/time.Second, d%time.Second
	if nanosec < 0 {
		sec, nanosec = sec-1, nanosec+time.Second
	}
	return Time{Sec: int32(sec), Nanosec: uint32(nanosec)}
}

// Duration returns the time since the epoch of the stamp's clock.
func (t Time) Duration() time.Duration {
	return time.Duration(t.Sec)*time.Second + time.Duration(t.Nanosec)
}

// Header is std_msgs/msg/Header.
type Header struct {
	Stamp   Time
	FrameID string
}

// TypeName implements Message.
func (*Header) TypeName() string { return "std_msgs/msg/Header" }

func (m *Header) walk(c *Codec) { c.header(m) }

func (c *Codec) header(m *Header) {
	c.time(&m.Stamp)
	c.string(&m.FrameID)
}

// Bool is std_msgs/msg/Bool.
type Bool struct{ Data bool }

// TypeName implements Message.
func (*Bool) TypeName() string { return "std_msgs/msg/Bool" }

func (m *Bool) walk(c *Codec) { c.bool(&m.Data) }

// Float64 is std_msgs/msg/Float64.
type Float64 struct{ Data float64 }

// TypeName implements Message.
func (*Float64) TypeName() string { return "std_msgs/msg/Float64" }

func (m *Float64) walk(c *Codec) { c.float64(&m.Data) }

// Float64MultiArray is std_msgs/msg/Float64MultiArray, with its layout's fields in place.
type Float64MultiArray struct {
	Dimensions []Dimension
	DataOffset uint32
	Data       []float64
}

// Dimension is std_msgs/msg/MultiArrayDimension.
type Dimension struct {
	Label        string
	Size, Stride uint32
}

// TypeName implements Message.
func (*Float64MultiArray) TypeName() string { return "std_msgs/msg/Float64MultiArray" }

func (m *Float64MultiArray) walk(c *Codec) {
	sequence(c, &m.Dimensions, (*Codec).dimension)
	c.uint32(&m.DataOffset)
	sequence(c, &m.Data, (*Codec).float64)
}

func (c *Codec) dimension(m *Dimension) {
	c.string(&m.Label)
	c.uint32(&m.Size)
	c.uint32(&m.Stride)
}

// String is std_msgs/msg/String.
type String struct{ Data string }

// TypeName implements Message.
func (*String) TypeName() string { return "std_msgs/msg/String" }

func (m *String) walk(c *Codec) { c.string(&m.Data) }

// Clock is rosgraph_msgs/msg/Clock.
type Clock struct{ Clock Time }

// TypeName implements Message.
func (*Clock) TypeName() string { return "rosgraph_msgs/msg/Clock" }

func (m *Clock) walk(c *Codec) { c.time(&m.Clock) }

// TriggerRequest is std_srvs/srv/Trigger_Request.
type TriggerRequest struct{}

// TypeName implements Message.
func (*TriggerRequest) TypeName() string { return "std_srvs/srv/Trigger_Request" }

func (*TriggerRequest) walk(c *Codec) { c.empty() }

// TriggerResponse is std_srvs/srv/Trigger_Response.
type TriggerResponse struct {
	Success bool
	Message string
}

// TypeName implements Message.
func (*TriggerResponse) TypeName() string { return "std_srvs/srv/Trigger_Response" }

func (m *TriggerResponse) walk(c *Codec) {
	c.bool(&m.Success)
	c.string(&m.Message)
}
