package screen

import (
	"bytes"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// JSON returns a writer for whole JSON values. It escapes the control
// characters that JSON allows raw, which changes no value.
func JSON(w io.Writer) io.Writer { return jsonWriter{w} }

type jsonWriter struct{ io.Writer }

func (w jsonWriter) Write(data []byte) (int, error) {
	_, err := w.Writer.Write(escaped(data))
	return len(data), err
}

func escaped(data []byte) []byte {
	// Each such character starts with one of these bytes, which most output lacks.
	for _, lead := range []byte{0x7f, 0xc2, 0xd8, 0xe2} {
		var out []byte
		done := 0
		for at := 0; ; at++ {
			next := bytes.IndexByte(data[at:], lead)
			if next < 0 {
				break
			}
			at += next
			if r, size := utf8.DecodeRune(data[at:]); unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
				out, done = fmt.Appendf(append(out, data[done:at]...), `\u%04x`, r), at+size
			}
		}
		if out != nil {
			data = append(out, data[done:]...)
		}
	}
	return data
}
