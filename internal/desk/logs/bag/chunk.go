package bag

import (
	"compress/bzip2"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// maxWindow is the history that zstd needs at its highest level.
const maxWindow = 128 << 20

var errCompression = errors.New("unknown compression")

// chunk is a stretch of records in an MCAP file or a ROS 1 bag.
type chunk struct {
	offset, length int64
	compression    string
	crc            uint32 // of the unpacked records, or zero for none
	cut            bool   // the file ends inside it
}

// unpacker streams chunks, so that their size costs no memory. Its buffers
// serve every chunk of a bag.
type unpacker struct {
	cursor cursor
	zstd   *zstd.Decoder
	lz4    *lz4.Reader
	// messages undoes the compression of single messages, into message.
	messages *zstd.Decoder
	message  []byte
}

// read calls record until the chunk is used up.
func (u *unpacker) read(file io.ReaderAt, k chunk, record func(*cursor) error) error {
	records, err := u.decompress(k.compression, io.NewSectionReader(file, k.offset, k.length))
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	if k.crc != 0 {
		records = io.TeeReader(records, sum)
	}
	c := &u.cursor
	for c.reset(records); err == nil && !c.done(); {
		if err = record(c); err == nil && c.pos > MaxRecord {
			return checkSize("chunk", uint64(c.pos))
		}
	}
	switch {
	case isFileError(err):
		return err
	case k.cut:
		return nil // Open has warned, and what came before the cut is intact
	case err != nil:
		return damaged("the chunk at byte %d: %w", k.offset, err)
	case k.crc != 0 && sum.Sum32() != k.crc:
		return damaged("the chunk at byte %d fails its checksum", k.offset)
	}
	return nil
}

func (u *unpacker) decompress(compression string, r io.Reader) (_ io.Reader, err error) {
	switch compression {
	case "", "none":
		return r, nil
	case "bz2":
		return bzip2.NewReader(r), nil
	case "lz4":
		if u.lz4 == nil {
			u.lz4 = lz4.NewReader(r)
		}
		u.lz4.Reset(r)
		return u.lz4, nil
	case "zstd":
		if u.zstd == nil {
			if u.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err != nil {
				return nil, err
			}
		}
		return u.zstd, u.zstd.Reset(r)
	}
	return nil, fmt.Errorf("%w %q: zstd, lz4 and bz2 can be read", errCompression, compression)
}

// expanding returns a visitor that undoes rosbag2's compression of single
// messages. No CDR payload starts as a zstd frame does, so the metadata need not
// say so. A payload that fails to unpack becomes nil.
func (u *unpacker) expanding(visit func(Message)) func(Message) {
	return func(m Message) {
		if len(m.Payload) >= len(zstdMagic) && string(m.Payload[:len(zstdMagic)]) == zstdMagic {
			m.Payload = u.expand(m.Payload)
		}
		visit(m)
	}
}

func (u *unpacker) expand(payload []byte) []byte {
	var err error
	if u.messages == nil {
		if u.messages, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
			return nil
		}
		u.message = make([]byte, 0, MaxPayload)
	}
	if payload, err = u.messages.DecodeAll(payload, u.message); err != nil {
		return nil
	}
	return payload
}

func (u *unpacker) close() {
	for _, decoder := range []*zstd.Decoder{u.zstd, u.messages} {
		if decoder != nil {
			decoder.Close()
		}
	}
}
