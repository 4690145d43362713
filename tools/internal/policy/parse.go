package policy

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/yamlfile"
)

// DefaultAttempts is how often a flaky cell runs unless its entry says otherwise.
const DefaultAttempts = 3

// Limits on a policy, beyond those on its YAML.
const (
	// MaxPlaces limits the sum, over the entries, of their tests times their cases.
	MaxPlaces = 2_000_000
	// MaxValues limits the values of one variable.
	MaxValues = 10_000
	// MaxPattern limits the bytes of a glob.
	MaxPattern = 64 << 10
)

type parser struct {
	*Policy
	places int
	// vocabulary maps each "when" key to the function that checks a value and makes it canonical.
	vocabulary map[string]func(string) (string, error)
}

func (p *parser) documents(docs []yamlfile.Node) {
	// The entries are read last, since they may use a variable that a later file declares.
	var issues, unsupported []yamlfile.Node
	for _, doc := range docs {
		fields := p.gateFields()
		fields["variables"] = p.variables
		fields["known_issues"] = func(n yamlfile.Node) { issues = append(issues, n.List()...) }
		fields["unsupported"] = func(n yamlfile.Node) { unsupported = append(unsupported, n.List()...) }
		doc.Document(fields)
	}
	p.entries(issues, p.knownIssue)
	p.entries(unsupported, p.unsupported)
}

func (p *parser) variables(node yamlfile.Node) {
	for _, pair := range node.Pairs() {
		name := pair.Key.Text()
		// Several files may add values to one variable, as two imports do.
		if p.vocabulary[name] != nil && p.Variables[name] == nil || name == "not" || !validID().MatchString(name) {
			pair.Key.Errorf("%q is already a key of \"when\", or is not a word; choose another name", name)
			continue
		}
		for _, value := range pair.Value.Some() {
			if text := value.Text(); !slices.Contains(p.Variables[name], text) {
				p.Variables[name] = append(p.Variables[name], text)
			}
			if len(p.Variables[name]) > MaxValues {
				value.Errorf("variable %q has more than %d values; split it into several", name, MaxValues)
				break
			}
		}
		p.vocabulary[name] = func(value string) (string, error) { return value, p.CheckVariable(name, value) }
	}
}

func patterns(items []yamlfile.Node) []label.Pattern {
	var list []label.Pattern
	for _, item := range items {
		list = append(list, yamlfile.Parsed(item, label.ParsePattern))
	}
	return list
}

func (p *parser) entries(list []yamlfile.Node, read func(yamlfile.Node, *Entry, yamlfile.Fields) map[string]bool) {
	for _, node := range list {
		if !node.IsMap() {
			node.Errorf("an entry is a mapping; start it with \"- reason: ...\" and indent its other keys alike")
			continue
		}
		e := &Entry{Pos: node.Pos()}
		has := read(node, e, yamlfile.Fields{
			"reason": func(n yamlfile.Node) { e.Reason = n.Text() },
			"tests":  func(n yamlfile.Node) { e.Tests = patterns(n.Some()) },
			"when":   func(n yamlfile.Node) { e.When = p.condition(n) },
			"cases": func(n yamlfile.Node) {
				for _, item := range n.Some() {
					e.Cases = append(e.Cases, yamlfile.Parsed(item, ParseGlob))
				}
			},
		})
		require(node, has, "reason", "say what goes wrong, in a sentence")
		if !has["tests"] && !has["cases"] {
			node.Errorf("the entry names nothing; add \"tests\" (Bazel labels), \"cases\" (paths) or both")
		}
		if p.places += max(len(e.Tests), 1) * max(len(e.Cases), 1); p.places > MaxPlaces {
			node.Errorf("with this entry the policy names more than %d pairs of a test and a case; list less, with globs and patterns", MaxPlaces)
			return
		}
		p.Entries = append(p.Entries, e)
	}
}

func require(node yamlfile.Node, has map[string]bool, key, remedy string) {
	if !has[key] {
		node.Errorf("the entry has no %q; %s", key, remedy)
	}
}

func (p *parser) unsupported(node yamlfile.Node, e *Entry, fields yamlfile.Fields) map[string]bool {
	e.ID, e.Action = UnsupportedID, Unsupported
	has := node.Fields(fields)
	require(node, has, "when", "say where it is unsupported, or use a known issue with \"action: skip\"")
	return has
}

var validID = lazy.Regexp(`^\w[\w.-]*$`)

func (p *parser) knownIssue(node yamlfile.Node, e *Entry, fields yamlfile.Fields) map[string]bool {
	e.Action = ExpectFailure
	fields["id"] = func(n yamlfile.Node) {
		e.ID = n.Text()
		switch first := p.byID[e.ID]; {
		case e.ID == "":
		case first != nil:
			n.Errorf("id %q is already used at %s; give each entry its own", e.ID, first.Pos)
		case !validID().MatchString(e.ID) || e.ID == UnsupportedID:
			n.Errorf("%q cannot be an id; use letters, digits, - and _, as in go-stale-pointer", e.ID)
		default:
			p.byID[e.ID] = e
		}
	}
	fields["issue"] = func(n yamlfile.Node) { e.Issue = yamlfile.Parsed(n, ParseIssue) }
	fields["owner"] = func(n yamlfile.Node) { e.Owner = n.Text() }
	fields["expires"] = func(n yamlfile.Node) { e.Expires = yamlfile.Parsed(n, ParseDate) }
	fields["action"] = func(n yamlfile.Node) { e.Action = yamlfile.OneOf(n, "action", Actions...) }
	fields["attempts"] = func(n yamlfile.Node) { e.Attempts = n.Int(2, 100) }
	fields["failure"] = func(n yamlfile.Node) { e.Failure = signature(n) }
	has := node.Fields(fields)

	require(node, has, "id", "give it a short name of its own")
	require(node, has, "issue", "link the issue that tracks the failure")
	require(node, has, "owner", "name who answers for it, as in \"@org/team\"")
	require(node, has, "expires", "give the last day on which it holds, as YYYY-MM-DD")
	if e.Action != Skip {
		require(node, has, "failure", "describe it, as in {outcome: wrong-output, matches: \"got 4\"}")
	}
	if e.Action != Flaky && has["attempts"] {
		node.Errorf("\"attempts\" is only for \"action: flaky\"; remove it or change the action")
	} else if e.Action == Flaky && !has["attempts"] {
		e.Attempts = DefaultAttempts
	}
	return has
}

