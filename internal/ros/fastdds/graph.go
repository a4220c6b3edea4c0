//go:build fastdds

package fastdds

import (
	"maps"
	"slices"
	"strings"

	"github.com/ood-monitor/ood_monitor/internal/core/msgs"
	"github.com/ood-monitor/ood_monitor/internal/ros"
)

// announcementsDepth holds an announcement from every process of a large robot,
// since all come at once.
const announcementsDepth = 1000

// graph is the node's part in ROS 2's graph. DDS discovers endpoints, and each
// participant announces to which node its own belong.
type graph struct {
	id        ros.Identity
	shortGIDs bool
	writer    writer
	own       []endpoint
	appeared  bool
	// announced holds each participant's nodes, by the writer that told of them.
	announced map[guid][]msgs.NodeEntitiesInfo
}

func (t *transport) joinGraph(id ros.Identity, shortGIDs bool) error {
	typeName := new(msgs.ParticipantEntitiesInfo).TypeName()
	w, err := t.participant.addWriter(graphTopic, typeName, ros.Latched())
	if err != nil {
		return err
	}
	t.graph = graph{id: id, shortGIDs: shortGIDs, writer: w, announced: map[guid][]msgs.NodeEntitiesInfo{}}
	if !id.Inspects {
		return nil
	}
	number, _, err := t.participant.addReader(graphTopic, typeName, ros.QoS{Reliable: true, Latched: true, Depth: announcementsDepth})
	t.handlers[number] = t.hearAnnouncement
	return err
}

// announce makes the node appear in the graph, with all its endpoints.
func (t *transport) announce() error {
	t.graph.appeared = true
	node := msgs.NodeEntitiesInfo{Namespace: t.graph.id.Namespace, Name: t.graph.id.Name}
	for _, e := range t.graph.own {
		if e.writes {
			node.Writers = append(node.Writers, e.guid.gid())
		} else {
			node.Readers = append(node.Readers, e.guid.gid())
		}
	}
	info := msgs.ParticipantEntitiesInfo{ShortGIDs: t.graph.shortGIDs, GID: t.participant.guid.gid(), Nodes: []msgs.NodeEntitiesInfo{node}}
	return t.graph.writer.write(new(msgs.Codec).Encode(&info), nil)
}

// hearAnnouncement also forgets the participants that have left. One that it cannot
// read is from another distro, whose nodes then have no names.
func (t *transport) hearAnnouncement(s sample) {
	info := msgs.ParticipantEntitiesInfo{ShortGIDs: t.graph.shortGIDs}
	if new(msgs.Codec).Decode(s.payload, &info) == nil {
		t.graph.announced[s.own.guid] = info.Nodes
	}
	present := t.participant.remotes(graphTopic)
	maps.DeleteFunc(t.graph.announced, func(writer guid, _ []msgs.NodeEntitiesInfo) bool {
		return !slices.ContainsFunc(present, func(e endpoint) bool { return e.guid == writer })
	})
}

func (g guid) gid() (id msgs.GID) {
	copy(id[:], g[:])
	return id
}

func (g *graph) owner(e endpoint) string {
	if slices.Contains(g.own, e) {
		return g.id.FullName()
	}
	for _, nodes := range g.announced {
		for _, node := range nodes {
			if slices.Contains(node.Readers, e.guid.gid()) || slices.Contains(node.Writers, e.guid.gid()) {
				return ros.Identity{Name: node.Name, Namespace: node.Namespace}.FullName()
			}
		}
	}
	return ""
}

func (t *transport) Topics() []string {
	var topics []string
	for _, e := range slices.Concat(t.graph.own, t.participant.remotes("")) {
		if name, isTopic := strings.CutPrefix(e.topic, topicName("/")); isTopic {
			topics = append(topics, "/"+name)
		}
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

func (t *transport) Peers(topic string) []ros.Peer {
	name := topicName(topic)
	remotes := t.participant.remotes(name)
	peers := make([]ros.Peer, 0, 1+len(remotes))
	for _, endpoints := range [...][]endpoint{t.graph.own, remotes} {
		for _, e := range endpoints {
			if e.topic == name {
				qos := ros.QoS{Reliable: e.qos.Reliable, Latched: e.qos.Latched}
				peers = append(peers, ros.Peer{Endpoint: ros.Endpoint{Name: topic, Type: e.typeName, QoS: qos}, Node: t.graph.owner(e), Publishes: e.writes})
			}
		}
	}
	return peers
}
