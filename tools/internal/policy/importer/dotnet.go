package importer

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
)

type excludeList struct {
	Include        string   `xml:"Include,attr"`
	Exclude        string   `xml:"Exclude,attr"`
	Condition      string   `xml:"Condition,attr"`
	IssueAttribute string   `xml:"Issue,attr"`
	Issues         []string `xml:"Issue"`
}

// targets reads dotnet's issues.targets, an MSBuild file of ExcludeList items.
func (im *Import) targets(text string) error {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // It is UTF-8, whatever it declares.
	var around []xml.StartElement
	for {
		line, _ := decoder.InputPos()
		start := decoder.InputOffset()
		token, err := decoder.Token()
		switch t := token.(type) {
		case xml.StartElement:
			if !strings.EqualFold(t.Name.Local, "ExcludeList") {
				around = append(around, t)
				break
			}
			var x excludeList
			if err = decoder.DecodeElement(&x, &t); err == nil {
				rule, problem := im.exclusion(x, around)
				tracker := strings.TrimSpace(strings.Join(append(x.Issues, x.IssueAttribute), " "))
				im.add(Item{Line: line, Source: text[start:decoder.InputOffset()]}, rule, tracker, "", problem)
			}
		case xml.EndElement:
			around = around[:len(around)-1]
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			line, _ := decoder.InputPos()
			return fmt.Errorf("%s:%d: %w; mend the XML", im.Name, line, err)
		}
	}
}

var testRoot = lazy.Regexp(`(?i)^\$\(XunitTestBinBase\)/*`)

func (im *Import) exclusion(x excludeList, around []xml.StartElement) (policy.Rule, error) {
	rule := policy.Rule{Action: policy.Skip}
	for include := range strings.SplitSeq(x.Include, ";") {
		name := testRoot().ReplaceAllString(strings.ReplaceAll(strings.TrimSpace(include), `\`, "/"), "")
		if strings.ContainsAny(name, "$@%?") {
			return rule, fmt.Errorf("its path %s needs MSBuild to expand it", name)
		} else if name != "" {
			rule.Cases = append(rule.Cases, policy.Glob(name))
		}
	}
	if rule.Cases == nil {
		return rule, errors.New("it includes no test")
	} else if x.Exclude != "" {
		return rule, errors.New("it has an Exclude, and a glob cannot leave cases out; list the cases that it means")
	}
	var conditions []string
	for _, element := range around {
		if element.Name.Local == "When" || element.Name.Local == "Otherwise" {
			return rule, errors.New("it is in a Choose, so it depends on the branches before it")
		}
		for _, attribute := range element.Attr {
			if attribute.Name.Local == "Condition" {
				conditions = append(conditions, attribute.Value)
			}
		}
	}
	for _, text := range append(conditions, x.Condition) {
		if strings.TrimSpace(text) == "" {
			continue
		}
		p := &conditionParser{im: im, tokens: conditionToken().FindAllString(text, -1)}
		when := p.or(0)
		if len(p.tokens) > 0 {
			p.fail(p.tokens[0])
		}
		if p.err == nil {
			rule.When, p.err = both(rule.When, when)
		}
		if p.err != nil {
			return rule, fmt.Errorf("%w, in the condition %s", p.err, text)
		}
	}
	return rule, nil
}

var (
	conditionToken = lazy.Regexp(`'[^']*'|\$\(\w+\)|[=!]=|\w+|\S`)
	property       = lazy.Regexp(`^\$\((\w+)\)$`)
)

// conditionParser reads MSBuild conditions that compare properties with text. An empty condition is true.
type conditionParser struct {
	im     *Import
	tokens []string
	err    error
}

func (p *conditionParser) fail(at string) {
	p.err, p.tokens = cmp.Or(p.err, fmt.Errorf("no \"when\" can express %s", cmp.Or(at, "its end"))), nil
}

func (p *conditionParser) next() (token string) {
	if len(p.tokens) > 0 {
		token, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return token
}

func (p *conditionParser) take(token string) bool {
	return len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], token) && p.next() != ""
}

func (p *conditionParser) or(depth int) policy.Condition {
	either := p.and(depth)
	for p.take("or") {
		if other := p.and(depth); len(either) > 0 && len(other) > 0 {
			either = slices.Concat(either, other)
		} else {
			either = nil
		}
	}
	return either
}

func (p *conditionParser) and(depth int) policy.Condition {
	all := p.term(depth)
	for p.take("and") {
		var err error
		all, err = both(all, p.term(depth))
		p.err = cmp.Or(p.err, err)
	}
	return all
}

func (p *conditionParser) term(depth int) policy.Condition {
	const maxDepth = 16
	switch {
	case depth > maxDepth:
		p.fail("such deep nesting")
		return nil
	case p.take("!"):
		inner := p.term(depth + 1)
		if len(inner) == 0 {
			p.fail("what never holds")
		}
		return not(inner)
	case p.take("("):
		inner := p.or(depth + 1)
		if !p.take(")") {
			p.fail(p.next())
		}
		return inner
	}
	left, operator, right := strings.Trim(p.next(), "'"), p.next(), strings.Trim(p.next(), "'")
	if property().MatchString(right) {
		left, right = right, left
	}
	m := property().FindStringSubmatch(left)
	switch {
	case m != nil && strings.EqualFold(m[1], "XunitTestBinBase") && operator == "!=" && right == "":
		return nil // It only says that tests are being run.
	case m == nil || operator != "==" && operator != "!=" || strings.TrimSpace(right) == "" || strings.Contains(right, "$("):
		p.fail(left + operator + right)
		return nil
	}
	equal, negated := p.im.equals(strings.ToLower(m[1]), strings.ToLower(strings.TrimSpace(right)))
	if negated != (operator == "!=") {
		return not(equal)
	}
	return equal
}

// equals returns the condition that a property has a value, or its negation. MSBuild ignores case.
func (im *Import) equals(name, value string) (c policy.Condition, negated bool) {
	switch name {
	case "buildarch", "targetarchitecture":
		if arch, err := config.ParseArch(value); err == nil {
			return is("arch", arch), false
		}
	case "targetos":
		if os, err := config.ParseOS(value); err == nil {
			return is("os", os), false
		}
	case "targetswindows", "targetsosx":
		if os, _ := config.ParseOS(strings.TrimPrefix(name, "targets")); value == "true" || value == "false" {
			return is("os", os), value == "false"
		}
	}
	// With "other" the user can say that it has none of the values, which a != needs.
	name = cmp.Or(variableName(name), "property")
	im.declare(name, "other")
	im.declare(name, value)
	return is(name, value), false
}
