// Package checksum stands in for text that may be a credential, where it only has to be compared.
package checksum

import (
	"fmt"
	"hash/crc32"
	"strings"
)

const prefix = "crc-"

// Of tells two texts apart in all but one case of 65,536. It is that short so that a search for a password finds
// a great many that fit, though it does show which of a few guesses is right. The checksum of a checksum is the same, and so is that of no text.
func Of(text string) string {
	if text == "" || len(text) == len(prefix)+4 && strings.HasPrefix(text, prefix) {
		return text
	}
	return fmt.Sprintf("%s%04x", prefix, crc32.ChecksumIEEE([]byte(text))&0xffff)
}
