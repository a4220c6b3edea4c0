package ros

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
)

// HomeStem is the start of a node's default paths. It holds the domain and the
// namespace, so that neither a simulation nor a second robot shares a file.
func (id Identity) HomeStem() (string, error) {
	home := os.Getenv("ROS_HOME")
	if home == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", errors.New("neither ROS_HOME nor HOME is set")
		}
		home = filepath.Join(user, ".ros")
	}
	return filepath.Join(home, "ood_monitor", "domain_"+cmp.Or(os.Getenv("ROS_DOMAIN_ID"), "0"), id.FullName()), nil
}
