package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

var (
	link    = regexp.MustCompile(`\]\(([^)\s:#]*)(?:#([^)\s]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	dropped = regexp.MustCompile(`[^\w\- ]`)
)

func TestLinks(t *testing.T) {
	prose := func(page string) string { return fence.ReplaceAllString(harness.Repo(t, page), "") }
	linked := map[string]bool{"README.md": true}
	for _, page := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(prose(page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			linked[target] = linked[target] || page == "README.md"
			if _, err := os.Stat(filepath.Join(harness.Root, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if m[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(prose(target), -1), func(h []string) bool {
				return strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
			}) {
				t.Errorf("%s links to #%s, which %s lacks", page, m[2], target)
			}
		}
	}
	for _, page := range pages(t) {
		if !linked[page] {
			t.Errorf("the README does not link to %s", page)
		}
	}
}

var (
	call = regexp.MustCompile(`^(?:\$ )?stressgate((?: [a-z]+)*)\b(.*?)(?: -- .*| #.*)?$`)
	flag = regexp.MustCompile(`[ \[]--[a-z\d-]+`)
)

func TestFlagsInSynopses(t *testing.T) {
	d, checked := harness.New(t, nil), 0
	for _, b := range blocks(t, "text") {
		for _, line := range b.commands() {
			m := call.FindStringSubmatch(line)
			if m == nil {
				continue
			}
			help := d.Stressgate(append(strings.Fields(m[1]), "--help")...).Exits(0).Stdout
			for _, name := range flag.FindAllString(m[2], -1) {
				if checked++; !regexp.MustCompile(`(?m)^\s+(-\w, )?` + name[1:] + `\b`).MatchString(help) {
					t.Errorf("%s: stressgate%s has no %s", b, m[1], name[1:])
				}
			}
		}
	}
	if checked == 0 {
		t.Error("no flag was found")
	}
}

var (
	definitions = regexp.MustCompile(`(?m)^(platforms|modes|recipes|configurations|compilers):`)
	policy      = regexp.MustCompile(`(?m)^(known_issues|unsupported|variables|required|profiles):`)
	sourceName  = regexp.MustCompile(`[\w/]+\.(go|c|h|ll|cs|profdata|yaml)\b`)
)

func TestYAML(t *testing.T) {
	for _, b := range blocks(t, "yaml") {
		t.Run(b.String(), func(t *testing.T) {
			d := harness.New(t, nil)
			switch {
			case definitions.MatchString(b.text):
				d.Write(harness.Files{"platforms/stressgate.yaml": b.text})
				d.Stressgate("policy", "list").Exits(0)
			case policy.MatchString(b.text):
				d.Write(harness.Files{"policies/gate.yaml": b.text})
				d.Stressgate("policy", "list").Exits(0)
			default:
				for _, name := range sourceName.FindAllString(b.text, -1) {
					d.Write(harness.Files{name: "package main\n"})
				}
				// The settings are read before the filter is found to match nothing.
				d.Write(harness.Files{"case.go": "package main\n", "case.case.yaml": b.text})
				d.Stressgate("verify", "--filter", "none", "case.go").Exits(1).Prints("no case matches")
			}
		})
	}
}
