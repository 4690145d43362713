package report

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/console"
	"stressgate/tools/internal/gate"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/yamlfile"
)

// GitHub shows ten annotations of a level for each step, and 4,096 characters of each.
const (
	maxAnnotations     = 10
	maxAnnotationBytes = 3500
)

func fault(file string, line int, text string) gate.Annotation {
	return gate.Annotation{Pos: yamlfile.Pos{File: file, Line: line}, Text: text, Blocks: true}
}

// Faults lists the policy lines at fault, and then the source lines that a verifier objects to.
func (r *Report) Faults() []gate.Annotation {
	list := slices.Clone(r.Annotations)
	marked := map[yamlfile.Pos]bool{}
	for _, a := range list {
		marked[a.Pos] = marked[a.Pos] || a.Blocks
	}
	for _, s := range r.failures() { // Only the gate's results come with annotations.
		if e := r.policy.Entry(s.Entry); e != nil && !marked[e.Pos] {
			marked[e.Pos] = true
			list = append(list, fault(e.Pos.File, e.Pos.Line, fmt.Sprintf("%s %s: %s", s.Cases(), s.Where(), s.Detail)))
		}
	}
	for _, s := range r.failures() {
		for _, f := range s.Findings {
			list = append(list, fault(f.File, f.Line, fmt.Sprintf("%s %s: %s", s.What(), s.Where(), f.Message)))
		}
	}
	return list
}

var mistake = lazy.Regexp(`(?m)^(.+?\.(?i:ya?ml)):(\d+)(?::\d+)?: (.+)$`)

// Mistakes finds the lines of an error that point into a YAML file.
func Mistakes(err error) []gate.Annotation {
	var list []gate.Annotation
	for _, m := range mistake().FindAllStringSubmatch(err.Error(), -1) {
		line, _ := strconv.Atoi(m[2])
		list = append(list, fault(m[1], line, m[3]))
	}
	return list
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotate writes the workflow commands of GitHub Actions for some annotations. dir is the
// workspace's path in the repository. Those that GitHub would drop are counted in the last.
func Annotate(w io.Writer, dir string, list []gate.Annotation) {
	for _, level := range []string{"error", "warning"} {
		seen := map[gate.Annotation]bool{}
		kept := slices.DeleteFunc(slices.Clone(list), func(a gate.Annotation) bool {
			repeated := seen[a]
			seen[a] = true
			return repeated || a.Blocks != (level == "error")
		})
		if len(kept) > maxAnnotations {
			more := len(kept) - maxAnnotations + 1
			kept = append(kept[:maxAnnotations-1], gate.Annotation{Text: console.Plural(more, "more "+level) + " not shown here; see the log"})
		}
		for _, a := range kept {
			place := ""
			if a.Pos.File != "" && !path.IsAbs(a.Pos.File) {
				place = fmt.Sprintf("file=%s,line=%d,", escapeProperty.Replace(console.Plain(path.Join(dir, a.Pos.File))), cmp.Or(a.Pos.Line, 1))
			}
			fmt.Fprintf(w, "::%s %stitle=stressgate::%s\n", level, place, escapeMessage.Replace(clip(a.Text, maxAnnotationBytes)))
		}
	}
}

// Quoted keeps GitHub's runner from obeying what write writes, which must end its last line. The
// runner takes a line that starts with "::", or has "##[" anywhere, for a command.
func Quoted(w io.Writer, write func(io.Writer)) {
	token := rand.Text()
	fmt.Fprintf(w, "::stop-commands::%s\n", token)
	write(w)
	fmt.Fprintf(w, "::%s::\n", token)
}
