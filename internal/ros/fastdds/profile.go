package fastdds

import (
	"errors"
	"fmt"
	"os"
)

// Where Fast DDS 2 and 3 look for an XML profile.
var (
	profileVariables = []string{"FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"}
	profileFiles     = []string{"DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml"}
)

// AvoidSharedMemory sets the process's environment so that rmw_fastrtps, started
// before restore is called, uses UDP alone. Over shared memory, a process that is
// frozen or killed while it holds a port's lock stalls its peers for seconds.
//
// It changes nothing, and says why, where the user has chosen the transports or
// may have. restore is never nil.
func AvoidSharedMemory() (restore func(), err error) {
	if err := userChoice(); err != nil {
		return func() {}, err
	}
	profile, changes, err := udpProfile(os.Getenv)
	if err != nil {
		return func() {}, err
	}
	path, err := writeProfile(profile)
	if err != nil {
		return func() {}, err
	}
	for _, name := range profileVariables {
		changes[name] = path
	}
	if os.Getenv("ROS_DISTRO") > "jazzy" { // whose rmw warns of the older name
		delete(changes, profileVariables[0])
	}
	before := swapEnvironment(changes)
	return func() {
		swapEnvironment(before)
		os.Remove(path)
	}, nil
}

// writeProfile returns a temporary file. Fast DDS 2.14 resolves the path, so a file in memory would not do.
func writeProfile(profile string) (path string, err error) {
	file, err := os.CreateTemp("", "ood_monitor-*.xml")
	if err != nil {
		return "", fmt.Errorf("TMPDIR has no room for an XML profile: %w", err)
	}
	path = file.Name()
	_, err = file.WriteString(profile)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(fmt.Errorf("the XML profile %s could not be written", path), err, os.Remove(path))
	}
	return path, nil
}

func userChoice() error {
	for i, name := range profileVariables {
		if os.Getenv(name) != "" {
			return fmt.Errorf("%s names a profile of your own; give it UDP alone", name)
		}
		if _, err := os.Stat(profileFiles[i]); err == nil {
			return fmt.Errorf("%s is a profile of your own; give it UDP alone", profileFiles[i])
		}
	}
	return nil
}

// udpProfile returns an XML profile, and the variables to change with it. In its
// localhost modes rmw_fastrtps adds shared memory to any profile, so there the
// mode is turned off, and the profile confines the node in the same way.
func udpProfile(getenv func(string) string) (profile string, changes map[string]string, err error) {
	var interfaces, discovery string
	changes = map[string]string{}
	switch reach, staticPeers := readReach(getenv); {
	case reach == reachLoopback:
		changes["ROS_LOCALHOST_ONLY"] = ""
		interfaces = "<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>"
	case reach == reachPeers:
		changes = map[string]string{"ROS_LOCALHOST_ONLY": "", "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT", "ROS_STATIC_PEERS": ""}
		peers, err := resolvePeers(staticPeers + ";127.0.0.1")
		if err != nil {
			return "", nil, err
		}
		// A unicast locator, even an empty one, takes the place of multicast. Fast DDS 3
		// refuses the whole profile unless it names its kind.
		discovery = "<builtin><metatrafficUnicastLocatorList><locator><udpv4/></locator></metatrafficUnicastLocatorList><initialPeersList>"
		for _, peer := range peers {
			discovery += "<locator><udpv4><address>" + peer + "</address></udpv4></locator>"
		}
		discovery += "</initialPeersList></builtin>"
	case asksForBuiltinTransports(getenv):
		return "", nil, errors.New("FASTDDS_BUILTIN_TRANSPORTS chooses the transports")
	}
	return fmt.Sprintf(udpProfileFormat, interfaces, discovery), changes, nil
}

// udpProfileFormat has the settings of use_udp in participant.cpp.
//
// Its port settings add up to the standard ports, and move only the 400 below portBase. From
// those, rmw_fastrtps after Humble takes one for the graph. A process with shared memory counts
// a port as free if only its UDP side is taken, so it would announce ours and hear of no nodes.
const udpProfileFormat = `<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
      <non_blocking_send>true</non_blocking_send>
      <receiveBufferSize>1048576</receiveBufferSize>
      <maxInitialPeersRange>32</maxInitialPeersRange>
      %s
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="ood_monitor" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports><transport_id>udp</transport_id></userTransports>
      <port>
        <portBase>7000</portBase>
        <offsetd0>400</offsetd0><offsetd1>410</offsetd1><offsetd2>401</offsetd2><offsetd3>411</offsetd3>
      </port>
      %s
    </rtps>
  </participant>
</profiles>
`

// swapEnvironment sets variables, or unsets those given as "", and returns what they were.
func swapEnvironment(values map[string]string) map[string]string {
	before := map[string]string{}
	for name, value := range values {
		before[name] = os.Getenv(name)
		if value == "" {
			os.Unsetenv(name)
		} else {
			os.Setenv(name, value)
		}
	}
	return before
}
