package msgs

// GID names a DDS participant or endpoint: its GUID, then zeros.
type GID [24]byte

// shortGID is the length of a GID from Iron on: the GUID alone.
const shortGID = 16

// NodeEntitiesInfo is rmw_dds_common/msg/NodeEntitiesInfo.
type NodeEntitiesInfo struct {
	Namespace, Name  string
	Readers, Writers []GID
}

// ParticipantEntitiesInfo is rmw_dds_common/msg/ParticipantEntitiesInfo, which
// tells ROS 2 to which node each DDS endpoint belongs.
type ParticipantEntitiesInfo struct {
	// ShortGIDs is not a field on the wire. It selects the layout of Iron and
	// later, which kept the type's name.
	ShortGIDs bool
	GID       GID
	Nodes     []NodeEntitiesInfo
}

// TypeName implements Message.
func (*ParticipantEntitiesInfo) TypeName() string {
	return "rmw_dds_common/msg/ParticipantEntitiesInfo"
}

func (m *ParticipantEntitiesInfo) walk(c *Codec) {
	size := len(m.GID)
	if m.ShortGIDs {
		size = shortGID
	}
	gid := func(c *Codec, id *GID) {
		for i := range size {
			c.uint8(&id[i])
		}
	}
	gid(c, &m.GID)
	sequence(c, &m.Nodes, func(c *Codec, node *NodeEntitiesInfo) {
		c.string(&node.Namespace)
		c.string(&node.Name)
		sequence(c, &node.Readers, gid)
		sequence(c, &node.Writers, gid)
	})
}
