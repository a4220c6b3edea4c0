package display

import (
	"io"
	"strings"
	"unicode"
)

// Printable replaces the control characters in text from a log, which a
// terminal would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Terminal passes text on with no control characters but those that lay it out.
type Terminal struct{ Out io.Writer }

func (t Terminal) Write(text []byte) (int, error) {
	_, err := io.WriteString(t.Out, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, string(text)))
	if err != nil {
		return 0, err
	}
	return len(text), nil
}
