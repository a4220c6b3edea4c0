package msgs

// ParameterType says which field of a ParameterValue holds its value.
type ParameterType uint8

// The constants of rcl_interfaces/msg/ParameterType.
const (
	ParameterNotSet ParameterType = iota
	ParameterBool
	ParameterInteger
	ParameterDouble
	ParameterString
	ParameterByteArray
	ParameterBoolArray
	ParameterIntegerArray
	ParameterDoubleArray
	ParameterStringArray
)

func (c *Codec) parameterType(t *ParameterType) { c.uint8((*uint8)(t)) }

// ParameterValue is rcl_interfaces/msg/ParameterValue.
type ParameterValue struct {
	Type     ParameterType
	Bool     bool
	Integer  int64
	Double   float64
	String   string
	Bytes    []byte
	Bools    []bool
	Integers []int64
	Doubles  []float64
	Strings  []string
}

func (c *Codec) parameterValue(m *ParameterValue) {
	c.parameterType(&m.Type)
	c.bool(&m.Bool)
	c.int64(&m.Integer)
	c.float64(&m.Double)
	c.string(&m.String)
	sequence(c, &m.Bytes, (*Codec).uint8)
	sequence(c, &m.Bools, (*Codec).bool)
	sequence(c, &m.Integers, (*Codec).int64)
	sequence(c, &m.Doubles, (*Codec).float64)
	sequence(c, &m.Strings, (*Codec).string)
}

// Parameter is rcl_interfaces/msg/Parameter.
type Parameter struct {
	Name  string
	Value ParameterValue
}

func (c *Codec) parameter(m *Parameter) {
	c.string(&m.Name)
	c.parameterValue(&m.Value)
}

// ParameterEvent is rcl_interfaces/msg/ParameterEvent.
type ParameterEvent struct {
	Stamp                 Time
	Node                  string
	New, Changed, Deleted []Parameter
}

// TypeName implements Message.
func (*ParameterEvent) TypeName() string { return "rcl_interfaces/msg/ParameterEvent" }

func (m *ParameterEvent) walk(c *Codec) {
	c.time(&m.Stamp)
	c.string(&m.Node)
	sequence(c, &m.New, (*Codec).parameter)
	sequence(c, &m.Changed, (*Codec).parameter)
	sequence(c, &m.Deleted, (*Codec).parameter)
}

// FloatingPointRange is rcl_interfaces/msg/FloatingPointRange.
type FloatingPointRange struct{ From, To, Step float64 }

func (c *Codec) floatingPointRange(m *FloatingPointRange) {
	c.float64(&m.From)
	c.float64(&m.To)
	c.float64(&m.Step)
}

// IntegerRange is rcl_interfaces/msg/IntegerRange.
type IntegerRange struct {
	From, To int64
	Step     uint64
}

func (c *Codec) integerRange(m *IntegerRange) {
	c.int64(&m.From)
	c.int64(&m.To)
	c.uint64(&m.Step)
}

// ParameterDescriptor is rcl_interfaces/msg/ParameterDescriptor.
type ParameterDescriptor struct {
	Name                  string
	Type                  ParameterType
	Description           string
	AdditionalConstraints string
	ReadOnly              bool
	DynamicTyping         bool
	FloatingPointRange    []FloatingPointRange
	IntegerRange          []IntegerRange
}

func (c *Codec) parameterDescriptor(m *ParameterDescriptor) {
	c.string(&m.Name)
	c.parameterType(&m.Type)
	c.string(&m.Description)
	c.string(&m.AdditionalConstraints)
	c.bool(&m.ReadOnly)
	c.bool(&m.DynamicTyping)
	sequence(c, &m.FloatingPointRange, (*Codec).floatingPointRange)
	sequence(c, &m.IntegerRange, (*Codec).integerRange)
}

// SetParametersResult is rcl_interfaces/msg/SetParametersResult.
type SetParametersResult struct {
	Successful bool
	Reason     string
}

func (c *Codec) setParametersResult(m *SetParametersResult) {
	c.bool(&m.Successful)
	c.string(&m.Reason)
}
