package fastdds

import (
	"encoding/xml"
	"os"
	"slices"
	"strings"
	"testing"
)

// profileSummary is what decides whom a participant can reach.
type profileSummary struct {
	Transports []string `xml:"transport_descriptors>transport_descriptor>type"`
	Interfaces []string `xml:"transport_descriptors>transport_descriptor>interfaceWhiteList>address"`
	Builtin    bool     `xml:"participant>rtps>useBuiltinTransports"`
	Peers      []string `xml:"participant>rtps>builtin>initialPeersList>locator>udpv4>address"`
}

func setEnvironment(t *testing.T, assignments string) {
	for _, name := range append([]string{
		"ROS_DISTRO", "ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS", "FASTDDS_BUILTIN_TRANSPORTS",
	}, profileVariables...) {
		t.Setenv(name, environment(assignments)(name))
	}
}

func TestProfileTakesOverEachLocalhostMode(t *testing.T) {
	const rangeIs = "ROS_AUTOMATIC_DISCOVERY_RANGE="
	for assignments, want := range map[string]struct{ interfaces, peers, left string }{
		"ROS_DISTRO=humble":                      {},
		"ROS_DISTRO=humble ROS_LOCALHOST_ONLY=1": {interfaces: "127.0.0.1"},
		"ROS_DISTRO=jazzy ROS_LOCALHOST_ONLY=1 FASTDDS_BUILTIN_TRANSPORTS=LARGE_DATA": {peers: "127.0.0.1", left: "SYSTEM_DEFAULT"},
		rangeIs + "LOCALHOST ROS_DISTRO=kilted ROS_STATIC_PEERS=127.0.0.2":            {peers: "127.0.0.2 127.0.0.1", left: "SYSTEM_DEFAULT"},
		rangeIs + "OFF ROS_DISTRO=jazzy":                                              {left: "OFF"},
	} {
		setEnvironment(t, assignments)
		restore, err := AvoidSharedMemory()
		if err != nil {
			t.Fatal(err)
		}
		var got profileSummary
		text, err := os.ReadFile(os.Getenv(profileVariables[1]))
		if err != nil || xml.Unmarshal(text, &got) != nil || got.Builtin || !slices.Equal(got.Transports, []string{"UDPv4"}) ||
			strings.Join(got.Interfaces, " ") != want.interfaces || strings.Join(got.Peers, " ") != want.peers {
			t.Errorf("%s: got %+v, %v", assignments, got, err)
		}
		if left := os.Getenv("ROS_LOCALHOST_ONLY") + os.Getenv("ROS_AUTOMATIC_DISCOVERY_RANGE"); left != want.left {
			t.Errorf("%s: rcl is left with %q", assignments, left)
		}
		restore()
		expectEnvironment(t, assignments)
	}
}

func expectEnvironment(t *testing.T, assignments string) {
	t.Helper()
	for _, name := range []string{"ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS", profileVariables[0]} {
		if got := os.Getenv(name); got != environment(assignments)(name) {
			t.Errorf("%s: %s is now %q", assignments, name, got)
		}
	}
}

// A profile of the user's would replace ours, and with it what confines the node.
func TestUsersChoiceOfTransportsStands(t *testing.T) {
	t.Chdir(t.TempDir())
	stands := func(assignments, reason string) {
		setEnvironment(t, assignments)
		restore, err := AvoidSharedMemory()
		defer restore()
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v", assignments, err)
		}
		expectEnvironment(t, assignments)
	}
	stands("FASTDDS_BUILTIN_TRANSPORTS=LARGE_DATA", "FASTDDS_BUILTIN_TRANSPORTS")
	stands("ROS_LOCALHOST_ONLY=1 FASTRTPS_DEFAULT_PROFILES_FILE=own.xml", "FASTRTPS_DEFAULT_PROFILES_FILE")
	if err := os.WriteFile(profileFiles[0], nil, 0o600); err != nil {
		t.Fatal(err)
	}
	stands("ROS_LOCALHOST_ONLY=1", profileFiles[0])
}
