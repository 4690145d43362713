package adopt

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bazelbuild/buildtools/build"
)

func TestStart(t *testing.T) {
	const (
		load    = "load(\"@stressgate//rules:defs.bzl\", \"merge_gate\", \"policy_test\")\n"
		targets = "\nmerge_gate(name = \"gate\")\n\npolicy_test(name = \"policy_test\")\n"
		old     = "workspace(name = 'old')\n"
	)
	type files = map[string]string
	for _, c := range []struct {
		name string
		// want has a part of each file, or "" for one that must be left alone.
		before, want files
		gate         string
	}{
		{name: "empty", before: files{}, want: files{"MODULE.bazel": `remote = "file:///a \"b\"")`, "BUILD.bazel": load + targets}},
		{name: "header", before: files{"BUILD": "# Licence.\n\n# About a.\nfilegroup(name='a')"},
			want: files{"BUILD": "# Licence.\n\n" + load + "\n# About a.\nfilegroup(name='a')\n" + targets, "BUILD.bazel": ""}},
		{name: "loads", before: files{"BUILD": "load(\n  ':a.bzl', 'a',\n)  # Why.\na()\n"}, want: files{"BUILD": ")  # Why.\n" + load + "a()\n"}},
		{name: "CRLF", before: files{"BUILD": "# Only this.\r\n"}, want: files{"BUILD": strings.ReplaceAll("# Only this.\n\n"+load+targets, "\n", "\r\n")}},
		{name: "names taken", before: files{"gate/BUILD": "", "BUILD": "load(':a.bzl', 'policy_test')\npolicy_test(name = 'policy_test')\n"},
			want: files{"BUILD": "stressgate_policy_test(name = \"stressgate_policy_test\")", "policies/gate.yaml": "- //:stressgate_policy_test\n"}, gate: "//:stressgate_gate"},
		{name: "policy_test exists", before: files{"policies/BUILD": "load('@stressgate//rules:defs.bzl', p = 'policy_test')\np(name = 'own')\n"},
			want: files{"BUILD.bazel": "\"merge_gate\")\n", "policies/gate.yaml": "- //policies:own\n"}},
		{name: "another name", before: files{"MODULE.bazel": "include('//deps:a.MODULE.bazel')\n", "deps/a.MODULE.bazel": "bazel_dep(name = 'stressgate', repo_name = 'sg')\n"},
			want: files{"MODULE.bazel": "", "BUILD.bazel": "@sg//rules"}},
		{name: "only mentioned", before: files{"MODULE.bazel": "# bazel_dep(name = 'stressgate')\nbazel_dep(name = 'rules_go', repo_name = 'go')\n"},
			want: files{"MODULE.bazel": "\")\nuse_extension(\"@go//go:"}},
		{name: "WORKSPACE", before: files{"MODULE.bazel": "# Bazel made this.\n", "WORKSPACE.bazel": old},
			want: files{"MODULE.bazel": "", "WORKSPACE": "", "WORKSPACE.bazel": `stressgate_repositories(go_version = "host")`}},
		{name: "both", before: files{"MODULE.bazel": "module(name = 'new')\n", "WORKSPACE": old, ".bazelrc": "common:old --noenable_bzlmod\n"},
			want: files{"MODULE.bazel": "git_override", "WORKSPACE": ""}},
		{name: "Bzlmod off", before: files{"MODULE.bazel": "module(name = 'new')\n", "WORKSPACE": old, ".bazelrc": "common --noenable_bzlmod\n"},
			want: files{"MODULE.bazel": "", "WORKSPACE": "git_repository(name"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.before["MODULE.bazel"] += ""
			root := workspace(t, c.before)
			s := Start{Git: `file:///a "b"`, Commit: strings.Repeat("a", 40), HostGo: true, PolicyDirs: []string{"policies"}}
			p, gate, err := s.Plan(root)
			if err != nil {
				t.Fatal(err)
			}
			if err := p.Apply(); err != nil || gate != cmp.Or(c.gate, "//:gate") {
				t.Fatalf("the gate is %s: %v", gate, err)
			}
			for _, e := range p.Edits {
				rest := e.After
				for line := range strings.Lines(c.before[e.Name]) {
					var kept bool
					if _, rest, kept = strings.Cut(rest, line); !kept {
						t.Errorf("%s lost %q", e.Name, line)
					}
				}
				if _, err := build.Parse(e.Name, []byte(e.After)); err != nil && filepath.Ext(e.Name) != ".yaml" {
					t.Error(err)
				}
			}
			for name, want := range c.want {
				data, _ := os.ReadFile(filepath.Join(root, name))
				if got := string(data); !strings.Contains(got, want) || want == "" && got != c.before[name] {
					t.Errorf("%s is\n%s\nwant\n%s", name, got, want)
				}
			}
			if again, same, err := s.Plan(root); err != nil || again.Edits != nil || same != gate {
				t.Errorf("a second run: %+v, %s, %v", again, same, err)
			}
		})
	}
}
