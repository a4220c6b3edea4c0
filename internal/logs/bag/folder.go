package bag

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const metadataName = "metadata.yaml"

var (
	// storageName matches a bag's files. ROS 1 adds .active while it records.
	storageName = regexp.MustCompile(`(?i)\.(mcap|db3|bag|bag\.active)(\.zstd?)?$`)
	// splitName takes "run_12.mcap" apart into the stem and the part's number.
	splitName = regexp.MustCompile(`^(.*)_0*(\d+)\.[^_]*$`)
	// startTime is what ROS 1 puts in the name of each part.
	startTime = regexp.MustCompile(`\d{4}(-\d\d){5}$`)
)

// Is reports whether a path is a bag: a folder with a bag's files, its
// metadata, or a file with a bag's name or first bytes.
func Is(path string) bool {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		names, _ := storageFiles(path)
		return len(names) > 0
	}
	if storageName.MatchString(path) || filepath.Base(path) == metadataName {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return magicOf(file) != ""
}

// Owns reports whether a path has the name of a bag's file or metadata, and
// either exists or would become part of the bag whose folder it is in.
func Owns(path string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	isStorage, folder := storageName.MatchString(path), filepath.Dir(path)
	if _, err := os.Stat(path); err == nil && isStorage {
		return true
	}
	return (isStorage || filepath.Base(path) == metadataName) && Is(folder)
}

// list returns the files of a bag, in the order of recording.
func (b *Bag) list(path string) ([]string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case filepath.Base(path) == metadataName:
		path = filepath.Dir(path)
	case !info.IsDir():
		return []string{path}, nil
	}
	names, err := storageFiles(path)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no .mcap, .db3 or .bag file", path)
	}
	if listed := b.listedFiles(path, names); len(listed) > 0 {
		names = listed
	} else if !oneRecording(names) {
		return nil, fmt.Errorf("%s holds separate recordings (%s): name the files to read", path, strings.Join(names, ", "))
	}
	for i, name := range names {
		names[i] = filepath.Join(path, name)
	}
	return names, nil
}

// storageFiles lists a folder's bag files with part 10 after part 9. Of a file
// that is there both packed and not, as after playing the bag or a power loss
// while packing, the packed one is left out.
func storageFiles(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && storageName.MatchString(name) && !strings.HasPrefix(name, "._") {
			names = append(names, name) // "._" starts the side files that macOS leaves
		}
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		unpacked, packed := strings.CutSuffix(name, ".zstd")
		return packed && slices.Contains(names, unpacked)
	})
	slices.SortStableFunc(names, func(a, b string) int {
		_, m := splitOf(a)
		_, n := splitOf(b)
		return cmp.Or(cmp.Compare(len(m), len(n)), cmp.Compare(m, n))
	})
	return names, err
}

func splitOf(name string) (stem, number string) {
	match := splitName.FindStringSubmatch(name)
	if match == nil {
		return name, ""
	}
	return startTime.ReplaceAllString(match[1], ""), match[2]
}

// oneRecording reports whether sorted files are the numbered parts of one bag.
func oneRecording(names []string) bool {
	for i := 1; i < len(names); i++ {
		stem, number := splitOf(names[i])
		if lastStem, lastNumber := splitOf(names[i-1]); stem != lastStem || number == lastNumber {
			return false
		}
	}
	return true
}

// listedFiles returns those of the files that the metadata lists, and warns of
// missing ones. It returns nil where the folder's own contents must serve: the
// metadata is absent, unreadable, or older than the last part.
func (b *Bag) listedFiles(folder string, present []string) []string {
	var metadata struct {
		Information struct {
			Files []string `yaml:"relative_file_paths"`
		} `yaml:"rosbag2_bagfile_information"`
	}
	text, err := os.ReadFile(filepath.Join(folder, metadataName))
	if err != nil || yaml.Unmarshal(text, &metadata) != nil {
		return nil
	}
	var listed, missing []string
	for _, file := range metadata.Information.Files {
		name := strings.TrimSuffix(filepath.Base(file), ".zstd")
		i := slices.IndexFunc(present, func(p string) bool { return strings.TrimSuffix(p, ".zstd") == name })
		if i < 0 {
			missing = append(missing, file)
		} else if !slices.Contains(listed, present[i]) {
			listed = append(listed, present[i])
		}
	}
	if len(missing) > 0 {
		b.warn(folder, "%s lists files that are missing: %s", metadataName, strings.Join(missing, ", "))
	}
	if oneRecording(present) {
		return nil
	}
	if len(listed) > 0 && len(listed) < len(present) {
		b.warn(folder, "reading only the files that %s lists: %s", metadataName, strings.Join(listed, ", "))
	}
	return listed
}
