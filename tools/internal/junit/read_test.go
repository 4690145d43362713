package junit

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestNoCaseIsPassedOver(t *testing.T) {
	const failed = `<testcase name="a"><failure/></testcase>`
	for text, want := range map[string]string{
		"<testsuites><testsuites><testsuite>" + failed + "</testsuite></testsuites></testsuites>\n<!-- end -->": "",
		"<testsuite/>\n<testsuite>" + failed + "</testsuite>":                                                   "line 2 starts a second root",
		"<testsuite><group>" + failed + "</group></testsuite>":                                                  "not directly in a <testsuite>",
		"<testsuite>\n" + failed + "\n</testsuites>":                                                            "line 3",
	} {
		s, err := Decode("f", strings.NewReader(text))
		if want == "" && (err != nil || s.AllCases()[0].Failure == nil) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for want, text := range map[string]string{
		"64 levels":               strings.Repeat("<testsuite>", 1<<20),
		"2000000 elements; shard": "<testsuite>" + strings.Repeat("<a/>", MaxElements) + "</testsuite>",
	} {
		if _, err := Decode("f", strings.NewReader(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	path := filepath.Join(t.TempDir(), "test.xml")
	if os.WriteFile(path, nil, 0o666) != nil || os.Truncate(path, MaxBytes+1) != nil {
		t.Fatal("cannot make a sparse file")
	}
	if _, err := Read(path); !strings.Contains(fmt.Sprint(err), "larger than 256 MiB; shard the test") {
		t.Errorf("got %v", err)
	}
}

func TestManyFailuresOfOneCase(t *testing.T) {
	const n = 20_000
	text := "<testsuite><testcase>" + strings.Repeat("<failure>got 4, want 40</failure>", n) + "</testcase></testsuite>"
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s, err := Decode("f", strings.NewReader(text))
	runtime.ReadMemStats(&after)
	if err != nil || strings.Count(s.Cases[0].Failure.String(), "got 4") != n || after.TotalAlloc-before.TotalAlloc > 100*uint64(len(text)) {
		t.Errorf("%v, in %d bytes", err, after.TotalAlloc-before.TotalAlloc)
	}
}

func summary(s *Suite) (lines []string) {
	for _, c := range s.AllCases() {
		lines = append(lines, fmt.Sprintf("%q %q %q %q %t %t %t", c.Name, c.Classname, c.Failure.String(), c.SystemOut, c.Failure != nil, c.Error != nil, c.Skipped != nil))
	}
	return lines
}

// FuzzDecode checks that a report which is accepted has lost no case, and survives being written.
func FuzzDecode(f *testing.F) {
	f.Add(`<?xml version="1.0" encoding="utf8"?><testsuites><testsuite tests="2"><testcase name="a" classname="b"><failure message="m">t</failure><failure/>` +
		`<system-out><![CDATA[<x>]]></system-out></testcase><testsuite><testcase name="c"><skipped/></testcase></testsuite></testsuite></testsuites>`)
	f.Add(`<testsuite/><testsuite><testcase/></testsuite>`)
	f.Add(`<testsuites xmlns="x"><testsuites><testcase><error/></testcase></testsuites></testsuites>`)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Decode("test.xml", strings.NewReader(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "test.xml ") {
				t.Errorf("%v does not name the file", err)
			}
			return
		}
		cases, tokens := 0, xml.NewDecoder(strings.NewReader(text))
		for token, err := tokens.RawToken(); err == nil; token, err = tokens.RawToken() {
			if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
				cases++
			}
		}
		if !strings.Contains(text, "encoding") && cases != len(s.AllCases()) {
			t.Errorf("read %d of %d cases", len(s.AllCases()), cases)
		}
		var out bytes.Buffer
		if err := Write(&out, Suite{Cases: s.AllCases()}); err != nil {
			t.Fatal(err)
		}
		if again, err := Decode("again", &out); err != nil || fmt.Sprint(summary(again)) != fmt.Sprint(summary(s)) {
			t.Errorf("%q changed when written (%v)", summary(s), err)
		}
	})
}
