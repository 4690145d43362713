package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/check"
	"stressgate/tools/internal/yamlfile"
)

// defaultDays is how long a new or renewed entry holds, unless max_days is less.
const defaultDays = 30

// expiryFlags choose an entry's last day.
type expiryFlags struct {
	date string
	days int
}

func (f *expiryFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.date, "expires", "", "the last `DATE` on which it holds, as YYYY-MM-DD")
	cmd.Flags().IntVar(&f.days, "days", defaultDays, "hold for `N` days from today, or max_days if that is less and N is not given")
	cmd.MarkFlagsMutuallyExclusive("expires", "days")
}

func (f *expiryFlags) day(r *policyRun) (day time.Time, err error) {
	most := r.policy.Gate.MaxDays
	switch {
	case f.date != "":
		if day, err = policy.ParseDate(f.date); err != nil {
			return day, fmt.Errorf("--expires: %w", err)
		}
	case r.cmd.Flags().Changed("days"):
		day = r.day.AddDate(0, 0, min(max(f.days, -1), most+1))
	default:
		day = r.day.AddDate(0, 0, min(f.days, most))
	}
	if left := policy.Days(r.day, day); left < 0 || left > most {
		return day, fmt.Errorf("the last day must be from today to max_days (%d) away; choose one from %s to %s",
			most, r.day.Format(time.DateOnly), r.day.AddDate(0, 0, most).Format(time.DateOnly))
	}
	return day, nil
}

func realIssue(flag, link string) error {
	if _, err := policy.ParseIssue(link); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	if check.Placeholder(link) {
		return fmt.Errorf("%s: %s is a placeholder; file an issue and link it", flag, link)
	}
	return nil
}

// policyFile returns the file at path, if the policy would read it. One that is outside the
// policy's directories would hold entries that do nothing.
func (r *policyRun) policyFile(path string) (file policy.File, err error) {
	if file.Name, err = r.workspace.name(path); err != nil {
		return file, err
	}
	file.Path = r.workspace.path(file.Name)
	for _, dir := range r.directories(r.workspace) {
		dir, err := r.workspace.name(dir)
		if err != nil {
			return file, err
		}
		if rel, err := filepath.Rel(dir, file.Name); err == nil && filepath.IsLocal(rel) && policy.IsFile(rel) && !strings.Contains("/"+rel, "/.") {
			return file, nil
		}
	}
	return file, fmt.Errorf("%s would not be part of the policy; name a .yaml file under %s", path, r.directories(r.workspace)[0])
}

// named returns the entries with some ids.
func (r *policyRun) named(ids []string) ([]*policy.Entry, error) {
	var entries []*policy.Entry
	for _, id := range ids {
		e := r.policy.Entry(id)
		if e == nil {
			var known []string
			for _, e := range r.policy.Entries {
				if e.Action != policy.Unsupported {
					known = append(known, e.ID)
				}
			}
			return nil, yamlfile.Unknown("entry", id, known)
		}
		if !slices.Contains(entries, e) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}
