package msgdef

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

//go:embed common.txt
var commonText string

// common holds the sources of the built-in types.
var common = sync.OnceValue(func() map[string]string {
	sources := split("", commonText)
	for _, name := range kindNames[kindBool:] {
		title := strings.Replace(strings.ToUpper(name[:1])+name[1:], "Ui", "UI", 1)
		sources["std_msgs/msg/"+title] = name + " data"
		if name != "bool" {
			sources["std_msgs/msg/"+title+"MultiArray"] = "MultiArrayLayout layout\n" + name + "[] data"
		}
	}
	return sources
})

// ErrNoDefinition marks a type that a Library does not have.
var ErrNoDefinition = errors.New("no definition")

// Library finds definitions: in Folders, then in Known, then under the prefixes
// of $AMENT_PREFIX_PATH, and then among some common types that are built in.
type Library struct {
	Folders []string
	// Known maps types to their text, dependencies included.
	Known map[string]string
}

// Parse reads a type's definition, as a bag holds it. The library supplies
// whatever type the text leaves out, and for no text the type itself. With ros1
// the type's messages are those of ROS 1.
func (l Library) Parse(name, text string, ros1 bool) (*Type, error) {
	p := parser{library: l, ros1: ros1, sources: map[string]string{}, types: map[string]*Type{}}
	name = FullName(name)
	var t *Type
	var err error
	if text != "" {
		err = p.add(name, text)
	}
	if err == nil {
		t, err = p.parse(name, 0)
	}
	if err != nil && !errors.Is(err, ErrNoDefinition) {
		err = fmt.Errorf("the definition of %.100s: %w", name, err)
	}
	return t, err
}

func (l Library) source(name string) (string, error) {
	pkg, _, _ := strings.Cut(name, "/")
	file := name + ".msg"
	var given, installed []string
	for _, folder := range l.Folders {
		places := []string{file, path.Join("share", file), path.Join(pkg, "share", file)}
		if common()[name] == "" { // the folder may be the package, or its msg
			places = append(places, strings.TrimPrefix(file, pkg), path.Base(file))
		}
		for _, place := range places {
			given = append(given, filepath.Join(folder, place))
		}
	}
	for _, prefix := range filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")) {
		installed = append(installed, filepath.Join(prefix, "share", file))
	}
	if text, found, err := readFirst(given); found {
		return text, err
	}
	if text := l.Known[name]; text != "" {
		return text, nil
	}
	if text, found, err := readFirst(installed); found {
		return text, err
	}
	if text := common()[name]; text != "" {
		return text, nil
	}
	return "", fmt.Errorf("there is %w of %s: source the workspace that installs it, or point oodctl's --msg-path at a folder that holds %s", ErrNoDefinition, name, file)
}

// readFirst reads the first of the files that exists, to just beyond MaxText.
func readFirst(paths []string) (text string, found bool, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			return "", true, err
		}
		content, err := io.ReadAll(io.LimitReader(file, MaxText+1))
		return string(content), true, errors.Join(err, file.Close())
	}
	return "", false, nil
}

// unitOf gives a field's unit. The common types' own sources give theirs only in prose.
func unitOf(t *Type, f field) string {
	for line := range strings.Lines(common()[t.Name]) {
		if _, unit, found := strings.Cut(line, " "+f.name+" # ["); found {
			return strings.TrimRight(unit, "]\n")
		}
	}
	return f.unit
}
