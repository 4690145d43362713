package dotnet

import (
	"bytes"
	"strings"
	"testing"

	"stressgate/tools/internal/compiler"
)

const fuzzedListing = "; Assembly listing for method C:Top():int (FullOpts)\n       call     [C:Kept(int):int] ;; x\n; Total bytes of code 6\n"

// FuzzDecisions checks that every call in the tree has a decision, whatever the JIT reported.
func FuzzDecisions(f *testing.F) {
	f.Add(strings.ReplaceAll("method 1 C Top a.cs 3\ncall 1 C Kept a.cs 4 direct\ncall 1 C In a.cs 5 virtual\nmethod 2 C In a.cs 9\ngeneric 2\nstarted 1 C Top\n"+
		"refused C Top C In C Deep why  False\ninlined C Top C Top C In   True\ntail C Top C In C Deep  0 False\n", " ", "\t"), fuzzedListing)
	f.Fuzz(func(t *testing.T, events, listing string) {
		tree, err := readDecisions("a.cs", events, listing)
		if err != nil {
			return
		}
		var walk func([]*compiler.CallSite)
		walk = func(sites []*compiler.CallSite) {
			for _, site := range sites {
				if walk(site.Nested); site.Decision == "" || site.File == "" {
					t.Errorf("%+v has no decision, or no place", site)
				}
			}
		}
		walk(tree.Sites)
	})
}

// FuzzListings checks that the order in which the JIT compiled its methods changes nothing.
func FuzzListings(f *testing.F) {
	f.Add("a\n; Total bytes of code 2", "b ;; c")
	f.Fuzz(func(t *testing.T, a, b string) {
		first, second := fuzzedListing+a+"\n", fuzzedListing+b+"\n"
		one, other := readListings(first+second, false), readListings(second+first, false)
		for name, function := range one {
			if other[name] != function {
				t.Errorf("%s is %+v, and then %+v", name, function, other[name])
			}
		}
	})
}

// FuzzResponse checks that only a whole response says that a source compiled, and that no more is read.
func FuzzResponse(f *testing.F) {
	f.Add([]byte("\x0a\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00ok and more"))
	f.Add([]byte("\x04\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		from := bytes.NewReader(data)
		if compiled, err := readResponse(from); compiled && (err != nil || len(data)-from.Len() != 4+int(wire.Uint32(data))) {
			t.Errorf("it compiled, with %d bytes unread and %v", from.Len(), err)
		}
	})
}
