package result

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stressgate/tools/internal/fileio"
)

func TestLimits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.json")
	if os.WriteFile(path, nil, 0o666) != nil || os.Truncate(path, Limit.Bytes+1) != nil {
		t.Fatal("cannot make a sparse file")
	}
	if err := ReadJSON(path, &Report{}); !strings.Contains(fmt.Sprint(err), "larger than 512 MiB") {
		t.Errorf("got %v", err)
	}
	if _, err := Decode([]byte(`{"version": 1, "cells": [` + strings.Repeat("{},", fileio.MaxItems) + "{}]}")); !strings.Contains(fmt.Sprint(err), "more than 1000000 items") {
		t.Errorf("got %v", err)
	}
}

// FuzzDecode checks that a report survives being written, and passes only if each cell is harmless.
func FuzzDecode(f *testing.F) {
	f.Add(`{"version": 1, "verdict": "pass", "cells": [{"case": "a.go", "outcome": "wrong-output", "verdict": "known", "seconds": 0.07,
		"facts": {"mode": []}, "findings": [{"line": 1}], "change": {"functions": [{"name": "f"}]}}]}`)
	f.Add(`{"version": 1, "verdict": "pass", "cells": [null]}`)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Decode([]byte(text))
		if err != nil {
			return
		}
		r.Conclude()
		for _, c := range r.Cells {
			if r.Verdict == Pass && c.Verdict != "pass" && c.Verdict != "known" && c.Verdict != "skipped" {
				t.Errorf("it passes with a cell that is %q", c.Verdict)
			}
		}
		first, _ := json.Marshal(r)
		again, err := Decode(first)
		if second, _ := json.Marshal(again); err != nil || string(first) != string(second) {
			t.Errorf("%s became %s (%v)", first, second, err)
		}
	})
}
