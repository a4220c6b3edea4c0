package logs

import (
	"cmp"
	"container/heap"
	"errors"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/ood-monitor/ood_monitor/internal/desk/logs/bag"
)

// readAhead is the number of blocks that may wait, decoded, for their turn.
const readAhead = 2

// merge visits the wanted events in order of time, then of their topics' ranks,
// then of recording. A block is read only once its start is near, so memory
// holds little more than the blocks that overlap.
func (r *recording) merge(wanted selection, ranks []int, visit func(*event) error) error {
	if len(wanted) == 0 {
		return nil
	}
	blocks, err := r.blocks(wanted)
	if err != nil {
		return err
	}
	defer r.options.progress(r.path, 1)
	mender := mender{visit: visit}
	if r.split {
		visit = mender.add
	}
	q := queue{ranks: ranks, spare: make(chan batch, 2*readAhead)}
	var lost []error
	var done float64
	for p := range q.read(blocks) {
		r.options.progress(r.path, done/float64(len(blocks)))
		done++
		for q.Len() > 0 && q.head().time < p.start {
			if err := q.pop(visit); err != nil {
				return err
			}
		}
		switch {
		case errors.Is(p.err, bag.ErrDamaged):
			lost = append(lost, p.err)
		case p.err != nil:
			return p.err
		case len(p.events) > 0:
			heap.Push(&q, p)
		}
	}
	for q.Len() > 0 {
		if err := q.pop(visit); err != nil {
			return err
		}
	}
	if len(lost) > 0 {
		r.options.Log.Warn().Msgf("%s: left out %d of its %d blocks of messages; the first is %v", r.path, len(lost), len(blocks), lost[0])
	}
	return mender.flush()
}

// pending is a block that has been read.
type pending struct {
	block
	place int // in the order of recording
	batch
	err  error
	next int
}

// read yields blocks, sorted, in order of their starts. It reads them on a goroutine,
// so that decoding and scoring share the work, and ends that before it returns.
func (q *queue) read(blocks []block) iter.Seq[*pending] {
	return func(yield func(*pending) bool) {
		order := make([]pending, len(blocks))
		for i, b := range blocks {
			order[i] = pending{block: b, place: i}
		}
		slices.SortStableFunc(order, func(a, b pending) int { return cmp.Compare(a.start, b.start) })

		ready := make(chan *pending, readAhead)
		var stopped atomic.Bool
		go func() {
			defer close(ready)
			for _, p := range order {
				if stopped.Load() {
					return
				}
				select {
				case p.batch = <-q.spare:
				default:
				}
				p.events, p.values = p.events[:0], p.values[:0]
				p.err = p.read(&p.batch)
				q.sort(p.events)
				ready <- &p
			}
		}()
		for p := range ready {
			if !stopped.Load() && !yield(p) {
				stopped.Store(true)
			}
		}
	}
}

// queue is a heap of pending blocks, by their next events.
type queue struct {
	ranks  []int
	blocks []*pending
	spare  chan batch // of blocks that are used up, to be filled again
}

func (q *queue) compare(a, b *event) int {
	if a.time != b.time {
		return cmp.Compare(a.time, b.time)
	}
	return q.ranks[a.topic] - q.ranks[b.topic]
}

// sort first looks whether it need do anything: most blocks are in order.
func (q *queue) sort(events []event) {
	for k := 1; k < len(events); k++ {
		if q.compare(&events[k-1], &events[k]) > 0 {
			slices.SortStableFunc(events, func(a, b event) int { return q.compare(&a, &b) })
			return
		}
	}
}

func (q *queue) head() *event { return &q.blocks[0].events[q.blocks[0].next] }

func (q *queue) pop(visit func(*event) error) error {
	err := visit(q.head())
	p := q.blocks[0]
	if p.next++; p.next < len(p.events) {
		if q.Len() > 1 {
			heap.Fix(q, 0)
		}
		return err
	}
	heap.Pop(q)
	select {
	case q.spare <- p.batch:
	default:
	}
	return err
}

func (q *queue) Len() int      { return len(q.blocks) }
func (q *queue) Swap(i, j int) { q.blocks[i], q.blocks[j] = q.blocks[j], q.blocks[i] }
func (q *queue) Push(p any)    { q.blocks = append(q.blocks, p.(*pending)) }

func (q *queue) Less(i, j int) bool {
	a, b := q.blocks[i], q.blocks[j]
	return cmp.Or(q.compare(&a.events[a.next], &b.events[b.next]), a.place-b.place) < 0
}

func (q *queue) Pop() any {
	last := q.blocks[len(q.blocks)-1]
	q.blocks = q.blocks[:len(q.blocks)-1]
	return last
}
