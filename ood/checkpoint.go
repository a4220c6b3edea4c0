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

// AppendCheckpoint appends all that the detector remembers. Evidence may gather for longer
// than any recording lasts, so a black box holds this too. It allocates only to grow words.
func (m *Monitor) AppendCheckpoint(words []uint64) []uint64 {
	return state.Append(state.Append(words, &m.group), m.detector)
}

// EncodeCheckpoint turns what a monitor of the model appended into the text of Sample.Checkpoint.
func (m Model) EncodeCheckpoint(words []uint64) string {
	// None of this can fail: a monitor has accepted the model, and the writers are in memory.
	fresh, _ := NewMonitor(m, DefaultOptions())
	changes := fresh.AppendCheckpoint(nil)
	for i, word := range words {
		changes[i] ^= word // what never changes packs to nothing
	}
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_ = binary.Write(packer, binary.LittleEndian, append(changes, fresh.fingerprint()))
	_ = packer.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

// resume takes over a checkpoint. One that is damaged, or that was made with another model
// or kind of detector, is ignored: the evidence then rests on the log's own readings.
func (m *Monitor) resume(text string) {
	fresh := m.Fresh()
	words := fresh.AppendCheckpoint(nil)
	packed, _ := base64.RawURLEncoding.DecodeString(text) // zlib's checksum finds any damage
	unpacker, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return
	}
	const wordSize = 8
	changes, err := io.ReadAll(io.LimitReader(unpacker, wordSize*int64(len(words)+2)))
	if err != nil || len(changes) != wordSize*(len(words)+1) ||
		binary.LittleEndian.Uint64(changes[wordSize*len(words):]) != fresh.fingerprint() {
		return
	}
	for i := range words {
		words[i] ^= binary.LittleEndian.Uint64(changes[wordSize*i:])
	}
	state.Restore(m.detector, state.Restore(&m.group, words))
}

// fingerprint stands for a model, and for the way in which its detector holds its state.
func (m *Monitor) fingerprint() uint64 {
	sum := crc32.NewIEEE()
	fmt.Fprint(sum, m.model.Signals, m.model.Controls, m.model.Rate, m.model.Threshold, m.model.Gaussian,
		m.model.Estimator)
	for _, n := range m.model.Normals {
		fmt.Fprint(sum, n.Mode, n.Model.Model, n.Covariance, n.Allowances, n.Slow, n.Limits, n.Gross)
	}
	state.Walk(m.detector, func(name string, _ reflect.Value) { fmt.Fprint(sum, name) })
	return uint64(sum.Sum32())
}
