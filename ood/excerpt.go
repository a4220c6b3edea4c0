package ood

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// A fit learns from an excerpt of at most so many readings of each mode, and values
	// in all, which bounds its memory. More would change little. Its limits come from the whole log.
	excerptReadings = 50_000
	excerptValues   = 1_500_000
	// An excerpt is made of stretches, spread evenly, that are long beside any response time.
	stretchSeconds  = 30.0
	stretchReadings = 3000
)

// stretch is a series of samples from one run. Its place is that of the first.
type stretch struct {
	place
	index   int // among the stretches of its mode that were worth keeping
	samples []Sample
}

// excerpt keeps every stride-th stretch of one mode, and doubles the stride when it is full.
type excerpt struct {
	mode      string
	stretches []stretch
	stride    int
	kept      int // readings

	open         stretch
	start        float64 // the time of its first sample
	length       int
	idle, rested bool // it has had no command so far; nor had the one before
}

// excerpts reads a log once, and shows every sample to visit too. A mode's excerpt is all of it, unless it is long.
func (l Log) excerpts(visit func(Sample, place)) ([]*excerpt, error) {
	var all []*excerpt
	limit := min(excerptReadings, excerptValues/max(1, len(l.Signals)))
	// Every reading must have commands if any has.
	with, without := len(l.Controls) > 0, ""
	err := l.each(func(s Sample, at place) {
		if !s.Inhibited && s.Command == nil {
			without = cmp.Or(without, at.stream+" has none")
		}
		with = with || !s.Inhibited && s.Command != nil
		k := slices.IndexFunc(all, func(e *excerpt) bool { return e.mode == s.Mode })
		if k < 0 {
			k, all = len(all), append(all, &excerpt{mode: s.Mode, stride: 1})
		}
		all[k].add(s, at, limit)
		visit(s, at)
	})
	for _, e := range all {
		e.close(limit)
	}
	if err == nil && with && without != "" {
		err = fmt.Errorf("%w: %s", ErrCommands, without)
	}
	return all, err
}

func (e *excerpt) add(s Sample, at place, limit int) {
	if at.first || e.length >= stretchReadings || (s.Time-e.start >= stretchSeconds && e.length >= minDrivingReadings) {
		e.close(limit)
		e.open, e.start, e.length, e.idle = stretch{place: at, index: e.open.index}, s.Time, 0, true
	}
	e.length++
	e.idle = e.idle && (s.Inhibited || s.idle())
	if e.open.index%e.stride == 0 {
		e.open.samples = append(e.open.samples, s.Clone())
	}
}

// close files the open stretch. Of a long standstill it keeps only the start.
func (e *excerpt) close(limit int) {
	parked := e.idle && e.rested
	if e.rested = e.idle; parked || e.length == 0 {
		return
	}
	if len(e.open.samples) > 0 {
		e.stretches, e.kept = append(e.stretches, e.open), e.kept+e.length
	}
	e.open.index++
	for e.kept > limit && len(e.stretches) > 1 {
		e.stride *= 2
		e.stretches = slices.DeleteFunc(e.stretches, func(s stretch) bool {
			if s.index%e.stride == 0 {
				return false
			}
			e.kept -= len(s.samples)
			return true
		})
	}
}

// each visits the samples in order. Follows says that no cut lies before one.
func (e *excerpt) each(visit func(s *Sample, at place, follows bool)) {
	next := -1
	for _, stretch := range e.stretches {
		at := stretch.place
		for k := range stretch.samples {
			visit(&stretch.samples[k], at, at.number == next && !at.first)
			at.number, at.first = at.number+1, false
			next = at.number
		}
	}
}

// usable returns the readings that no inhibit masks.
func (e *excerpt) usable() []Sample {
	var samples []Sample
	e.each(func(s *Sample, _ place, _ bool) {
		if !s.Inhibited {
			samples = append(samples, *s)
		}
	})
	return samples
}
