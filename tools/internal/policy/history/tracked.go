package history

import (
	"context"
	"path"
	"slices"
	"strings"

	"stressgate/tools/internal/policy"
)

// Tracked reports whether any commit of the checked-out branch has had a file that a glob covers.
func (r *Repo) Tracked(ctx context.Context, glob policy.Glob) bool {
	where, _, wild := strings.Cut(string(glob), "*")
	if wild {
		where = path.Dir(where)
	}
	names, _ := r.git(ctx, "", "log", "--format=", "--no-show-signature", "--name-only", "-z", "--relative", "--no-renames", "--root", "--diff-filter=A", "--", where)
	return slices.ContainsFunc(strings.Split(names, "\x00"), func(name string) bool { return name != "" && glob.Matches(name) })
}
