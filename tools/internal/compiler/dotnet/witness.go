package dotnet

import (
	"context"
	"fmt"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
)

var (
	// noise is what differs between two listings of the same code: comments and addresses.
	noise        = lazy.Regexp(`;.*|0x[0-9A-Fa-f]{7,}|\b[0-9A-Fa-f]{7,}H\b`)
	compiledLine = lazy.Regexp(`JIT compiled (.*)`)
)

// Observe runs the probe. The evidence is the optimised code of its class Probe; or with "from:
// methods" a line for each of that class's methods that was compiled, with its tier; or with
// "from: library" the same for all other methods; or with "from: output" what it prints.
func (p *plan) Observe(ctx context.Context, w config.Witness, dir string) (string, error) {
	probe := compiler.Probe(w.File, w.Probe)
	switch w.From {
	case "":
		// With the tier left to the mode, turning tiering off would pass for the mode's whole effect.
		listing, err := p.output(ctx, probe, dir, tieringOff, "DOTNET_JitDisasm=Probe:*", "DOTNET_JitDisasmDiffable=1", "DOTNET_JitDiffableDasm=1")
		return strings.Join(strings.Fields(noise().ReplaceAllString(listing, "")), " "), err
	case "methods", "library":
		summary, err := p.output(ctx, probe, dir, "DOTNET_JitDisasmSummary=1")
		var lines []string
		for _, m := range compiledLine().FindAllStringSubmatch(summary, -1) {
			if strings.HasPrefix(m[1], "Probe:") == (w.From == "methods") {
				lines = append(lines, m[1])
			}
		}
		return strings.Join(lines, "\n"), err
	case "output":
		return p.output(ctx, probe, dir)
	}
	return "", fmt.Errorf("a dotnet witness cannot be \"from: %s\"; write methods, library or output, or leave it out for the assembly", w.From)
}

// output builds and runs a probe with some more knobs set.
func (p *plan) output(ctx context.Context, probe *compiler.Case, dir string, knobs ...string) (string, error) {
	program, err := p.Build(ctx, probe, dir)
	if err != nil {
		return "", err
	}
	program.Env = append(program.Env, knobs...)
	return program.Output(ctx, probe, dir)
}
