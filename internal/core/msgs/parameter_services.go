package msgs

// ListParametersRequest is rcl_interfaces/srv/ListParameters_Request.
type ListParametersRequest struct {
	Prefixes []string
	// Depth counts the dotted levels to list below a prefix; 0 lists all.
	Depth uint64
}

// TypeName implements Message.
func (*ListParametersRequest) TypeName() string { return "rcl_interfaces/srv/ListParameters_Request" }

func (m *ListParametersRequest) walk(c *Codec) {
	sequence(c, &m.Prefixes, (*Codec).string)
	c.uint64(&m.Depth)
}

// ListParametersResponse is rcl_interfaces/srv/ListParameters_Response.
type ListParametersResponse struct{ Names, Prefixes []string }

// TypeName implements Message.
func (*ListParametersResponse) TypeName() string { return "rcl_interfaces/srv/ListParameters_Response" }

func (m *ListParametersResponse) walk(c *Codec) {
	sequence(c, &m.Names, (*Codec).string)
	sequence(c, &m.Prefixes, (*Codec).string)
}

// GetParametersRequest is rcl_interfaces/srv/GetParameters_Request.
type GetParametersRequest struct{ Names []string }

// TypeName implements Message.
func (*GetParametersRequest) TypeName() string { return "rcl_interfaces/srv/GetParameters_Request" }

func (m *GetParametersRequest) walk(c *Codec) { sequence(c, &m.Names, (*Codec).string) }

// GetParametersResponse is rcl_interfaces/srv/GetParameters_Response.
type GetParametersResponse struct{ Values []ParameterValue }

// TypeName implements Message.
func (*GetParametersResponse) TypeName() string { return "rcl_interfaces/srv/GetParameters_Response" }

func (m *GetParametersResponse) walk(c *Codec) { sequence(c, &m.Values, (*Codec).parameterValue) }

// GetParameterTypesRequest is rcl_interfaces/srv/GetParameterTypes_Request.
type GetParameterTypesRequest struct{ Names []string }

// TypeName implements Message.
func (*GetParameterTypesRequest) TypeName() string {
	return "rcl_interfaces/srv/GetParameterTypes_Request"
}

func (m *GetParameterTypesRequest) walk(c *Codec) { sequence(c, &m.Names, (*Codec).string) }

// GetParameterTypesResponse is rcl_interfaces/srv/GetParameterTypes_Response.
type GetParameterTypesResponse struct{ Types []ParameterType }

// TypeName implements Message.
func (*GetParameterTypesResponse) TypeName() string {
	return "rcl_interfaces/srv/GetParameterTypes_Response"
}

func (m *GetParameterTypesResponse) walk(c *Codec) { sequence(c, &m.Types, (*Codec).parameterType) }

// DescribeParametersRequest is rcl_interfaces/srv/DescribeParameters_Request.
type DescribeParametersRequest struct{ Names []string }

// TypeName implements Message.
func (*DescribeParametersRequest) TypeName() string {
	return "rcl_interfaces/srv/DescribeParameters_Request"
}

func (m *DescribeParametersRequest) walk(c *Codec) { sequence(c, &m.Names, (*Codec).string) }

// DescribeParametersResponse is rcl_interfaces/srv/DescribeParameters_Response.
type DescribeParametersResponse struct{ Descriptors []ParameterDescriptor }

// TypeName implements Message.
func (*DescribeParametersResponse) TypeName() string {
	return "rcl_interfaces/srv/DescribeParameters_Response"
}

func (m *DescribeParametersResponse) walk(c *Codec) {
	sequence(c, &m.Descriptors, (*Codec).parameterDescriptor)
}

// SetParametersRequest is rcl_interfaces/srv/SetParameters_Request.
type SetParametersRequest struct{ Parameters []Parameter }

// TypeName implements Message.
func (*SetParametersRequest) TypeName() string { return "rcl_interfaces/srv/SetParameters_Request" }

func (m *SetParametersRequest) walk(c *Codec) { sequence(c, &m.Parameters, (*Codec).parameter) }

// SetParametersResponse is rcl_interfaces/srv/SetParameters_Response.
type SetParametersResponse struct{ Results []SetParametersResult }

// TypeName implements Message.
func (*SetParametersResponse) TypeName() string { return "rcl_interfaces/srv/SetParameters_Response" }

func (m *SetParametersResponse) walk(c *Codec) { sequence(c, &m.Results, (*Codec).setParametersResult) }

// SetParametersAtomicallyRequest is
// rcl_interfaces/srv/SetParametersAtomically_Request.
type SetParametersAtomicallyRequest struct{ Parameters []Parameter }

// TypeName implements Message.
func (*SetParametersAtomicallyRequest) TypeName() string {
	return "rcl_interfaces/srv/SetParametersAtomically_Request"
}

func (m *SetParametersAtomicallyRequest) walk(c *Codec) {
	sequence(c, &m.Parameters, (*Codec).parameter)
}

// SetParametersAtomicallyResponse is
// rcl_interfaces/srv/SetParametersAtomically_Response.
type SetParametersAtomicallyResponse struct{ Result SetParametersResult }

// TypeName implements Message.
func (*SetParametersAtomicallyResponse) TypeName() string {
	return "rcl_interfaces/srv/SetParametersAtomically_Response"
}

func (m *SetParametersAtomicallyResponse) walk(c *Codec) { c.setParametersResult(&m.Result) }
