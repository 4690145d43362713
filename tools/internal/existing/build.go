package existing

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
)

// Act is one action of Bazel's C toolchain.
func (r *Run) Act(ctx context.Context, args []string) error {
	router, err := routerFor(r.Compiler, r.Config)
	// The test will say so before it looks at its program.
	if at := slices.Index(args, "-o"); config.AsUnsupported(err) != nil && at >= 0 && at+1 < len(args) {
		return os.WriteFile(args[at+1], nil, 0o777)
	} else if err != nil {
		return err
	}
	toolchain, ok := router.(compiler.Toolchain)
	if !ok {
		return fmt.Errorf("%s cannot be Bazel's C toolchain; give a cc_test an LLVM", r.Compiler.Name())
	}
	return toolchain.Act(ctx, args)
}

// Describe returns the attribute that tells a transition how to build for the configuration.
func (r *Run) Describe() string {
	build := map[string]any{}
	if name := r.Config.Platform.Name; name != "host" {
		build["platform"] = "@stressgate//platforms:" + name
		if builtin, err := config.Load(""); err != nil || builtin.Platforms[name].Name == "" {
			build["platform"] = "THE LABEL OF A PLATFORM FOR " + r.Config.Platform.String()
		}
	}
	if router, _ := routerFor(r.Compiler, r.Config); router != nil {
		if flagger, ok := router.(compiler.Flagger); ok && flagger.BuildFlags() != nil {
			build["flags"] = flagger.BuildFlags()
		}
	}
	text, _ := json.Marshal(map[string]any{r.Config.Name: build}) // It is only strings.
	return "builds = " + string(text)
}