func signature(node yamlfile.Node) Signature {
	var s Signature
	has := node.Fields(yamlfile.Fields{
		"check":   func(n yamlfile.Node) { s.Check = yamlfile.OneOf(n, "check", result.VerifierChecks...) },
		"matches": func(n yamlfile.Node) { s.Matches = n.Regexp() },
		"outcome": func(n yamlfile.Node) {
			for _, item := range n.Some() {
				s.Outcomes = append(s.Outcomes, yamlfile.OneOf(item, "failing outcome", result.BadOutcomes...))
			}
		},
	})
	if !has["outcome"] && !has["matches"] {
		node.Errorf("\"failure\" would match any failure; give it \"outcome\", \"matches\" or both")
	}
	return s
}

func (p *parser) condition(node yamlfile.Node) Condition {
	var condition Condition
	for _, item := range node.Some() {
		clause := Clause{Is: map[string][]string{}}
		fields := yamlfile.Fields{"not": func(n yamlfile.Node) { clause.Not = p.condition(n) }}
		for key, parse := range p.vocabulary {
			fields[key] = func(n yamlfile.Node) {
				for _, value := range n.Some() {
					clause.Is[key] = append(clause.Is[key], yamlfile.Parsed(value, parse))
				}
			}
		}
		if len(item.Fields(fields)) == 0 && (item.IsNull() || item.IsMap() && len(item.Pairs()) == 0) {
			item.Errorf("the condition is empty; give it a key such as \"arch: x86\"")
		}
		condition = append(condition, clause)
	}
	return condition
}

func builtinVocabulary(catalog *config.Catalog) map[string]func(string) (string, error) {
	return map[string]func(string) (string, error){
		"os":   config.ParseOS,
		"arch": config.ParseArch,
		"setting": func(text string) (string, error) {
			pattern, err := label.ParsePattern(text)
			if err == nil && !pattern.Exact() {
				err = fmt.Errorf("%q is a pattern; give the label of one config_setting", text)
			}
			return string(pattern), err
		},
		"config": func(name string) (string, error) {
			c, err := catalog.Expand(name)
			return c.Key(), err
		},
		"mode": func(name string) (string, error) {
			_, err := catalog.Mode(name)
			return name, err
		},
		"compiler": func(text string) (string, error) {
			name, versions := splitCompiler(text)
			if known := catalog.Compilers(); !slices.Contains(known, name) {
				return "", yamlfile.Unknown("compiler", name, known)
			}
			if versions == "" {
				return name, nil
			}
			_, err := parseVersions(versions)
			return text, err
		},
	}
}

// ParseGlob checks an item of "cases".
func ParseGlob(text string) (Glob, error) {
	if len(text) > MaxPattern {
		return "", fmt.Errorf("the case's name is longer than %d KiB; end it sooner, with **", MaxPattern>>10)
	}
	if strings.HasPrefix(text, "//") {
		return "", fmt.Errorf("%q is a label; put it under \"tests\", or write the case's path from the workspace root", text)
	}
	if strings.Contains(text, `\`) && path.Ext(text) != "" && !strings.Contains(text, "/") {
		return "", fmt.Errorf("%q has backslashes; write paths with /", text)
	}
	glob := strings.TrimPrefix(text, "./")
	if strings.TrimSpace(glob) == "" {
		return "", fmt.Errorf("%q names no case; write a path, or ** for every case", text)
	}
	return Glob(glob), nil
}

// ParseIssue checks that text is a link.
func ParseIssue(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || strings.ContainsAny(text, " \t\n") {
		return "", fmt.Errorf("%q is not a link; write the issue's whole URL, starting with https://", text)
	}
	return text, nil
}

var dayOrMonthFirst = lazy.Regexp(`^\d\d?[-/.]\d\d?[-/.]\d{2,4}$`)

// ParseDate reads a day in UTC.
func ParseDate(text string) (time.Time, error) {
	// YAML tools that rewrite a file turn a date into a timestamp at midnight.
	for _, layout := range []string{"2006-1-2", "2006-01-02T00:00:00Z", "2006-01-02T00:00:00.000Z"} {
		if day, err := time.Parse(layout, text); err == nil {
			return day, nil
		}
	}
	if dayOrMonthFirst().MatchString(text) {
		return time.Time{}, fmt.Errorf("date %q is ambiguous, since day and month could be either way round; write YYYY-MM-DD", text)
	}
	return time.Time{}, fmt.Errorf("%q is not a date; write a day of the calendar as YYYY-MM-DD", text)
}
