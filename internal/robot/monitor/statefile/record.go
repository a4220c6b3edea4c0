package statefile

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"

	"go.yaml.in/yaml/v3"

	"github.com/ood-monitor/ood_monitor/ood"
)

const (
	// version is the newest format that this release reads, and the one it writes.
	version = 1
	// recordSize is one file-system block. Every record is padded to it.
	recordSize = 4096
	// checksumLine opens the record, and covers all that follows it.
	checksumLine = "crc32: \"%08x\"\n"
)

// State is what a monitor keeps across restarts.
type State struct {
	Latch ood.Latch
	// Recovering is set from a reset until enough driving has been scored.
	Recovering bool `yaml:",omitempty"`
	// Model is the hash of the model that Trend belongs to.
	Model string
	Trend ood.Trend
}

// record is the file after its checksum line, in YAML so that a person can read it.
type record struct {
	Format int
	State  `yaml:",inline"`
}

func checksum(body []byte) []byte { return fmt.Appendf(nil, checksumLine, crc32.ChecksumIEEE(body)) }

func encode(state State) ([]byte, error) {
	body, err := yaml.Marshal(record{version, state})
	if err != nil {
		return nil, err
	}
	padding := recordSize - len(checksum(nil)) - len(body)
	if padding < 0 && state.Trend.Seconds > 0 {
		state.Trend = ood.Trend{} // that of very many signals must not cost the latch
		return encode(state)
	} else if padding < 0 {
		return nil, fmt.Errorf("the state is %d bytes too large for its file", -padding)
	}
	body = append(body, bytes.Repeat([]byte{' '}, padding)...)
	return append(checksum(body), body...), nil
}

func decode(data []byte) (State, error) {
	if len(data) != recordSize {
		return State{}, fmt.Errorf("it is not %d bytes long", recordSize)
	}
	body := data[len(checksum(nil)):]
	if !bytes.HasPrefix(data, checksum(body)) {
		return State{}, errors.New("its checksum is wrong")
	}
	var r record
	if err := yaml.Unmarshal(body, &r); err != nil {
		return State{}, err
	}
	if r.Format != version {
		return State{}, fmt.Errorf("it has format version %d, and this release reads %d", r.Format, version)
	}
	return r.State, nil
}
