package bag

import (
	"encoding/binary"
	"time"
)

// Facts of SQLite's file format.
const (
	pageSizeAt    = 16 // in the file's header; 1 stands for 65536
	pageCountAt   = 28
	minPageSize   = 512
	tableLeaf     = 0x0d // the first byte of a page that holds rows
	leafHeadSize  = 8
	localOverhead = 35 // a row within this much of a page's size spills into others
	firstBlobType = 12 // serial types from here on are blobs if even, text if odd
)

// blockPages is the number of pages in a salvaged block.
const blockPages = 256

// pageFile is a database seen as a row of pages.
type pageFile struct {
	pageSize int64
	length   int64 // of the whole pages
	// cut says that the file is shorter than it should be. SQLite would read the
	// lost end of a page as zeros.
	cut bool
}

func (f *sqliteFile) pages() (pageFile, error) {
	var head [pageCountAt + 4]byte
	if _, err := f.ReadAt(head[:], 0); err != nil {
		return pageFile{}, err
	}
	p := pageFile{pageSize: int64(binary.BigEndian.Uint16(head[pageSizeAt:]))}
	if p.pageSize == 1 {
		p.pageSize = 1 << 16
	}
	if p.pageSize < minPageSize {
		return pageFile{}, damaged("its pages claim %d bytes", p.pageSize)
	}
	p.length = f.size - f.size%p.pageSize
	p.cut = p.length < p.pageSize*int64(binary.BigEndian.Uint32(head[pageCountAt:]))
	return p, nil
}

// salvage finds messages page by page, where SQLite gives up. A cut takes inner
// pages of the table's tree with it, so SQLite loses rows that are still there.
func (f *sqliteFile) salvage(file pageFile) error {
	step := blockPages * file.pageSize
	for at := file.pageSize; at < file.length; at += step { // the first page is the schema
		f.bag.progress(float64(at) / float64(file.length))
		pages := chunk{offset: at, length: min(step, file.length-at)}
		block := Block{Read: func(want []Want, visit func(Message)) error {
			visit = f.bag.unpacker.expanding(visit)
			return f.bag.unpacker.read(f, pages, func(c *cursor) error {
				page, err := c.take(file.pageSize)
				if err == nil {
					f.readLeaf(page, want, visit)
				}
				return err
			})
		}}
		if err := f.survey(block, false); err != nil {
			return err
		}
	}
	return nil
}

// readLeaf visits the rows of a page that have the shape of a message.
func (f *sqliteFile) readLeaf(page []byte, want []Want, visit func(Message)) {
	if page[0] != tableLeaf {
		return
	}
	cells := int(binary.BigEndian.Uint16(page[3:]))
	for i := range min(cells, (len(page)-leafHeadSize)/2) {
		at := int(binary.BigEndian.Uint16(page[leafHeadSize+2*i:]))
		id, m, ok := messageCell(page[min(at, len(page)):], len(page))
		channel, known := f.channels[id]
		topic := channel.topic
		if !ok || !known || wanted(want, topic) == WantNothing {
			continue
		}
		if m.Topic = topic; wanted(want, topic) != WantPayload {
			m.Payload = nil
		}
		visit(m)
	}
}

// messageCell reads a row of (id, topic_id, timestamp, data). A row too large
// for its page, which no velocity is, comes without its payload.
func messageCell(cell []byte, pageSize int) (topicID int64, m Message, ok bool) {
	r := fields{rest: cell}
	size := r.varint()
	r.varint() // the row's id
	before := len(r.rest)
	headSize := r.varint()
	idType, topicType, timeType, dataType := r.varint(), r.varint(), r.varint(), r.varint()
	if uint64(before-len(r.rest)) != headSize || idType != 0 || dataType < firstBlobType || dataType%2 != 0 {
		return 0, m, false
	}
	topicID, m.Time = r.integer(topicType), time.Duration(r.integer(timeType))
	if size <= uint64(pageSize-localOverhead) {
		m.Payload = r.bytes(uint32(min((dataType-firstBlobType)/2, MaxPayload)))
	}
	return topicID, m, !r.short
}

// varint takes one of SQLite's big-endian integers of 1 to 9 bytes.
func (f *fields) varint() uint64 {
	var value uint64
	for range 8 {
		b := f.uint(1)
		if value = value<<7 | b&0x7f; b < 0x80 {
			return value
		}
	}
	return value<<8 | f.uint(1)
}

// integer takes a value of an SQLite serial type, which must be an integer's.
func (f *fields) integer(serialType uint64) int64 {
	switch {
	case serialType == 8 || serialType == 9: // 0 and 1 take no bytes
		return int64(serialType - 8)
	case serialType == 0 || serialType > 6:
		f.short = true
		return 0
	}
	size := [...]uint32{1, 2, 3, 4, 6, 8}[serialType-1]
	var padded [8]byte
	copy(padded[:], f.bytes(size))
	return int64(binary.BigEndian.Uint64(padded[:])) >> (64 - 8*size)
}
