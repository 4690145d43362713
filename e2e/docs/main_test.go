// Package docs_test runs what the documentation shows. A block's language says how:
//
//	sh        run in order, from the root of a checkout; "# exits N" gives a command's exit code
//	text      not run, but each stressgate command in it must have those flags
//	yaml      read as the policy, the definitions or a case's settings
//	starlark  loaded by Bazel
package docs_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// pages lists the Markdown files, from the root.
func pages(t *testing.T) []string {
	var names []string
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		for _, path := range harness.Must(filepath.Glob(filepath.Join(harness.Root, pattern)))(t) {
			names = append(names, harness.Must(filepath.Rel(harness.Root, path))(t))
		}
	}
	return names
}

type block struct {
	page, text string
	line       int
}

func (b block) String() string { return fmt.Sprintf("%s:%d", filepath.Base(b.page), b.line) }

var fence = regexp.MustCompile("(?ms)^( *)```(\\w*)\n(.*?)^ *```$")

// blocks returns the blocks of one language, of which there must be some.
func blocks(t *testing.T, language string) []block {
	var found []block
	for _, page := range pages(t) {
		text := harness.Repo(t, page)
		for _, m := range fence.FindAllStringSubmatchIndex(text, -1) {
			if indent := text[m[2]:m[3]]; text[m[4]:m[5]] == language {
				body := strings.ReplaceAll("\n"+text[m[6]:m[7]], "\n"+indent, "\n")[1:]
				found = append(found, block{page, body, 1 + strings.Count(text[:m[0]], "\n")})
			}
		}
	}
	if len(found) == 0 {
		t.Fatalf("no %s block was found", language)
	}
	return found
}

// commands splits a block into lines, each with its continuations.
func (b block) commands() []string {
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(b.text, "\\\n", " ")), "\n")
}
