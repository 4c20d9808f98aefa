package policy

import "testing"

func TestDoubtChannel(t *testing.T) {
	for _, c := range []struct {
		channel, known string
		doubted        bool
	}{
		{"stabel", "stable", true},
		{"Stable", "stable", true},
		{"stable_v1", "stable-v1", true},
		{"stabel-1.3", "stable-1.3", true},
		{"stable", "stable", false},
		{"stable-1.3", "stable-1.2", false},
		{"stable-v6.x", "stable-5.x", false},
		{"stable", "stable-1", false},
		{"betav1", "beta", false},
		{"unstable", "stable", false},
		{"fast", "stable", false},
	} {
		if doubt := DoubtChannel(c.channel, []string{c.known}); (doubt != "") != c.doubted {
			t.Errorf("%s beside %s: got %q, want a doubt to be %t", c.channel, c.known, doubt, c.doubted)
		}
	}
}
