// Package state copies the numbers that a structure holds, so that no part of a detector
// needs code of its own to be saved, and none can be forgotten.
//
// The structure's shape must stay as it was made: no slice may grow, and no pointer may
// move. Strings are taken for constants. So is a field with the tag `state:"-"`.
package state

import (
	"math"
	"reflect"
	"unsafe"
)

// Walk visits each number and truth value behind a pointer, with the name of its field.
func Walk(root any, visit func(name string, leaf reflect.Value)) {
	walk("", reflect.ValueOf(root), visit)
}

func walk(name string, v reflect.Value, visit func(string, reflect.Value)) {
	switch v.Kind() {
	case reflect.Pointer:
		walk(name, v.Elem(), visit)
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			walk(name, v.Index(i), visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.Tag != `state:"-"` {
				walk(field.Name, v.Field(i), visit)
			}
		}
	case reflect.Float64, reflect.Int, reflect.Bool:
		visit(name, v)
	case reflect.String, reflect.Invalid: // the latter is behind a nil pointer
	default:
		panic("state: cannot copy " + name + ", which is a " + v.Kind().String())
	}
}

// Append adds one word for each value that Walk visits.
func Append(words []uint64, root any) []uint64 {
	Walk(root, func(_ string, leaf reflect.Value) { words = append(words, word(leaf)) })
	return words
}

func word(leaf reflect.Value) uint64 {
	switch {
	case leaf.CanFloat():
		return math.Float64bits(leaf.Float())
	case leaf.CanInt():
		return uint64(leaf.Int())
	case leaf.Bool():
		return 1
	}
	return 0
}

// Restore sets a structure to the words that Append gave for one of the same shape. It returns the rest.
func Restore(root any, words []uint64) []uint64 {
	Walk(root, func(_ string, leaf reflect.Value) {
		saved := words[0]
		words = words[1:]
		if saved == word(leaf) {
			return // it may be a constant that other goroutines read
		}
		leaf = reflect.NewAt(leaf.Type(), unsafe.Pointer(leaf.UnsafeAddr())).Elem() // most fields are unexported
		switch {
		case leaf.CanFloat():
			leaf.SetFloat(math.Float64frombits(saved))
		case leaf.CanInt():
			leaf.SetInt(int64(saved))
		default:
			leaf.SetBool(saved == 1)
		}
	})
	return words
}
