package docs_test

import (
	"regexp"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

var (
	layerRow    = regexp.MustCompile("(?m)^\\| (`.*?) \\|")
	packageName = regexp.MustCompile("`(\\w+)")
)

// TestImportsGoOneWay holds the code to the table of packages in docs/architecture.md.
func TestImportsGoOneWay(t *testing.T) {
	_, section, _ := strings.Cut(harness.Repo(t, "docs/architecture.md"), "## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	layers := map[string]int{}
	for i, row := range layerRow.FindAllStringSubmatch(section, -1) {
		for _, name := range packageName.FindAllStringSubmatch(row[1], -1) {
			layers[name[1]] = i + 1
		}
	}
	layer := func(path string) int {
		top, _, _ := strings.Cut(strings.TrimPrefix(path, "stressgate/tools/internal/"), "/")
		return layers[top]
	}
	root := &harness.Dir{T: t, Path: harness.Root}
	for line := range strings.Lines(root.Exec("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./tools/internal/...").Exits(0).Stdout) {
		paths := strings.Fields(line)
		if layer(paths[0]) == 0 {
			t.Errorf("the table lacks %s", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "stressgate/") && layer(imported) > layer(paths[0]) {
				t.Errorf("%s imports %s, which is below it", paths[0], imported)
			}
		}
	}
}
