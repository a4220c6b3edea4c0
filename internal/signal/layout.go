package signal

// Input is one topic and its ROS 2 type, such as "nav_msgs/msg/Odometry". Both
// are empty for the columns of a plain CSV log.
type Input struct {
	Topic string
	Type  string
}

// Disagreement names the feature that measures how far the commands on
// Layout.Policies lie apart.
const Disagreement = "disagreement"

// Feature is one monitored quantity.
type Feature struct {
	// Name is vx, vy, vz, wx, wy, wz or Disagreement.
	Name string
	From Input
}

// Layout says which messages make up a sample.
type Layout struct {
	// Readings is the topic that sets the pace: one sample for each message.
	Readings Input
	// Frame is the frame of the velocities on Readings, or "" where unknown.
	Frame    string
	Features []Feature
	// Command is the command that the base really gets.
	Command Input
	// Inhibit lists std_msgs/msg/Bool topics, such as an e-stop or a dock.
	Inhibit []string
	// Policies are the command topics behind the Disagreement feature.
	Policies []Input
}

// Names lists the names of the features, in order.
func (l Layout) Names() []string {
	names := make([]string, len(l.Features))
	for i, f := range l.Features {
		names[i] = f.Name
	}
	return names
}
