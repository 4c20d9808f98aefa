package report

import (
	"errors"
	"io"
)

// writeHTML writes the report as one self-contained page.
func writeHTML(w io.Writer, r *Report) error {
	return errors.New("the HTML report is not built yet")
}
