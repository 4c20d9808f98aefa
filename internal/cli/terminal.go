package cli

import (
	"io"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/term"

	"github.com/catalog-audit/catalog-audit/pkg/report"
)

// terminalWidth is zero unless w is a terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// drawsEscapes reports whether w is a terminal that obeys ANSI sequences.
func drawsEscapes(w io.Writer) bool {
	legacyConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION")+os.Getenv("TERM") == ""
	return terminalWidth(w) > 0 && os.Getenv("TERM") != "dumb" && !legacyConsole
}

func styleOf(w io.Writer) report.Style {
	style := report.Style{Width: terminalWidth(w), Color: drawsEscapes(w) && os.Getenv("NO_COLOR") == ""}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		style.Width = columns
	}
	return style
}
