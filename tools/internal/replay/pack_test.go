package replay

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"testing"
)

func unevenMembers() []member {
	var members []member
	for i := range 5 * packAhead {
		members = append(members, member{fmt.Sprint(i), func() ([]byte, error) { return bytes.Repeat(fmt.Append(nil, i), i%7*i*100), nil }})
	}
	return members
}

func TestPackingGivesTheSameBytesOnAnyMachine(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var one, many bytes.Buffer
	err := pack(&one, unevenMembers())
	runtime.GOMAXPROCS(8)
	if err := errors.Join(err, pack(&many, unevenMembers())); err != nil || !bytes.Equal(one.Bytes(), many.Bytes()) {
		t.Fatalf("the files differ (%v)", err)
	}
	archive, err := zip.NewReader(bytes.NewReader(many.Bytes()), int64(many.Len()))
	if err != nil {
		t.Fatal(err)
	}
	for i, m := range unevenMembers() {
		want, _ := m.read()
		if got, err := fs.ReadFile(archive, m.name); err != nil || !bytes.Equal(got, want) || archive.File[i].Name != m.name {
			t.Errorf("member %s is damaged or out of place (%v)", m.name, err)
		}
	}
}

func TestPackingStopsAtAFileThatCannotBeRead(t *testing.T) {
	members := unevenMembers()
	members[2*packAhead].read = func() ([]byte, error) { return nil, fs.ErrPermission }
	if err := pack(io.Discard, members); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v, want the reader's error", err)
	}
}
