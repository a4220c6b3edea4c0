package msgs

// Level is how serious a DiagnosticStatus is.
type Level uint8

// The levels of diagnostic_msgs/msg/DiagnosticStatus.
const (
	LevelOK Level = iota
	LevelWarn
	LevelError
	LevelStale
)

// KeyValue is diagnostic_msgs/msg/KeyValue.
type KeyValue struct{ Key, Value string }

func (c *Codec) keyValue(m *KeyValue) {
	c.string(&m.Key)
	c.string(&m.Value)
}

// DiagnosticStatus is diagnostic_msgs/msg/DiagnosticStatus.
type DiagnosticStatus struct {
	Level      Level
	Name       string
	Message    string
	HardwareID string
	Values     []KeyValue
}

func (c *Codec) diagnosticStatus(m *DiagnosticStatus) {
	c.uint8((*uint8)(&m.Level))
	c.string(&m.Name)
	c.string(&m.Message)
	c.string(&m.HardwareID)
	sequence(c, &m.Values, (*Codec).keyValue)
}

// DiagnosticArray is diagnostic_msgs/msg/DiagnosticArray.
type DiagnosticArray struct {
	Header Header
	Status []DiagnosticStatus
}

// TypeName implements Message.
func (*DiagnosticArray) TypeName() string { return "diagnostic_msgs/msg/DiagnosticArray" }

func (m *DiagnosticArray) walk(c *Codec) {
	c.header(&m.Header)
	sequence(c, &m.Status, (*Codec).diagnosticStatus)
}
