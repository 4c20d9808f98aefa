package textfile

import "testing"

func TestDecode(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"empty":            {"", ""},
		"UTF-8":            {"é\n", "é\n"},
		"UTF-8 with mark":  {"\xef\xbb\xbfé\n", "é\n"},
		"UTF-16 LE":        {"\xff\xfe\xe9\x00\n\x00", "é\n"},
		"UTF-16 BE":        {"\xfe\xff\x00\xe9\x00\n", "é\n"},
		"UTF-16 two marks": {"\xff\xfe\xff\xfea\x00", "a"},
	} {
		got, err := Decode([]byte(c.in))
		if err != nil || string(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestDecodeRefusesCutUTF16(t *testing.T) {
	if got, err := Decode([]byte("\xff\xfea\x00b")); err == nil {
		t.Errorf("got %q, want an error", got)
	}
}

func TestDecodeDoesNotCopyUTF8(t *testing.T) {
	in := []byte("a: b")
	if got, err := Decode(in); err != nil || &got[0] != &in[0] {
		t.Errorf("got a copy, or the error %v", err)
	}
}
