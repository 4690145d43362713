package bep

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/valyala/fastjson"
)

// maxPackedLog is how much of a log's end Pack keeps.
const maxPackedLog = 1 << 20

// Pack copies the stream that b was read from, with each test.xml and each failure's log inside it.
// It returns why some reports could not be had. Those are left out, so that no other file is taken for them.
// The commit, if there is one, is recorded unless the stream has been packed at some commit before.
func (b *Build) Pack(stream io.Reader, commit string, w io.Writer) (lost []error, err error) {
	out, scanner, r := bufio.NewWriter(w), lines(stream), newReader(b)
	for scanner.Scan() {
		line := scanner.Bytes()
		if event, _ := r.parse(line); event.Exists("testResult", "testActionOutput") {
			id := event.Get("id").String() // It must stay as it was announced.
			if t, about := r.subject(event); t != nil {
				files, err := b.packed(t, r.run(about, event.Get("testResult")))
				if err != nil {
					lost = append(lost, fmt.Errorf("%s: %w", t.Label, err))
				}
				event.Set("id", fastjson.MustParse(id))
				event.Get("testResult").Set("testActionOutput", files)
				line = event.MarshalTo(nil)
			}
		}
		_, _ = out.Write(line)
		_ = out.WriteByte('\n')
	}
	if commit != "" && b.Commit == "" {
		fmt.Fprintf(out, `{"id":{"stressgatePack":{"commit":%q}}}`+"\n", commit)
	}
	return lost, errors.Join(scanner.Err(), out.Flush())
}

// packed lists a run's files with their contents. The error is for a report that is not among them.
func (b *Build) packed(t *Target, run Run) (*fastjson.Value, error) {
	var arena fastjson.Arena
	files := arena.NewArray()
	add := func(name string, data []byte) {
		file := arena.NewObject()
		file.Set("name", arena.NewString(name))
		file.Set("contents", arena.NewString(base64.StdEncoding.EncodeToString(data)))
		files.SetArrayItem(len(files.GetArray()), file)
	}
	report, err := b.Output(t, run, run.XML)
	if err == nil {
		add("test.xml", report)
	}
	if log, _ := b.Output(t, run, run.Log); len(log) > 0 {
		add("test.log", log[max(0, len(log)-maxPackedLog):])
	}
	return files, err
}
