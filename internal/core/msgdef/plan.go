package msgdef

import (
	"math"
	"slices"
)

// absentBits is a NaN that no arithmetic makes.
const absentBits = 0x7ff8_0000_0ab5_e271

// Absent is the NaN for an item that a message lacks, as of a joint that it does not name.
func Absent() float64 { return math.Float64frombits(absentBits) }

// IsAbsent tells Absent from other values, and from other NaNs.
func IsAbsent(value float64) bool { return math.Float64bits(value) == absentBits }

// op passes over one field, and reads what is wanted of it.
type op struct {
	kind   kind
	length int
	slots  []int  // the places of a single number
	isText bool   // a single string is the plan's text
	keys   []*key // are looked up in these strings
	picks  []pick
	item   []op // passes over one item of an array of strings or nested types
}

// key is a name, and where it stands in the present message, or -1.
type key struct {
	name  string
	index int
}

// pick reads one item of an array. An index is a key that never changes.
type pick struct {
	key *key
	ops []op
}

// Plan reads some fields from messages of one type. It does not allocate, unless
// its text changes, and is not safe for concurrent use.
type Plan struct {
	of     *Type
	ops    []op
	keys   []*key
	passes int // two where names follow the array that they name

	reader
	values []float64
	text   string
}

// want is the rest of a path, and what to do at its end.
type want struct {
	steps  []step
	keys   []*key // for each step
	slot   int
	isText bool
	lookUp *key // the path ends at an array of names
}

// Compile plans to read the numbers at some paths and, unless that path is
// empty, one string.
func (t *Type) Compile(paths []string, text string) (*Plan, error) {
	p := &Plan{of: t, passes: 1}
	var wants []want
	for slot, path := range paths {
		if _, err := t.Unit(path); err != nil {
			return nil, err
		}
		steps, _, _ := t.resolve(path)
		wants = append(wants, p.wants(steps, want{slot: slot})...)
	}
	if text != "" {
		steps, f, err := t.resolve(text)
		if err != nil || f.kind != kindString {
			return nil, t.wrongPath(text, "has no string at")
		}
		wants = append(wants, p.wants(steps, want{isText: true})...)
	}
	p.ops = compile(nil, t, wants)
	return p, nil
}

// wants returns the want of a path, and one for each name that it looks up.
func (p *Plan) wants(steps []step, w want) (all []want) {
	for _, s := range steps {
		k := &key{s.key, s.index}
		if w.keys = append(w.keys, k); s.key == "" {
			continue
		}
		p.keys = append(p.keys, k)
		toNames := append(slices.Clone(steps[:s.scope]), step{field: s.names})
		all = append(all, want{steps: toNames, keys: slices.Clone(w.keys), lookUp: k})
		if s.names > steps[s.scope].field {
			p.passes++
		}
	}
	w.steps = steps
	return append(all, w)
}

// compile appends the ops of a type. Single nested types are flattened.
func compile(ops []op, t *Type, wants []want) []op {
	if len(t.fields) == 0 && !t.ros1 {
		return appendSkip(ops, op{kind: kindUint8})
	}
	for i, f := range t.fields {
		o := op{kind: f.kind, length: f.length}
		var below []want
		for _, w := range wants {
			if w.steps[0].field != i {
				continue
			}
			item := w.keys[0]
			switch w.steps, w.keys = w.steps[1:], w.keys[1:]; {
			case w.lookUp != nil && len(w.steps) == 0:
				o.keys = append(o.keys, w.lookUp)
			case f.length == single:
				below = append(below, w)
			default:
				o.picks = append(o.picks, pick{item, compileItem(nil, f, []want{w})})
			}
		}
		switch {
		case f.length == single:
			ops = compileItem(ops, f, below)
		case f.kind.size() == 0:
			o.item = compileItem(nil, f, nil)
			ops = append(ops, o)
		case o.picks == nil:
			ops = appendSkip(ops, o)
		default:
			ops = append(ops, o)
		}
	}
	return ops
}

func compileItem(ops []op, f field, wants []want) []op {
	if f.nested != nil {
		return compile(ops, f.nested, wants)
	}
	o := op{kind: f.kind}
	for _, w := range wants {
		if o.isText = w.isText; !w.isText {
			o.slots = append(o.slots, w.slot)
		}
	}
	if wants == nil {
		return appendSkip(ops, o)
	}
	return append(ops, o)
}

// appendSkip joins runs of unwanted numbers of one size.
func appendSkip(ops []op, o op) []op {
	if n := len(ops); n > 0 && o.kind.size() > 0 && o.length != sequence {
		last := &ops[n-1]
		if last.kind.size() == o.kind.size() && last.length != sequence && last.length < MaxArray && last.slots == nil && last.picks == nil {
			last.length = max(last.length, 1) + max(o.length, 1)
			return ops
		}
	}
	return append(ops, o)
}

// Read fills values, one for each path, and returns the string. A message that
// does not match the definition is an error that wraps msgs.ErrMalformed.
func (p *Plan) Read(payload []byte, values []float64) (text string, err error) {
	for _, k := range p.keys {
		k.index = -1
	}
	p.values = values
	for range p.passes {
		for i := range values {
			values[i] = Absent()
		}
		p.open(p.of, payload)
		p.run(p.ops)
	}
	return p.text, p.close(p.of)
}

func (p *Plan) run(ops []op) {
	for i := range ops {
		o := &ops[i]
		switch size := o.kind.size(); {
		case p.err != nil:
			return
		case o.length != single:
			p.runArray(o)
		case size > 0:
			b := p.take(size, size)
			for _, slot := range o.slots {
				p.values[slot] = p.number(o.kind, b)
			}
		default:
			if b := p.reader.text(o.kind); o.isText && p.text != string(b) {
				p.text = string(b)
			}
		}
	}
}

func (p *Plan) runArray(o *op) {
	n := p.length(o.length, o.kind)
	if size := o.kind.size(); size > 0 {
		if n == 0 { // and then it is not aligned
			return
		}
		b := p.take(n*size, size)
		for _, pick := range o.picks {
			if i := pick.key.index; i >= 0 && i < n && b != nil {
				p.values[pick.ops[0].slots[0]] = p.number(o.kind, b[i*size:][:size])
			}
		}
		return
	}
	// An empty type of ROS 1 takes no bytes, however many there are.
	for i, start := 0, -1; i < n && p.err == nil && p.pos != start; i++ {
		start = p.pos
		for _, pick := range o.picks {
			if pick.key.index == i {
				if p.run(pick.ops); p.err != nil {
					return
				}
				p.pos = start
			}
		}
		if o.keys == nil {
			p.run(o.item)
			continue
		}
		name := p.reader.text(o.kind)
		for _, k := range o.keys {
			if k.index < 0 && k.name == string(name) {
				k.index = i
			}
		}
	}
}
