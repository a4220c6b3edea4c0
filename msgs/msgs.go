// Package msgs holds the ROS 2 message that ood_monitor defines.
package msgs

import _ "embed" // for the definition

// Status is the definition of ood_monitor/msg/Status.
//
//go:embed msg/Status.msg
var Status string
