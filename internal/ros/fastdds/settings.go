// Package fastdds is a ROS 2 transport that needs no ROS installation: it speaks
// ROS 2's names, graph and services directly on Fast DDS. Build it with the tag
// fastdds, and with fastdds3 as well for Fast DDS 3. Without a tag it offers only
// AvoidSharedMemory and SeeWholeGraph, for nodes that reach Fast DDS through rmw_fastrtps.
package fastdds

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
)

// maxDomain is the last domain whose ports fit in 16 bits.
const maxDomain = 232

// reach is how far discovery goes. The values are those of dds_reach in shim.h.
type reach int

const (
	reachSubnet   reach = iota
	reachPeers          // this machine and the static peers, without multicast
	reachLoopback       // the loopback interface alone
	reachProcess        // no other process
	reachProfile        // whatever Fast DDS's XML profile says
)

// settings is what the environment asks of the transport.
type settings struct {
	domain    int
	reach     reach
	peers     []string // IPv4 addresses
	shortGIDs bool
	// builtinTransports says that FASTDDS_BUILTIN_TRANSPORTS asks for more than UDPv4.
	builtinTransports bool
}

func readSettings(getenv func(string) string) (settings, error) {
	if getenv("ROS_SECURITY_ENABLE") == "true" {
		return settings{}, errors.New("ROS_SECURITY_ENABLE is true, but the Fast DDS build has no ROS 2 security; use the rclgo build")
	}
	if rmw := getenv("RMW_IMPLEMENTATION"); rmw != "" && !strings.Contains(rmw, "dds") && !strings.Contains(rmw, "fastrtps") {
		return settings{}, fmt.Errorf("RMW_IMPLEMENTATION is %s, which is not DDS, so no other node would hear the Fast DDS build; build with colcon", rmw)
	}
	domain, domainErr := readDomain(getenv("ROS_DOMAIN_ID"))
	shortGIDs, gidErr := readShortGIDs(getenv("OOD_GID_SIZE"), getenv("ROS_DISTRO"))
	reach, staticPeers := readReach(getenv)
	peers, peersErr := resolvePeers(staticPeers)
	return settings{domain, reach, peers, shortGIDs, asksForBuiltinTransports(getenv)}, errors.Join(domainErr, gidErr, peersErr)
}

func asksForBuiltinTransports(getenv func(string) string) bool {
	return !slices.Contains([]string{"", "DEFAULT", "UDPv4"}, getenv("FASTDDS_BUILTIN_TRANSPORTS"))
}

func readDomain(text string) (int, error) {
	if text == "" {
		return 0, nil
	}
	domain, err := strconv.Atoi(text)
	if err != nil || domain < 0 || domain > maxDomain {
		return 0, fmt.Errorf("ROS_DOMAIN_ID is %q; want a number from 0 to %d", text, maxDomain)
	}
	return domain, nil
}

// afterHumble reports whether a distro is Iron or later. With none named, the
// transport behaves as on Humble.
func afterHumble(distro string) bool {
	return !slices.Contains([]string{"", "foxy", "galactic", "humble"}, distro)
}

// readReach follows each distro's rcl. Up to Humble only ROS_LOCALHOST_ONLY counts,
// and binds nodes to loopback. On Iron and Jazzy it means the range LOCALHOST, and
// from Kilted on nothing. An unknown range is LOCALHOST. With no distro named,
// both variables count.
func readReach(getenv func(string) string) (r reach, staticPeers string) {
	distro, localhostOnly := getenv("ROS_DISTRO"), getenv("ROS_LOCALHOST_ONLY") == "1"
	switch {
	case localhostOnly && !afterHumble(distro):
		return reachLoopback, ""
	case localhostOnly && (distro == "iron" || distro == "jazzy"):
		return reachPeers, ""
	case distro != "" && !afterHumble(distro):
		return reachSubnet, ""
	}
	switch getenv("ROS_AUTOMATIC_DISCOVERY_RANGE") {
	case "", "SUBNET":
		return reachSubnet, getenv("ROS_STATIC_PEERS")
	case "SYSTEM_DEFAULT":
		return reachProfile, ""
	case "OFF":
		return reachProcess, ""
	}
	return reachPeers, getenv("ROS_STATIC_PEERS")
}

// readShortGIDs chooses the layout of the graph message. The short one makes
// Humble's `ros2 node list` fail outright.
func readShortGIDs(size, distro string) (bool, error) {
	switch size {
	case "16", "24":
		return size == "16", nil
	case "":
		return afterHumble(distro), nil
	}
	return false, fmt.Errorf("OOD_GID_SIZE is %q; want 24 (Humble and earlier) or 16 (Iron and later)", size)
}

func resolvePeers(list string) ([]string, error) {
	var peers []string
	for host := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ';' || r == ' ' }) {
		address, err := net.ResolveIPAddr("ip4", host)
		if err != nil {
			return nil, fmt.Errorf("ROS_STATIC_PEERS: %w", err)
		}
		peers = append(peers, address.String())
	}
	return peers, nil
}
