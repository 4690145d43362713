// Package junit reads and writes JUnit XML.
package junit

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

// Suite is a <testsuite> or a <testsuites>: producers nest them freely.
type Suite struct {
	XMLName    xml.Name
	Name       string      `xml:"name,attr,omitempty"`
	Tests      int         `xml:"tests,attr"`
	Failures   int         `xml:"failures,attr"`
	Errors     int         `xml:"errors,attr"`
	Skipped    int         `xml:"skipped,attr"`
	Properties *Properties `xml:"properties"`
	Cases      []Case      `xml:"testcase"`
	Suites     []Suite     `xml:"testsuite"`
}

// Properties is a <properties>.
type Properties struct {
	List []Property `xml:"property"`
}

// Property is a <property>.
type Property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// Case is a <testcase>.
type Case struct {
	Name      string `xml:"name,attr"`
	Classname string `xml:"classname,attr,omitempty"`
	Time      string `xml:"time,attr,omitempty"`
	// Status is "notrun" for a case that GoogleTest has disabled.
	Status    string   `xml:"status,attr,omitempty"`
	Failure   *Message `xml:"failure"`
	Error     *Message `xml:"error"`
	Skipped   *Message `xml:"skipped"`
	SystemOut string   `xml:"system-out,omitempty"`
	SystemErr string   `xml:"system-err,omitempty"`
}

// Message is a <failure>, <error> or <skipped>.
type Message struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
	// joined holds Text once there are several, since a check in a loop can fail very many times.
	joined *strings.Builder
}

// UnmarshalXML keeps the text of all of a case's failures, where there are several.
func (m *Message) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	type plain Message
	var next plain
	err := d.DecodeElement(&next, &start)
	if *m == (Message{}) {
		*m = Message(next)
		return err
	}
	if m.joined == nil {
		m.joined = &strings.Builder{}
		m.joined.WriteString(m.Text)
	}
	m.joined.WriteString("\n" + (*Message)(&next).String())
	m.Text = m.joined.String()
	return err
}

// String returns the message and the text, of which producers fill in either or both.
func (m *Message) String() string {
	switch {
	case m == nil:
		return ""
	case strings.Contains(m.Text, m.Message):
		return m.Text
	}
	return m.Message + "\n" + m.Text
}

// AllCases returns the cases of the suite and of those inside it.
func (s *Suite) AllCases() []Case {
	cases := append([]Case{}, s.Cases...)
	for i := range s.Suites {
		cases = append(cases, s.Suites[i].AllCases()...)
	}
	return cases
}

// Property finds a property of the suite or of one inside it.
func (s *Suite) Property(name string) (string, bool) {
	if s.Properties != nil {
		for _, p := range s.Properties.List {
			if p.Name == name {
				return p.Value, true
			}
		}
	}
	for i := range s.Suites {
		if value, ok := s.Suites[i].Property(name); ok {
			return value, true
		}
	}
	return "", false
}

// Write writes one suite as a report, with its counts filled in.
func Write(w io.Writer, s Suite) error {
	s.XMLName.Local, s.Tests = "testsuite", len(s.Cases)
	for _, c := range s.Cases {
		switch {
		case c.Failure != nil:
			s.Failures++
		case c.Error != nil:
			s.Errors++
		case c.Skipped != nil:
			s.Skipped++
		}
	}
	root := Suite{XMLName: xml.Name{Local: "testsuites"}, Tests: s.Tests, Failures: s.Failures, Errors: s.Errors, Skipped: s.Skipped, Suites: []Suite{s}}
	data, err := xml.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}
