package golang

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stressgate/platforms"
	"stressgate/tools/internal/config"
)

var update = flag.Bool("update", false, "rewrite platforms/go_flags.bzl")

const regenerate = "go test ./tools/internal/compiler/golang -run TestFlagsForBazel -update"

func starlarkList(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = strconv.Quote(word)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// A transition cannot read YAML, so it has a copy of the recipes' flags.
func TestFlagsForBazel(t *testing.T) {
	catalog, err := config.Load("")
	if err != nil {
		t.Fatal(err)
	}
	text := "\"\"\"Go's flags, for stress_matrix. Do not edit: this is made from go.yaml by\n\n    " + regenerate + "\n\"\"\"\n\n"
	text += "GO_VERIFIERS = " + starlarkList(verifierFlags) + "\n\nGO_MODES = {\n"
	starlarkBool := map[bool]string{false: "False", true: "True"}
	for _, name := range slices.Sorted(maps.Keys(catalog.Modes)) {
		if r := catalog.Modes[name].Recipes[Name]; r != nil && r.Unsupported == "" && len(r.Options) == 0 {
			links := slices.ContainsFunc(r.Witnesses, func(w config.Witness) bool { return w.From != "" })
			text += fmt.Sprintf("    %q: struct(flags = %s, library = %s, witness_links = %s),\n", name, starlarkList(r.Flags), starlarkBool[r.Library], starlarkBool[links])
		}
	}
	text += "}\n"
	if *update {
		if err := os.WriteFile("../../../../platforms/go_flags.bzl", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if text != platforms.GoFlags {
		t.Errorf("platforms/go_flags.bzl is out of date; run: %s", regenerate)
	}
}
