package dotnet

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stressgate/tools/internal/config"
)

func TestVersionsAreOrdered(t *testing.T) {
	versions := []string{"latest", "8.0.4", "8.0.14", "10.0.0-preview.7.1", "10.0.0-rc.1.2", "10.0.0-rc.2.1", "10.0.0", "10.0.1"}
	for i := range len(versions) - 1 {
		if slices.Compare(numbers(versions[i]), numbers(versions[i+1])) >= 0 {
			t.Errorf("%s is not before %s", versions[i], versions[i+1])
		}
	}
}

func TestWhatAJITLibrarySaysOfItself(t *testing.T) {
	for stamp, want := range map[string]string{"10.0.25.52411": "10.0.0", "8.0.424.16909": "8.0.4", "8.0.1425.11118": "8.0.14", "42.42.42.42424": ""} {
		if got := stampedVersion([]byte("\x00@(#)Version " + stamp + " @Commit: abc")); got != want {
			t.Errorf("the stamp %s gives %q, want %q", stamp, got, want)
		}
	}
	for code, want := range map[string]bool{"-Jit-": true, "J\x00i\x00t\x00": true, "Jot": false} {
		if hasKnob([]byte(code), "Jit") != want {
			t.Errorf("hasKnob(%q) is not %v", code, want)
		}
	}
}

// planFor plans a configuration for a runtime that is only described.
func planFor(t *testing.T, machine config.Machine, checked bool, userFile, name string, seed int) (*plan, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "stressgate.yaml")
	if err := os.WriteFile(path, []byte("version: 1\n"+userFile), 0o666); err != nil {
		t.Fatal(err)
	}
	catalog, err := config.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	configs, err := catalog.Select([]string{name}, seed)
	if err != nil {
		t.Fatal(err)
	}
	tc := &toolchain{
		Emulator: func(string) string { return "" },
		runtime:  &installation{machine: machine}, jit: &jit{version: "10.0.0", checked: checked},
	}
	p, err := tc.Plan(configs[0], nil)
	concrete, _ := p.(*plan)
	return concrete, err
}

func TestACheckedJITGetsItsKnobs(t *testing.T) {
	for _, c := range []struct {
		config string
		seed   int
		want   string
	}{
		{"jitstress1", 1, "TieredCompilation=0 JitStress=1"},
		{"jitstress1", 77, "TieredCompilation=0 JitStress=77"},
		{"jitstress2-tiered", 1, "JitStress=2 TieredCompilation=1"},
		{"tiered+jitstress2", 1, "TieredCompilation=1 JitStress=2"},
		{"jitstress-regs", 9, "TieredCompilation=0 JitStressRegs=0x2000"},
		{"jitstress-regs", 10, "TieredCompilation=0 JitStressRegs=1"},
		{"tailcall", 1, "TieredCompilation=0 TailcallStress=1"},
		{"tailcallstress", 1, "TieredCompilation=0 TailcallStress=1"},
	} {
		p, err := planFor(t, config.Host(), true, "", c.config, c.seed)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.ReplaceAll(strings.Join(p.knobs, " "), "DOTNET_", ""); got != c.want {
			t.Errorf("%s with seed %d sets %s, want %s", c.config, c.seed, got, c.want)
		}
	}
}

func TestARuntimeThatCannotExecuteIsUnsupported(t *testing.T) {
	_, err := planFor(t, config.Machine{OS: "linux", Arch: "riscv64"}, false, "platforms: {riscv: {os: linux, arch: riscv64}}", "riscv", 1)
	var unsupported *config.Unsupported
	if !errors.As(err, &unsupported) || unsupported.Inert || !strings.Contains(err.Error(), "does not run on") {
		t.Errorf("got %v, want it not to run", err)
	}
}

func TestAMistakeInARecipeIsRefused(t *testing.T) {
	for setting, want := range map[string]string{
		"flags: [-O]":                     `has no "flags"`,
		"options: {jit: debug}":           `no option "jit: debug"`,
		"options: {pick_env: [A=1, A=2]}": `start it with "{seed}"`,
	} {
		file := "modes: {mine: Mine}\nrecipes: {dotnet: {mine: {" + setting + ", witnesses: [{probe: pressure.cs}]}}}\n"
		if _, err := planFor(t, config.Host(), false, file, "mine", 1); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "stressgate.yaml:3") {
			t.Errorf("%s: got %v, want its line and %s", setting, err, want)
		}
	}
}
