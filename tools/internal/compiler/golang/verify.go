package golang

import (
	"bytes"
	"context"
	"fmt"
	"go/build"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
)

var evasion = lazy.Regexp(`ssa/check/(off|on[=:]0)\b`)

// goarch is Go's name for the platform's architecture.
func (p *plan) goarch() string { return strings.Replace(p.config.Platform.Arch, "x86", "386", 1) }

// Select makes of a package's files what the go command would: it leaves out tests, assembly and
// the files of other platforms.
func (p *plan) Select(c *compiler.Case) (*compiler.Case, error) {
	flags := slices.Concat(p.stress, c.Flags)
	if i := slices.IndexFunc(flags, evasion().MatchString); i >= 0 {
		return nil, fmt.Errorf("flag %q turns the verifier off, which nothing may do; remove it", flags[i])
	}
	if c.Package == "" {
		return c, nil
	}
	target := build.Context{GOOS: p.config.Platform.OS, GOARCH: p.goarch(), Compiler: "gc"}
	minor, _ := strconv.Atoi(strings.Split(p.version, ".")[1])
	for release := 1; release <= minor; release++ {
		target.ReleaseTags = append(target.ReleaseTags, fmt.Sprintf("go1.%d", release))
	}
	selected := *c
	selected.Sources = slices.DeleteFunc(slices.Clone(c.Sources), func(s compiler.Source) bool {
		target.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(s.Data)), nil }
		// What is wrong with a file is for the compiler to say.
		match, err := target.MatchFile(".", path.Base(s.Name))
		return path.Ext(s.Name) != ".go" || strings.HasSuffix(s.Name, "_test.go") || !match && err == nil
	})
	if len(selected.Sources) == 0 {
		return nil, &config.Unsupported{Reason: fmt.Sprintf("package %s has no Go file for %s", c.Package, p.config.Platform.Machine)}
	}
	selected.Flags = append([]string{"-p=" + c.Package, "-complete=false"}, c.Flags...)
	return &selected, nil
}

var (
	complaintLine = lazy.Regexp(`(?m)^(?:(.+?):(\d+)(?::\d+)?|.*): internal compiler error: '(.+?)': (.*)`)
	failedPass    = lazy.Regexp(`panic during (.+?) while compiling`)
)

// Locate compiles again with -h, which turns the checker's complaint into a panic. Only then does
// the compiler name the pass.
func (p *plan) Locate(ctx context.Context, c *compiler.Case, f *result.Failure, dir string) []result.Finding {
	finding := result.Finding{File: c.Name}
	m := complaintLine().FindStringSubmatch(f.Output)
	if m == nil {
		return nil
	}
	if m[1] != "" {
		finding.File = path.Clean(m[1])
		finding.Line, _ = strconv.Atoi(m[2])
	}
	finding.Message = "in " + m[3]
	if listing, _ := p.listing(ctx, c, dir, slices.Concat(p.checks, []string{"-h", "-c=1"})...); failedPass().MatchString(listing) {
		finding.Message += ", after pass " + failedPass().FindStringSubmatch(listing)[1]
	}
	finding.Message += ": " + m[4] + "\n" + f.Output
	return []result.Finding{finding}
}
