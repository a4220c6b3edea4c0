package bag

import "slices"

// audit compares what a pass over all the blocks gives with the bag's counts.
// Much of a file has no checksum, and a flipped bit there can hide messages
// without making any record unreadable.
type audit struct {
	bag  *Bag
	path string

	// Of the pass that is under way:
	want   []Want
	read   []bool // by block
	unread int
	got    []int64 // by topic
	ofNext []int64 // the same, for the block that is being read
}

// audit makes the blocks keep account.
func (b *Bag) audit(path string) {
	a := &audit{bag: b, path: path, read: make([]bool, len(b.Blocks))}
	for i, block := range b.Blocks {
		b.Blocks[i].Read = func(want []Want, visit func(Message)) error { return a.readBlock(i, block, want, visit) }
	}
}

func (a *audit) readBlock(i int, block Block, want []Want, visit func(Message)) error {
	if a.unread == 0 || a.read[i] || !slices.Equal(want, a.want) {
		clear(a.read)
		a.want, a.unread = slices.Clone(want), len(a.read)
		a.got, a.ofNext = make([]int64, len(want)), make([]int64, len(want))
	}
	clear(a.ofNext)
	var early bool
	err := block.Read(want, func(m Message) {
		if m.Topic < len(want) {
			a.ofNext[m.Topic]++
		}
		early = early || m.Time < block.Start
		visit(m)
	})
	if err == nil {
		for topic, n := range a.ofNext {
			a.got[topic] += n
		}
		if early {
			a.bag.warn(a.path, "damaged: messages are older than its index says, so they may be out of order")
		}
	}
	if a.read[i], a.unread = true, a.unread-1; a.unread == 0 {
		a.compare()
	}
	return err
}

func (a *audit) compare() {
	for i, got := range a.got {
		if t := a.bag.Topics[i]; a.want[i] != WantNothing && got != t.Count {
			a.bag.warn(a.path, "damaged: it should hold %d messages on %s, and %d could be read", t.Count, t.Name, got)
		}
	}
}
