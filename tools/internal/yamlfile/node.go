package yamlfile

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

type source struct {
	name string
	errs *Errors
}

func (s *source) node(n *yaml.Node) Node {
	if n.Alias != nil {
		n = n.Alias
	}
	return Node{n, s}
}

// Node is a YAML value. A method that finds the wrong kind of value records the mistake and
// returns a zero value, so callers read on and check the Errors once.
type Node struct {
	raw *yaml.Node
	src *source
}

// Pos is where the value starts.
func (n Node) Pos() Pos { return Pos{n.src.name, n.raw.Line, n.raw.Column} }

// Errorf records a mistake in the value.
func (n Node) Errorf(format string, args ...any) { n.src.errs.Add(n.Pos(), format, args...) }

// Check records err, if there is one, and reports whether all is well.
func (n Node) Check(err error) bool {
	if err != nil {
		n.Errorf("%v", err)
	}
	return err == nil
}

// IsNull reports whether the value was left out.
func (n Node) IsNull() bool { return n.raw.Tag == "!!null" }

// IsMap reports whether the value is a mapping.
func (n Node) IsMap() bool { return n.raw.Kind == yaml.MappingNode }

// Pair is one key of a mapping, with its value.
type Pair struct{ Key, Value Node }

// Pairs returns a mapping's contents with merge keys (<<) applied.
func (n Node) Pairs() []Pair {
	if !n.IsMap() {
		if !n.IsNull() {
			n.Errorf("expected a mapping here; write it as \"key: value\" lines")
		}
		return nil
	}
	var pairs, merged []Pair
	lines := map[string]int{}
	for kv := range slices.Chunk(n.raw.Content, 2) {
		key, value := n.src.node(kv[0]), n.src.node(kv[1])
		if key.raw.Tag == "!!merge" {
			for _, m := range value.List() {
				merged = append(merged, m.Pairs()...)
			}
		} else if line, twice := lines[key.raw.Value]; twice {
			key.Errorf("key %q is also on line %d; keep one, or give it a list", key.raw.Value, line)
		} else {
			lines[key.raw.Value] = key.raw.Line
			pairs = append(pairs, Pair{key, value})
		}
	}
	for _, p := range merged {
		if _, set := lines[p.Key.raw.Value]; !set {
			lines[p.Key.raw.Value] = p.Key.raw.Line
			pairs = append(pairs, p)
		}
	}
	return pairs
}

// Fields maps each key that a mapping may have to the function that reads its value.
type Fields map[string]func(Node)

// Fields reads a mapping, refuses other keys, and returns the keys that were present.
func (n Node) Fields(fields Fields) map[string]bool {
	present := map[string]bool{}
	for _, p := range n.Pairs() {
		key := p.Key.Raw()
		if read, ok := fields[key]; ok {
			present[key] = true
			read(p.Value)
		} else if errs := n.src.errs; len(errs.list) == MaxMistakes {
			errs.more++ // A suggestion takes time, and would not be shown.
		} else {
			p.Key.Check(Unknown("key", key, slices.Collect(maps.Keys(fields))))
		}
	}
	return present
}

// Document is Fields for the top of a file, where "version: 1" is always allowed.
func (n Node) Document(fields Fields) map[string]bool {
	fields["version"] = func(v Node) {
		if v.Raw() != "1" {
			v.Errorf("format version %q is not supported; write \"version: 1\" or upgrade stressgate", v.raw.Value)
		}
	}
	return n.Fields(fields)
}

// List returns a list's items. One value may stand alone for a list of one.
func (n Node) List() []Node {
	if n.IsNull() {
		return nil
	}
	if n.raw.Kind != yaml.SequenceNode {
		return []Node{n}
	}
	items := make([]Node, len(n.raw.Content))
	for i, item := range n.raw.Content {
		items[i] = n.src.node(item)
	}
	return items
}

// Some is List where an empty list would be a mistake.
func (n Node) Some() []Node {
	items := n.List()
	if len(items) == 0 {
		n.Errorf("the list is empty; give it a value or remove the key")
	}
	return items
}

// Raw returns a single value exactly as it was written, whatever type YAML would give it.
func (n Node) Raw() string {
	if n.raw.Kind != yaml.ScalarNode {
		n.Errorf("expected a single value here; quote text that starts with [ or {")
	} else if !strings.HasPrefix(n.raw.Tag, "!!") {
		n.Errorf("YAML reads %q as a tag; put the value in quotes", n.raw.Tag)
	}
	return n.raw.Value
}

// Text returns a single value that is not blank, without surrounding space.
func (n Node) Text() string {
	text := strings.TrimSpace(n.Raw())
	if n.raw.Kind == yaml.ScalarNode && (text == "" || n.IsNull()) {
		n.Errorf("the value is empty; write one, in quotes if it starts with #")
		return ""
	}
	return text
}

// Strings returns a list of raw values.
func (n Node) Strings() []string {
	var values []string
	for _, item := range n.List() {
		values = append(values, item.Raw())
	}
	return values
}

// Env returns a mapping as NAME=VALUE strings.
func (n Node) Env() []string {
	var env []string
	for _, p := range n.Pairs() {
		name := p.Key.Text()
		if strings.ContainsAny(name, "= ") {
			p.Key.Errorf("%q is not a variable name; write NAME: value", name)
		}
		env = append(env, name+"="+p.Value.Raw())
	}
	return env
}

// Parsed converts a text value with parse, and records its error.
func Parsed[T any](n Node, parse func(string) (T, error)) T {
	var value T
	if text := n.Text(); text != "" {
		var err error
		value, err = parse(text)
		n.Check(err)
	}
	return value
}

// OneOf returns a value that must be among the options.
func OneOf[T ~string](n Node, what string, options ...T) T {
	text := n.Text()
	if text != "" && !slices.Contains(options, T(text)) {
		names := make([]string, len(options))
		for i, option := range options {
			names[i] = string(option)
		}
		n.Check(Unknown(what, text, names))
	}
	return T(text)
}

// Int returns a whole number from least to most.
func (n Node) Int(least, most int) int {
	text := n.Text()
	value, err := strconv.Atoi(text)
	if text != "" && (err != nil || value < least || value > most) {
		n.Errorf("%q is out of range; write a whole number from %d to %d", text, least, most)
	}
	return value
}

// Bool returns true or false.
func (n Node) Bool() bool {
	var value bool
	if n.IsNull() || n.raw.Decode(&value) != nil {
		n.Errorf("%q is not a boolean; write true or false", n.raw.Value)
	}
	return value
}

// Duration returns a positive length of time, given with a unit or as seconds.
func (n Node) Duration() time.Duration {
	text := n.Text()
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if text != "" && (err != nil || d <= 0) {
		n.Errorf("%q is not a length of time; write one such as 30s or 2m", n.raw.Value)
	}
	return d
}

// Regexp returns an RE2 pattern. Space around it counts, but not the line break that ends a
// block scalar.
func (n Node) Regexp() *regexp.Regexp {
	if n.Text() == "" {
		return nil
	}
	pattern := n.raw.Value
	if n.raw.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		pattern = strings.TrimRight(pattern, "\n")
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		n.Errorf("%v; the syntax is RE2, so put \\ before a literal ( [ * + or ?", err)
	}
	return re
}
