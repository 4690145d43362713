package fileio

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestLimit(t *testing.T) {
	limit, path := Limit{1 << 20, "split it"}, filepath.Join(t.TempDir(), "f")
	for size, fits := range map[int]bool{0: true, 1 << 20: true, 1<<20 + 1: false} {
		if err := Write(path, make([]byte, size)); err != nil {
			t.Fatal(err)
		}
		if data, err := limit.Read(path); fits != (err == nil) || fits && len(data) != size {
			t.Errorf("%d bytes: read %d, %v", size, len(data), err)
		}
	}
	if _, err := limit.Read("/dev/zero"); err == nil || err.Error() != "/dev/zero is larger than 1 MiB; split it" {
		t.Errorf("an endless file: %v", err)
	}
}

func TestWriteKeepsAReadersCopyWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := Write(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if err := Write(path, []byte("newer")); err != nil {
		t.Fatal(err)
	}
	if data, _ := (Limit{Bytes: 10}).Stream("f", reader); string(data) != "old" {
		t.Errorf("the reader got %q", data)
	}
	if err := Write(path+"/below", nil); err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+"/below: not a directory") {
		t.Errorf("got %v", err)
	}
}

func TestItems(t *testing.T) {
	for text, fits := range map[string]bool{
		`{"a": [` + strings.Repeat("0,", MaxItems-1) + `0]}`:    true,
		`{"a": [` + strings.Repeat("0,", MaxItems) + `0]}`:      false,
		`{"a": ["\"` + strings.Repeat(",", MaxItems+1) + `"]}`:  true,
		`{"a": ["\\",` + strings.Repeat("0,", MaxItems) + `0]}`: false,
	} {
		if err := DecodeJSON([]byte(text), &struct{}{}); fits != (err == nil) {
			t.Errorf("%.20s: %v", text, err)
		}
	}
}

func FuzzDecodeJSON(f *testing.F) {
	f.Add(`{"a": ["\\", "\"]", {"b": [1, 2]}]}`)
	f.Add(`"\`)
	padding := strings.Repeat(" ", MaxItems) // A short text is not scanned.
	f.Fuzz(func(t *testing.T, text string) {
		var got, want any
		err, wantErr := DecodeJSON([]byte(text+padding), &got), json.Unmarshal([]byte(text), &want)
		if (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v (%v), want %v (%v)", got, err, want, wantErr)
		}
	})
}
