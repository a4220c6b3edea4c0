package bag

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const metadataName = "metadata.yaml"

var (
	// splitName takes "run_12.mcap" apart into the stem and the part's number.
	splitName = regexp.MustCompile(`^(.*)_(\d+)\.[^_]*$`)
	// datedName is the same for "12_run_2026_05_22-10_30_00.mcap", as from Lyrical on.
	datedName = regexp.MustCompile(`^(\d+)_(.*?)\d{4}([-_T]?\d\d){5}\.[^_]*$`)
	// sideName matches what does not make its folder a bag: the side files that
	// macOS leaves, and a black box's, each of which has a CSV file beside it.
	sideName = regexp.MustCompile(`^\._|^alarm-\d{8}T`)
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
	_, err = containerOf(file)
	return err == nil || startsWith(file, zstdMagic)
}

// IsOneRecording reports whether a folder holds a bag's metadata or numbered parts, and not loose recordings.
func IsOneRecording(folder string) bool {
	names, _ := storageFiles(folder)
	if len(names) == 0 {
		return false
	}
	_, missing := os.Stat(filepath.Join(folder, metadataName))
	_, part := splitOf(names[0])
	return missing == nil || part >= 0 && oneRecording(names)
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

// metadata is what matters of metadata.yaml.
type metadata struct {
	Files  []string `yaml:"relative_file_paths"`
	Topics []struct {
		Count    int64                 `yaml:"message_count"`
		Declared struct{ Name string } `yaml:"topic_metadata"`
	} `yaml:"topics_with_message_count"`
}

// readMetadata returns none if the file is absent or unreadable.
func readMetadata(folder string) metadata {
	var file struct {
		Information metadata `yaml:"rosbag2_bagfile_information"`
	}
	text, err := os.ReadFile(filepath.Join(folder, metadataName))
	if err != nil || yaml.Unmarshal(text, &file) != nil {
		return metadata{}
	}
	return file.Information
}

// compare warns of topics with fewer messages than the metadata states. More are
// no damage, since it may be older than the last part.
func (b *Bag) compare(path string, stated metadata) {
	want, found := map[string]int64{}, map[string]int64{}
	for _, t := range stated.Topics {
		want[t.Declared.Name] += t.Count
	}
	for _, t := range b.Topics {
		found[t.Name] += t.Count
	}
	var short []string
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if found[name] < want[name] {
			short = append(short, fmt.Sprintf("%d of %d on %s", found[name], want[name], name))
		}
	}
	if len(short) > 0 {
		b.warn(path, "it holds fewer messages than %s states: %.400s", metadataName, strings.Join(short, ", "))
	}
}

// list returns the files of a bag, in the order of recording, and their metadata.
func (b *Bag) list(path string) (files []string, stated metadata, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, stated, err
	case filepath.Base(path) == metadataName:
		path = filepath.Dir(path)
	case !info.IsDir():
		if beside := readMetadata(filepath.Dir(path)); len(beside.Files) == 1 && unpackedName(beside.Files[0]) == unpackedName(path) {
			stated = beside
		}
		return []string{path}, stated, nil
	}
	names, err := storageFiles(path)
	if err != nil {
		return nil, stated, err
	}
	if len(names) == 0 {
		return nil, stated, fmt.Errorf("%s holds no .mcap, .db3 or .bag file", path)
	}
	stated = readMetadata(path)
	if listed := b.listedFiles(path, stated.Files, names); len(listed) > 0 {
		names = listed
	} else if !oneRecording(names) {
		return nil, stated, fmt.Errorf("%s holds separate recordings (%.400s): name the files to read", path, strings.Join(names, ", "))
	} else {
		b.noteGaps(path, names)
	}
	for _, name := range names {
		files = append(files, filepath.Join(path, name))
	}
	return files, stated, nil
}

func unpackedName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".zstd") }

// noteGaps warns of numbers that sorted parts skip. The first may be any, since
// recorders can delete the oldest.
func (b *Bag) noteGaps(folder string, names []string) {
	for i := 1; i < len(names); i++ {
		_, last := splitOf(names[i-1])
		if _, number := splitOf(names[i]); number != last+1 {
			b.warn(folder, "parts are missing between %s and %s", names[i-1], names[i])
		}
	}
}

// storageFiles lists a folder's bag files with part 10 after part 9. Of a file
// that is there both packed and not, as after playing the bag or a power loss
// while packing, the packed one is left out.
func storageFiles(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && storageName.MatchString(name) && !sideName.MatchString(name) {
			names = append(names, name)
		}
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		unpacked, packed := strings.CutSuffix(name, ".zstd")
		return packed && slices.Contains(names, unpacked)
	})
	slices.SortStableFunc(names, func(a, b string) int {
		_, m := splitOf(a)
		_, n := splitOf(b)
		return cmp.Compare(m, n)
	})
	return names, err
}

// splitOf returns what the names of a recording's parts share, and this part's
// number, or -1.
func splitOf(name string) (stem string, number int) {
	digits := "-1"
	if match := datedName.FindStringSubmatch(name); match != nil {
		name, digits = match[2], match[1]
	} else if match := splitName.FindStringSubmatch(name); match != nil {
		name, digits = startTime.ReplaceAllString(match[1], ""), match[2]
	}
	number, _ = strconv.Atoi(digits) // too many give the largest
	return name, number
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
func (b *Bag) listedFiles(folder string, stated, present []string) []string {
	var listed, missing []string
	for _, file := range stated {
		name := unpackedName(file)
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
