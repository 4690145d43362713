package bep

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The label has a character that Bazel escapes.
const stream = `{"id":{"started":{}},"children":[{"testResult":{"label":"//a:b\u003dc","run":1}},{"buildFinished":{}}],"started":{"command":"test","startTimeMillis":"5"}}
{"id":{"testResult":{"label":"//a:b\u003dc","run":1}},"testResult":{"status":"FAILED","testActionOutput":[{"name":"test.xml","contents":"PHRlc3RzdWl0ZS8+"}]}}
{"id":{"buildFinished":{}},"lastMessage":true,"finished":{"exitCode":{"name":"TESTS_FAILED"}}}
`

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLimits(t *testing.T) {
	for want, input := range map[string]io.Reader{
		"line 4 is longer than 256 MiB": endless('x'),
		"more than 4194304 values":      strings.NewReader(`{"id":{},"children":[` + strings.Repeat("0,", MaxEventValues) + "0]}"),
		"it is not whole JSON":          strings.NewReader(strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20)),
		"it has no id":                  strings.NewReader(`{"lastMessage":true}`),
	} {
		if got := Read(io.MultiReader(strings.NewReader(stream), input)).Incomplete; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// FuzzPack checks that a packed stream says what the stream did.
func FuzzPack(f *testing.F) {
	if b := Read(strings.NewReader(stream)); b.Incomplete != "" || b.Targets["//a:b=c"] == nil {
		f.Fatalf("the seed reads as %+v", b)
	}
	f.Add(stream)
	f.Add(strings.ReplaceAll(stream, "\n", "\r\n\n"))
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "uri") { // It could name any file.
			return
		}
		before := Read(strings.NewReader(text))
		if before.Incomplete != "" {
			return
		}
		var packed bytes.Buffer
		if _, err := before.Pack(strings.NewReader(text), "", &packed); err != nil {
			t.Fatal(err)
		}
		files := cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".XML" || p.Last().String() == ".Log" }, cmp.Ignore())
		if diff := cmp.Diff(before, Read(&packed), files); diff != "" {
			t.Error(diff)
		}
	})
}
