package ood

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"reflect"

	"github.com/ood-monitor/ood_monitor/internal/core/state"
)

// Checkpoint is all that a monitor's detector remembers after some reading. Evidence may
// gather for longer than any recording lasts, so a black box holds one: see Sample.Checkpoint.
type Checkpoint struct {
	model Model
	words []uint64
}

// Checkpoint saves the detector into a Checkpoint, whose memory it reuses.
func (m *Monitor) Checkpoint(into *Checkpoint) {
	into.model, into.words = m.model, state.Append(into.words[:0], m.detector)
}

// Encode returns the checkpoint as one word of text, or "" for the zero Checkpoint.
func (c *Checkpoint) Encode() string {
	if c.model == nil {
		return ""
	}
	// None of this can fail: a monitor has accepted the model, and the writers are in memory.
	fresh, _ := c.model.newDetector()
	changes := state.Append(nil, fresh)
	for i, word := range c.words {
		changes[i] ^= word // what never changes packs to nothing
	}
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_ = binary.Write(packer, binary.LittleEndian, append(changes, fingerprint(c.model, fresh)))
	_ = packer.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

// resume takes over a checkpoint. One that is damaged, or that was made with another model
// or kind of detector, is ignored: the evidence then rests on the log's own readings.
func (m *Monitor) resume(text string) {
	fresh, _ := m.model.newDetector() // NewMonitor has made one
	words := state.Append(nil, fresh)
	packed, _ := base64.RawURLEncoding.DecodeString(text) // zlib's checksum finds any damage
	unpacker, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return
	}
	const wordSize = 8
	changes, err := io.ReadAll(io.LimitReader(unpacker, wordSize*int64(len(words)+2)))
	if err != nil || len(changes) != wordSize*(len(words)+1) ||
		binary.LittleEndian.Uint64(changes[wordSize*len(words):]) != fingerprint(m.model, fresh) {
		return
	}
	for i := range words {
		words[i] ^= binary.LittleEndian.Uint64(changes[wordSize*i:])
	}
	state.Restore(m.detector, words)
}

// fingerprint stands for a model, and for the way in which its detector holds its state.
func fingerprint(model Model, fresh detector) uint64 {
	sum := crc32.NewIEEE()
	fmt.Fprint(sum, model)
	state.Walk(fresh, func(name string, _ reflect.Value) { fmt.Fprint(sum, name) })
	return uint64(sum.Sum32())
}
