package fastdds

import (
	"reflect"
	"strings"
	"testing"
)

func environment(assignments string) func(string) string {
	values := map[string]string{}
	for assignment := range strings.FieldsSeq(assignments) {
		name, value, _ := strings.Cut(assignment, "=")
		values[name] = value
	}
	return func(name string) string { return values[name] }
}

func TestReadsTheEnvironmentAsROSDoes(t *testing.T) {
	const rangeIs = "ROS_AUTOMATIC_DISCOVERY_RANGE="
	for assignments, want := range map[string]settings{
		"": {},
		"ROS_DOMAIN_ID=42 ROS_LOCALHOST_ONLY=true ROS_DISTRO=humble":       {domain: 42},
		rangeIs + "SUBNET ROS_LOCALHOST_ONLY=1 ROS_STATIC_PEERS=127.0.0.2": {reach: reachLoopback},
		rangeIs + "LOCALHOST":      {reach: reachPeers},
		rangeIs + "misspelt":       {reach: reachPeers},
		rangeIs + "OFF":            {reach: reachProcess},
		rangeIs + "SYSTEM_DEFAULT": {reach: reachProfile},
		rangeIs + "LOCALHOST ROS_STATIC_PEERS=127.0.0.2;127.0.0.3": {reach: reachPeers, peers: []string{"127.0.0.2", "127.0.0.3"}},
		"ROS_DISTRO=jazzy":                 {shortGIDs: true},
		"ROS_DISTRO=jazzy OOD_GID_SIZE=24": {},
		"ROS_DISTRO=jazzy ROS_LOCALHOST_ONLY=1 ROS_STATIC_PEERS=127.0.0.2":                      {reach: reachPeers, shortGIDs: true},
		"ROS_DISTRO=kilted ROS_LOCALHOST_ONLY=1":                                                {shortGIDs: true},
		rangeIs + "LOCALHOST ROS_DISTRO=kilted ROS_LOCALHOST_ONLY=1 ROS_STATIC_PEERS=127.0.0.2": {reach: reachPeers, peers: []string{"127.0.0.2"}, shortGIDs: true},
		rangeIs + "OFF ROS_DISTRO=humble ROS_STATIC_PEERS=127.0.0.2":                            {},
		"RMW_IMPLEMENTATION=rmw_cyclonedds_cpp FASTDDS_BUILTIN_TRANSPORTS=DEFAULT":              {},
		"RMW_IMPLEMENTATION=rmw_fastrtps_cpp FASTDDS_BUILTIN_TRANSPORTS=LARGE_DATA":             {builtinTransports: true},
		"OOD_GID_SIZE=16": {shortGIDs: true},
	} {
		if got, err := readSettings(environment(assignments)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", assignments, got, err)
		}
	}
}

func TestNamesASettingThatItCannotHonour(t *testing.T) {
	for _, assignment := range []string{
		"ROS_DOMAIN_ID=233", "ROS_DOMAIN_ID=x", "OOD_GID_SIZE=8", "ROS_SECURITY_ENABLE=true", "ROS_STATIC_PEERS=::1",
		"RMW_IMPLEMENTATION=rmw_zenoh_cpp",
	} {
		name, _, _ := strings.Cut(assignment, "=")
		if _, err := readSettings(environment(assignment)); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", assignment, err)
		}
	}
}
