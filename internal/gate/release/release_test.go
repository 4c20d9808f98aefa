package release

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestParseOpenShift(t *testing.T) {
	for text, want := range map[string]string{
		"4.18":                 "4.18",
		"v4.18-v4.20":          "4.18-4.20",
		"4.20, 4.12,4.19-4.20": "4.12, 4.19-4.20",
		"4.21-5.1":             "4.21-5.1",
		"4.22,5.0":             "4.22, 5.0",
		"4.30":                 "4.30",
	} {
		if got, err := ParseOpenShift(text); err != nil || Words(got) != want {
			t.Errorf("%q gives %v, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"": "is not an OpenShift release", "4": "is not", "4.18.3": "is not", "4.18-": "is not", "4.18-4.19-4.20": "is not", "4.018": "is not",
		"4.20-4.18": "write 4.18-4.20", "4.9-4.18": "4.9 is older than 4.12",
	} {
		if got, err := ParseOpenShift(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestRowsFollowEachOther(t *testing.T) {
	targets, warnings, err := Targets(Choice{OLM: "both", OpenShift: OpenShifts()})
	if err != nil || len(warnings) > 0 {
		t.Fatal(warnings, err)
	}
	for i, target := range targets {
		step := uint(1)
		if i > 0 && secondNames[targets[i-1].OpenShift] == target.OpenShift {
			step = 0
		}
		if !target.Kube.Given() || i > 0 && (Compare(targets[i-1].OpenShift, target.OpenShift) >= 0 || target.Kube.Minor() != targets[i-1].Kube.Minor()+step) {
			t.Errorf("OpenShift %s is out of order, or has the wrong Kubernetes: %q", target.OpenShift, target.Kube)
		}
	}
}

func TestPlainV1IsTheLastRow(t *testing.T) {
	plain, _, _ := Targets(Choice{OLM: "v1"})
	if last := upstream[len(upstream)-1]; last.engine.Engine != plain[0].Engine || !reflect.DeepEqual(last.V1Release, plain[0].V1) {
		t.Errorf("%s differs from --olm v1: make the zero values of gate.Engine and gate.V1Release mean the newest release", last.name)
	}
}

func TestALaterOLMIsJudgedAsTheNewest(t *testing.T) {
	newest := upstream[len(upstream)-1]
	targets, warnings, err := Targets(Choice{OLM: "v1.40"})
	want := []string{"OLM v1.40 is newer than this program knows, and is judged as " + newest.name}
	if err != nil || !slices.Equal(warnings, want) || !reflect.DeepEqual(targets[0].V1, newest.V1Release) {
		t.Errorf("got %+v, %q, %v", targets, warnings, err)
	}
	for _, name := range []string{"v1.05", "v1.5.1", "v1.", "v2.0"} {
		if _, _, err := Targets(Choice{OLM: name}); err == nil {
			t.Errorf("%s is taken for a release", name)
		}
	}
}

func TestOneReleaseWithTwoNames(t *testing.T) {
	for _, maximum := range []string{"4.23", "5.0"} {
		for _, release := range []string{"4.23", "5.0"} {
			if holds, _ := HoldsBack(maximum, release); !holds || Bars(maximum, release) || !Bars("4.22", release) || !Bars(maximum, "5.1") {
				t.Errorf("%s must admit %s, and nothing after it", maximum, release)
			}
		}
	}
	for move, want := range map[[2]string]string{{"4.22", "5.0"}: "", {"4.23", "5.1"}: "", {"4.21", "5.0"}: "4.22", {"4.22", "5.1"}: "4.23", {"4.18", "4.21"}: "4.19-4.20"} {
		if got := Words(Between(move[0], move[1])); got != want {
			t.Errorf("between %s lie %q, want %q", move, got, want)
		}
	}
}

func TestHoldsBack(t *testing.T) {
	for maximum, want := range map[string][2]bool{
		"": {false, true}, "4.19": {false, true}, "5": {false, true}, "4.100": {false, true},
		"4.18": {true, true}, "4.18.0": {true, true}, "4.9": {true, true}, "v4.12": {true, true},
		"4.19.1": {true, false}, "latest": {true, false}, "4.19, 4.20": {true, false},
	} {
		if holds, readable := HoldsBack(maximum, "4.18"); [2]bool{holds, readable} != want {
			t.Errorf("%q on 4.18: holds %t and readable %t, want %v", maximum, holds, readable, want)
		}
	}
}

func TestTheManualHasTheTables(t *testing.T) {
	page, err := os.ReadFile("../../../docs/targets.md")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.NewReplacer("`", "", "\r", "").Replace(string(page)), "\n")
	for _, row := range slices.Concat(UpstreamTable(), OpenShiftTable()) {
		if line := "| " + strings.Join(row, " | ") + " |"; !slices.Contains(lines, line) {
			t.Errorf("docs/targets.md lacks the line\n%s", line)
		}
	}
}
