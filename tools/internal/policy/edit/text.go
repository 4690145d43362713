package edit

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
)

const bom = "\ufeff"

// line ends at each break that the YAML parser counts.
var line = lazy.Regexp(`[^\r\n\x{85}\x{2028}\x{2029}]*(\r\n|[\r\n\x{85}\x{2028}\x{2029}]|$)`)

// text is a file being edited. An edit changes or empties items of lines but never moves them,
// so the parser's positions stay true.
type text struct {
	before, newline string
	lines           []string
	roots           []*yaml.Node
	// items holds each entry's node by where the policy says that it starts.
	items map[[2]int]item
	// users lists the aliases of each anchored node.
	users map[*yaml.Node][]*yaml.Node
}

// item is an entry, with the value of known_issues or unsupported that holds it.
type item struct{ node, list *yaml.Node }

func parse(name string, data []byte) (*text, error) {
	if !utf8.Valid(data) {
		return nil, fmt.Errorf("%s is not UTF-8, so it cannot be edited; save it as UTF-8", name)
	}
	body := strings.TrimPrefix(string(data), bom)
	t := &text{
		before: string(data), newline: "\n", lines: line().FindAllString(body, -1),
		items: map[[2]int]item{}, users: map[*yaml.Node][]*yaml.Node{},
	}
	if strings.HasSuffix(t.lines[0], "\r\n") {
		t.newline = "\r\n"
	}
	for decoder := yaml.NewDecoder(strings.NewReader(body)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return t, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		root := doc.Content[0]
		t.roots = append(t.roots, root)
		walk(root, func(n *yaml.Node) {
			if n.Alias != nil {
				t.users[n.Alias] = append(t.users[n.Alias], n)
			}
		})
		for _, key := range []string{"known_issues", "unsupported"} {
			if _, list := field(root, key); list != nil {
				nodes := []*yaml.Node{list}
				if list.Kind == yaml.SequenceNode {
					nodes = list.Content
				}
				for _, n := range nodes {
					t.items[[2]int{n.Line, n.Column}] = item{n, list}
				}
			}
		}
	}
}

func (t *text) String() string {
	if strings.HasPrefix(t.before, bom) {
		return bom + strings.Join(t.lines, "")
	}
	return strings.Join(t.lines, "")
}

func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}

// field finds a key that is written in a mapping itself, not merged into it.
func field(n *yaml.Node, name string) (key, value *yaml.Node) {
	if n.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(n.Content, 2) {
			if pair[0].Value == name {
				return pair[0], pair[1]
			}
		}
	}
	return nil, nil
}

func (t *text) find(e *policy.Entry) (item, error) {
	it, ok := t.items[[2]int{e.Pos.Line, e.Pos.Column}]
	if !ok {
		return it, fmt.Errorf("%s: %s is written as an alias; edit it by hand", e.Pos, e.Name())
	}
	return it, nil
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// extent returns the first line of a block item and the one after its last, from 0. Comments are
// part of it only if they are indented under it.
func (t *text) extent(it item) (start, end int) {
	start = it.node.Line - 1
	depth := indentOf(t.lines[start]) // Later lines of the item are indented further than this.
	if it.list.Kind != yaml.SequenceNode {
		depth--
	} else if it.list.Style&yaml.FlowStyle == 0 {
		for start > 0 && !strings.HasPrefix(strings.TrimSpace(t.lines[start]), "-") {
			start--
		}
		depth = indentOf(t.lines[start])
	}
	end = it.node.Line
	for i := end; i < len(t.lines); i++ {
		content := strings.TrimSpace(t.lines[i])
		if content != "" && (indentOf(t.lines[i]) > depth || content[0] == '}' && indentOf(t.lines[i]) == depth) {
			end = i + 1
		} else if content != "" && content[0] != '#' {
			break
		}
	}
	return start, end
}

// sharesLine reports whether an item is on the line of its list's key or of another item.
func (t *text) sharesLine(it item) bool {
	runes := []rune(t.lines[it.node.Line-1])
	return strings.Trim(string(runes[:min(it.node.Column-1, len(runes))]), " -") != ""
}

// insert puts lines after the first n.
func (t *text) insert(n int, lines string) {
	if last := t.lines[n-1]; last != "" && !strings.HasSuffix(last, "\n") && !strings.HasSuffix(last, "\r") {
		t.lines[n-1] += t.newline
	}
	t.lines[n-1] += strings.ReplaceAll(lines, "\n", t.newline)
}

// splice changes a line from where a node starts.
func (t *text) splice(n *yaml.Node, change func(rest string) string) {
	runes := []rune(t.lines[n.Line-1])
	at := min(n.Column-1, len(runes))
	t.lines[n.Line-1] = string(runes[:at]) + change(string(runes[at:]))
}

func (t *text) setExpiry(it item, day time.Time) {
	date := day.Format(time.DateOnly)
	switch _, value := field(it.node, "expires"); {
	case value == nil: // It came by a merge key, which a key of the entry's own overrides.
		key := it.node.Content[0]
		if it.node.Style&yaml.FlowStyle != 0 {
			t.splice(key, func(rest string) string { return "expires: " + date + ", " + rest })
		} else {
			_, end := t.extent(it)
			t.insert(end, strings.Repeat(" ", key.Column-1)+"expires: "+date+"\n")
		}
	case value.Alias != nil:
		t.splice(value, func(rest string) string { return strings.Replace(rest, "*"+value.Value, date, 1) })
	default:
		t.splice(value, func(rest string) string { return strings.Replace(rest, value.Value, date, 1) })
	}
}

func formatAll(entries []*policy.Entry, indent, gap string) string {
	items := make([]string, len(entries))
	for i, e := range entries {
		items[i] = Format(e, indent)
	}
	return strings.Join(items, gap)
}

// add puts entries at the end of the file's last list of known issues, in its style.
func (t *text) add(entries []*policy.Entry) {
	for _, root := range slices.Backward(t.roots) {
		key, list := field(root, "known_issues")
		switch {
		case list == nil || root.Style&yaml.FlowStyle != 0:
			continue
		case list.Kind == yaml.SequenceNode && list.Style&yaml.FlowStyle == 0:
			start, end := t.extent(item{list.Content[len(list.Content)-1], list})
			gap := ""
			if len(list.Content) > 1 && strings.TrimSpace(t.lines[start-1]) == "" {
				gap = "\n"
			}
			t.insert(end, gap+formatAll(entries, strings.Repeat(" ", indentOf(t.lines[start])), gap))
			return
		case list.Tag == "!!null" && list.Value == "":
		case len(list.Content) == 0 && list.Line == key.Line && strings.Contains(t.lines[key.Line-1], " []"):
			t.lines[key.Line-1] = strings.Replace(t.lines[key.Line-1], " []", "", 1)
		default:
			continue
		}
		t.insert(key.Line, formatAll(entries, strings.Repeat(" ", key.Column+1), ""))
		return
	}
	section := "known_issues:\n" + formatAll(entries, "  ", "")
	if n := len(t.roots); n > 0 {
		root := t.roots[n-1]
		key, _ := field(root, "known_issues")
		ended := slices.ContainsFunc(t.lines, func(l string) bool { return strings.HasPrefix(l, "...") })
		if key != nil || ended || root.Style&yaml.FlowStyle != 0 || root.Kind == yaml.MappingNode && root.Column > 1 {
			section = "---\n" + section
		}
	}
	t.insert(len(t.lines), section)
}
