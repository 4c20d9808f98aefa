// Package textfile reads text in the encodings that editors and shells save it in.
package textfile

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/text/encoding/unicode"
)

const (
	markUTF8    = "\xef\xbb\xbf"
	markUTF16LE = "\xff\xfe"
	markUTF16BE = "\xfe\xff"
)

// Decode returns data as UTF-8 with no byte order mark. It converts UTF-16 that
// starts with a mark. Anything else is taken for UTF-8, and is neither copied nor checked.
func Decode(data []byte) ([]byte, error) {
	if !IsUTF16(data) {
		return bytes.TrimPrefix(data, []byte(markUTF8)), nil
	}
	if len(data)%2 != 0 {
		return nil, errors.New("the UTF-16 text ends in the middle of a character")
	}
	text, err := unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
	if err != nil {
		return nil, fmt.Errorf("decoding UTF-16: %w", err)
	}
	// Converting a marked UTF-8 file to UTF-16 can leave a second mark.
	return bytes.TrimPrefix(text, []byte(markUTF8)), nil
}

// IsUTF16 reports whether data starts with a UTF-16 byte order mark.
func IsUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte(markUTF16LE)) || bytes.HasPrefix(data, []byte(markUTF16BE))
}
