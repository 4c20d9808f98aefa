package kubectl

import "strings"

// Fold breaks one of this package's commands into lines that a shell reads as the same command. Each step of the
// command gets a line, and a step that is wider than width goes on after a backslash. No word is ever split.
func Fold(command string, width int) []string {
	if len(command) <= width {
		return []string{command}
	}
	var lines []string
	line := ""
	end := func(ending, next string) { lines, line = append(lines, line+ending), next }
	for _, word := range shellWords(command) {
		switch last := line[strings.LastIndexByte(line, ' ')+1:]; {
		case line == "":
		case strings.HasSuffix(last, ";") && (word == "then" || word == "else" || word == "fi"):
			end("", "")
		case last == "&&" || strings.HasSuffix(last, ";") || line == "then" || line == "else":
			end("", "  ")
		case len(line+" "+word+" &&") > width && word != "&&":
			end(` \`, "      ")
		default:
			line += " "
		}
		line += word
	}
	return append(lines, line)
}

// shellWords splits a command at the spaces that are outside quotes. In this package's
// commands, a single quote inside double quotes is always within $(...), where it does quote.
func shellWords(command string) (words []string) {
	start, inSingle, inDouble := 0, false, false
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\'':
			inSingle = !inSingle
		case inSingle:
		case c == '\\':
			i++
		case c == '"':
			inDouble = !inDouble
		case c == ' ' && !inDouble:
			words, start = append(words, command[start:i]), i+1
		}
	}
	return append(words, command[start:])
}
