package bag

import (
	"slices"
	"testing"

	"github.com/ood-monitor/ood_monitor/internal/testkit/bagtest"
)

func TestCutDatabaseGivesItsIntactPages(t *testing.T) {
	// With this many, the table's tree has inner pages near the end of the file.
	messages := bagtest.Drive(3000)
	file := bagtest.SQLite(t, messages)
	for _, part := range []float64{0.1, 0.5, 0.99} {
		size := int(part * float64(len(file)))
		unwritten := slices.Clone(file)
		clear(unwritten[size-size%4096:])
		for _, cut := range [][]byte{file[:size], unwritten} {
			if n := wantIntactPart(t, "a.db3", cut, messages); float64(n) < (part-0.01)*float64(len(messages)) {
				t.Errorf("%g of the file gave %d of %d messages", part, n, len(messages))
			}
		}
	}
}

func TestDatabaseCutInsideItsLastPageGivesNoZeroedMessage(t *testing.T) {
	messages := bagtest.Drive(20)
	file := bagtest.SQLite(t, messages)
	if n := wantIntactPart(t, "a.db3", file[:len(file)-200], messages); n < 30 {
		t.Errorf("got %d messages", n)
	}
}

func TestRowsThatADamagedTreeHidesAreRecovered(t *testing.T) {
	const pageSize, innerPage, cellCountAt = 4096, 0x05, 4
	messages := bagtest.Drive(60)
	file := bagtest.SQLite(t, messages)
	for page := range slices.Chunk(file, pageSize) {
		if page[0] == innerPage {
			page[cellCountAt] /= 2
		}
	}
	if n := wantIntactPart(t, "a.db3", file, messages); n != len(messages) {
		t.Errorf("got %d messages", n)
	}
}

func TestDatabaseWithoutItsTopicsIsRefused(t *testing.T) {
	wantError(t, bagtest.Save(t, "a.db3", bagtest.SQLite(t, bagtest.Drive(5))[:3000]), "a.db3", "damaged")
}

func FuzzReadLeaf(f *testing.F) {
	file := bagtest.SQLite(f, bagtest.Drive(3))
	for at := 0; at < len(file); at += 4096 {
		f.Add(file[at : at+4096])
	}
	reader := sqliteFile{&part{channels: map[int64]channel{1: {topic: 0}, 2: {topic: 1}}}}
	f.Fuzz(func(t *testing.T, data []byte) {
		page := slices.Concat(data, make([]byte, max(0, minPageSize-len(data))))
		reader.readLeaf(page, []Want{WantPayload, WantTime}, func(m Message) {
			if m.Topic > 1 || len(m.Payload) > len(page) || m.Topic == 1 && m.Payload != nil {
				t.Errorf("got %+v", m)
			}
		})
	})
}
