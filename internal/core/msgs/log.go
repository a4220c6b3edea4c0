package msgs

// Log is rcl_interfaces/msg/Log, as on /rosout.
type Log struct {
	Stamp Time
	// Level runs in tens, from 10 for debug to 50 for fatal.
	Level                     uint8
	Name, Msg, File, Function string
	Line                      uint32
}

// TypeName implements Message.
func (*Log) TypeName() string { return "rcl_interfaces/msg/Log" }

func (m *Log) walk(c *Codec) {
	c.time(&m.Stamp)
	c.uint8(&m.Level)
	c.string(&m.Name)
	c.string(&m.Msg)
	c.string(&m.File)
	c.string(&m.Function)
	c.uint32(&m.Line)
}
