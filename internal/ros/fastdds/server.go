package fastdds

import (
	"cmp"
	"os"
	"regexp"
)

var plainClient = regexp.MustCompile(`(<discoveryProtocol>\s*)CLIENT\b`)

// SeeWholeGraph sets the process's environment so that a participant which starts
// before restore is called, and which uses a Discovery Server, is a super client.
// A server tells a plain client only of the topics that it already uses, but the
// check reads the whole graph, and the black box looks there for its topics' types.
//
// restore is never nil.
func SeeWholeGraph() (restore func(), err error) {
	changes := map[string]string{}
	if os.Getenv("ROS_DISCOVERY_SERVER") != "" || os.Getenv("FASTDDS_ENVIRONMENT_FILE") != "" {
		changes["ROS_SUPER_CLIENT"] = "TRUE"
	}
	var copies []string
	// A profile that names the server outranks those variables, so an edited copy takes its place.
	for i, name := range profileVariables {
		profile, unreadable := os.ReadFile(cmp.Or(os.Getenv(name), profileFiles[i]))
		if unreadable != nil || !plainClient.Match(profile) {
			continue
		}
		var path string
		path, err = writeProfile(plainClient.ReplaceAllString(string(profile), "${1}SUPER_CLIENT"))
		if err != nil {
			break
		}
		copies = append(copies, path)
		changes[name] = path
		if os.Getenv(name) == "" {
			changes["SKIP_DEFAULT_XML_FILE"] = "1"
		}
	}
	before := swapEnvironment(changes)
	return func() {
		swapEnvironment(before)
		for _, path := range copies {
			os.Remove(path)
		}
	}, err
}
