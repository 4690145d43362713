package draft

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
)

var (
	// boilerplate matches what test frameworks print around any failure.
	boilerplate = lazy.Regexp(`^(=== |--- |\[[ =-]*[A-Z]*[ =-]*\]|(FAIL|PASS|FAILED|Failed|ok)\b|exit status |Traceback |Executing tests from |exec \$\{PAGER|# |Ran \d+ test|Expected equality of these values)|: Failure$|^[^\pL\d]*$`)
	// telling matches lines that say what went wrong, the surest first.
	telling = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(panic|fatal error|[\w.]*(Error|Exception)):|assert(ion)? ?fail|assertion .* failed|internal compiler error|LLVM ERROR`),
		regexp.MustCompile(`(?i)\b(error|got|want|expected|actual|which is|mismatch)\b`),
		regexp.MustCompile(`(?i)fail`),
	}
	// volatile matches what differs from run to run or after an unrelated edit, with what replaces it.
	volatile = []struct{ text, pattern string }{
		{`(?:/tmp|/private|/var/folders|/home|/Users|/root)/[^\s:]*`, `[^\s:]*`},
		{`\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d[.\d]*`, `[\d/:.T -]+`},
		{`\b0x[0-9a-fA-F]{6,}`, `0x[0-9a-fA-F]+`},
		{`\b\d+(?:\.\d+)?(?:ns|µs|ms|s)\b`, `[\d.]+[nµm]?s`},
		{`:\d+(?::\d+)?:`, `:[\d:]+`},
		{`\bgoroutine \d+`, `goroutine \d+`},
		{`\x{FFFD}`, `.`},
	}
	anyVolatile = sync.OnceValue(func() *regexp.Regexp {
		var groups []string
		for _, v := range volatile {
			groups = append(groups, "("+v.text+")")
		}
		return regexp.MustCompile(strings.Join(groups, "|"))
	})
)

// maxLine is how much of a line goes into a pattern, in bytes.
const maxLine = 160

// pattern returns what tells this failure from others of its outcome, or nil if nothing does.
func pattern(o result.Observation) *regexp.Regexp {
	if o.Outcome == result.Timeout || o.Outcome == result.Nondeterministic { // Their output is cut off, or varies.
		return nil
	}
	line := pick(o)
	if line == "" && o.Outcome == result.WrongOutput && o.Output == "" {
		return regexp.MustCompile(`^$`)
	} else if line == "" {
		return nil
	}
	// With anchors, "got 4" does not also cover "got 40".
	start, end := `(?m)`, `\s*$`
	if o.Outcome == result.WrongOutput {
		start += `^\s*`
	}
	for i := range line {
		if i > maxLine {
			line, end = line[:i], ""
			break
		}
	}
	text, done := "", 0
	for _, m := range anyVolatile().FindAllStringSubmatchIndex(line, -1) {
		kind := slices.IndexFunc(m[2:], func(at int) bool { return at >= 0 }) / 2
		text, done = text+regexp.QuoteMeta(line[done:m[0]])+volatile[kind].pattern, m[1]
	}
	re, _ := regexp.Compile(start + text + regexp.QuoteMeta(line[done:]) + end)
	return re
}

// vague reports whether a line has only what is left open in a pattern, which would then match any failure.
func vague(line string) bool {
	return strings.TrimSpace(anyVolatile().ReplaceAllString(line, "")) == ""
}

// pick chooses the line that says most about a failure.
func pick(o result.Observation) string {
	lines := strings.Split(o.Output, "\n")
	if o.Outcome == result.WrongOutput && o.Expected != "" {
		expected := strings.Split(o.Expected, "\n")
		for i, line := range lines {
			if !vague(line) && (i >= len(expected) || line != expected[i]) {
				return strings.Trim(line, " \t\r")
			}
		}
	}
	for i, line := range lines {
		lines[i] = strings.Trim(line, " \t\r")
	}
	lines = slices.DeleteFunc(lines, func(line string) bool {
		return boilerplate().MatchString(line) || vague(line) || strings.HasSuffix(line, " bytes left out]")
	})
	for _, re := range telling {
		if i := slices.IndexFunc(lines, re.MatchString); i >= 0 {
			return lines[i]
		}
	}
	if len(lines) == 0 || strings.HasPrefix(o.Status, "signal") {
		return o.Status
	}
	return lines[len(lines)-1]
}
