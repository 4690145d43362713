package dotnet

import (
	"bytes"
	"context"
	"io"
	"net"
	"testing"
	"time"
)

func TestOnlyACompletedSuccessCountsAsCompiled(t *testing.T) {
	for name, c := range map[string]struct {
		response         string
		compiled, broken bool
	}{
		"success":      {response: "\x0d\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00", compiled: true},
		"a diagnostic": {response: "\x0f\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x01\x01\x00\x00\x00e\x00"},
		"rejected":     {response: "\x08\x00\x00\x00\x04\x00\x00\x00\x00\x00\x00\x00"},
		"wrong commit": {response: "\x04\x00\x00\x00\x05\x00\x00\x00", broken: true},
		"cut short":    {response: "\x0d\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x01", broken: true},
		"nothing":      {broken: true},
	} {
		if compiled, err := readResponse(bytes.NewBufferString(c.response)); compiled != c.compiled || (err != nil) != c.broken {
			t.Errorf("%s: got %t and %v", name, compiled, err)
		}
	}
}

func TestAServerThatHangsIsEnded(t *testing.T) {
	ours, theirs := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, theirs) }()
	srv := &server{name: "stressgate-csc-test", first: make(chan net.Conn, 1), ended: make(chan struct{})}
	srv.running, srv.stop = context.WithCancel(t.Context())
	context.AfterFunc(srv.running, func() { close(srv.ended) })
	srv.first <- ours
	s := &sdk{server: srv, timeout: time.Millisecond}
	if s.ask(t.Context(), "/src", nil) || srv.running.Err() == nil {
		t.Error("want no answer, and the server ended")
	}
}
