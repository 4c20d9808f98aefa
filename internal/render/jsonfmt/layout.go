package jsonfmt

// Layout spreads the outer levels of a JSON value over lines, and leaves each
// value below them on one line.
type Layout struct {
	// Margin is the level at which the value stands in a larger document.
	Margin int
	// Levels is how many levels of containers are spread.
	Levels int
	// Deeper overrides Levels within the outermost object's members of these names.
	Deeper map[string]int
}

// Append appends src, which must be valid and compact, in this layout.
func (l Layout) Append(out, src []byte) []byte {
	depth, levels := 0, l.Levels
	for i := 0; i < len(src); i++ {
		switch c := src[i]; c {
		case '"':
			end := stringEnd(src, i)
			if depth == 1 && src[end] == ':' {
				levels = max(l.Levels, l.Deeper[string(src[i+1:end-1])])
			}
			out = appendString(out, src[i:end])
			i = end - 1
		case '{', '[':
			out = append(out, c)
			if next := src[i+1]; next == '}' || next == ']' {
				out = append(out, next)
				i++
				continue
			}
			depth++
			if depth <= levels {
				out = l.newline(out, depth)
			}
		case '}', ']':
			depth--
			if depth < levels {
				out = l.newline(out, depth)
			}
			out = append(out, c)
		case ',':
			out = append(out, c)
			if depth <= levels {
				out = l.newline(out, depth)
			}
		case ':':
			out = append(out, c)
			if depth <= levels {
				out = append(out, ' ')
			}
		default:
			out = append(out, c)
		}
	}
	return out
}

func (l Layout) newline(out []byte, depth int) []byte {
	out = append(out, '\n')
	for range l.Margin + depth {
		out = append(out, ' ', ' ')
	}
	return out
}
