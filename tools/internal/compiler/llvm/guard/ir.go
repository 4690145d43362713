package guard

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
)

// lint reads each module as opt prints it, and again once its variables are in registers, where
// one that was never stored to shows as undef.
func (t tools) lint(ctx context.Context, c *compiler.Case, dir string) (objections []Objection, err error) {
	if err := c.Context().Write(filepath.Join(dir, "src")); err != nil {
		return nil, err
	}
	for _, source := range sources(c) {
		for _, passes := range []string{"lint", "sroa"} {
			if !isIR(source) {
				continue
			}
			r, err := t.run(ctx, dir, t.opt(), "-S", "-passes="+passes, source)
			if err != nil {
				return nil, err
			} else if !r.OK() {
				objections = append(objections, Objection{Kind: "opt rejects it", Blinds: true})
			}
			for _, kind := range doubts(r.Output) {
				objections = append(objections, Objection{Kind: kind})
			}
		}
	}
	return objections, nil
}

var (
	lintMessage = lazy.Regexp(`(?m)^Undefined (behavior|result): .*`)
	// undefinedUse leaves out the instructions in which undef is the usual way to start a value.
	undefinedUse = lazy.Regexp(`(?m)^(?: +(?:%\S+ = )?(?:\w*tail )?(\w+)|@\S+ =)[^";\n]*[ (](undef|poison)\b`)
	builds       = lazy.Regexp(`^(insertvalue|insertelement|shufflevector)$`)
	signature    = lazy.Regexp(`(?m)^(define|declare|.*?\b(?:call|invoke)) ([^@\n]*)(@[\w.$-]+|@"[^"\n]*")\((.*)$`)
	emptyAlloca  = lazy.Regexp(`(?m)= alloca .*, i\d+ 0(,|$)`)
	valueName    = lazy.Regexp(`[%@][\w.$-]+`)
	abiAttribute = lazy.Regexp(`\b(sret|byval|inalloca|preallocated|inreg|nest|swiftself|swifterror|swiftasync|zeroext|signext)\b`)
)

// doubts lists what may be undefined in a listing from opt.
func doubts(listing string) []string {
	kinds := lintMessage().FindAllString(listing, -1)
	for _, m := range undefinedUse().FindAllStringSubmatch(listing, -1) {
		if !builds().MatchString(m[1]) {
			kinds = append(kinds, strings.TrimSpace(m[1]+" has "+m[2]))
		}
	}
	if emptyAlloca().MatchString(listing) { // No callee may be given it as sret or byval, and nothing checks that.
		kinds = append(kinds, "an alloca has no room")
	}
	// Neither the verifier nor lint minds a call that is passed in another way than it is received.
	functions, matches := map[string]string{}, signature().FindAllStringSubmatch(listing, -1)
	for _, m := range matches {
		count, passing := parameters(m[4])
		switch {
		case m[1] == "declare" && !strings.HasPrefix(m[3], "@llvm."):
			kinds = append(kinds, fmt.Sprintf("it declares %s with %d parameters", m[3], count))
		case m[1] == "define" && m[3] == "@main" && !strings.HasSuffix(m[2], "i32 "):
			kinds = append(kinds, "main returns no exit status")
		case m[1] == "define" && m[3] == "@main" && count > 0:
			kinds = append(kinds, fmt.Sprintf("it defines @main with %d parameters", count))
		}
		if m[1] == "define" {
			functions[m[3]] = passing
		}
	}
	for _, m := range matches {
		if want, defined := functions[m[3]]; defined {
			if _, passing := parameters(m[4]); passing != want {
				kinds = append(kinds, "a call of "+m[3]+" differs from it in an ABI attribute")
			}
		}
	}
	return kinds
}

// parameters counts the items before the ")" that ends a list, and spells their ABI attributes.
func parameters(list string) (count int, passing string) {
	depth, start := 0, 0
	for i, r := range list {
		switch {
		case depth == 0 && (r == ',' || r == ')'):
			if item := list[start:i]; item != "" {
				count++
				item = valueName().ReplaceAllString(item, "") // A value may be named like an attribute.
				for _, attribute := range abiAttribute().FindAllString(item, -1) {
					passing += fmt.Sprint(count, attribute)
				}
			}
			if start = i + 1; r == ')' {
				return count, passing
			}
		case strings.ContainsRune("([{<", r):
			depth++
		case strings.ContainsRune(")]}>", r):
			depth--
		}
	}
	return count, passing
}
