package manifest

import (
	"errors"
	"regexp"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
)

var secretPattern = regexp.MustCompile(`kind["']?\s*:\s*["']?Secret`)

// mayHoldSecret guesses from text that may not parse.
func mayHoldSecret(data []byte) bool {
	text, err := textfile.Decode(data)
	return err != nil || secretPattern.Match(text)
}

// beforeQuotation matches the YAML library's errors that quote their input, up to where they do.
var beforeQuotation = regexp.MustCompile(`^.*?(anchor|cannot decode|map key)`)

// withoutSecret cuts short an error that would quote a document that may be a
// Secret. A password that starts with an asterisk is enough to cause one.
func withoutSecret(err error, document []byte) error {
	lead := beforeQuotation.FindString(err.Error())
	if lead == "" || !mayHoldSecret(document) {
		return err
	}
	return errors.New(lead + " ... (the rest may be a Secret's data); look for a value that needs quotes")
}
