package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
)

func TestPartsHoldTheirOwnRulesInOrder(t *testing.T) {
	rule := func(id string, tests ...label.Pattern) *policy.Rule { return &policy.Rule{ID: id, Tests: tests} }
	got := parts{"a": {"//p:a", "//p/...", "//p/..."}, "p": {"//p/..."}, "q": {"//q:b"}, "unnamed": {}}.divide(policy.Rules{
		rule("wide", "//p/..."), rule("two", "//q:b", "//p:a"), rule("cases only"), rule("both", "//p:a", "//p/..."), rule("missed", "//r:c"),
	})
	missed := rule("missed", "//r:c")
	want := map[string]policy.Rules{
		"a":       {rule("wide", "//p/..."), rule("two", "//p:a"), rule("both", "//p:a", "//p/..."), missed},
		"p":       {rule("wide", "//p/..."), rule("both", "//p/..."), missed},
		"q":       {rule("two", "//q:b"), missed},
		"unnamed": {missed},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
