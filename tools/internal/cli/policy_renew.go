package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/edit"
)

func (a *app) policyRenewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "renew ID...",
		Short:   "Give entries a later last day",
		Example: "  stressgate policy renew go-stale-field-pointer --days 60",
		Args:    cobra.MinimumNArgs(1),
	}
	var expiry expiryFlags
	expiry.register(cmd)
	a.policySubcommand(cmd, func(_ context.Context, r *policyRun, ids []string) error {
		entries, namedErr := r.named(ids)
		day, err := expiry.day(r)
		if err := errors.Join(namedErr, err); err != nil {
			return err
		}
		var lines []string
		// Only a date that the user spelled out may shorten an entry.
		entries = slices.DeleteFunc(entries, func(e *policy.Entry) bool {
			stays := e.Expires.Equal(day) || e.Expires.After(day) && expiry.date == ""
			if was := e.Expires.Format(time.DateOnly); stays {
				lines = append(lines, fmt.Sprintf("%s already holds until %s", e.ID, was))
			} else {
				lines = append(lines, fmt.Sprintf("renewed %s until %s (was %s)", e.ID, day.Format(time.DateOnly), was))
			}
			return stays
		})
		editor := edit.New(r.policy, r.files, r.workspace.catalog)
		if err := editor.Renew(entries, day); err != nil {
			return err
		}
		if err := r.save(editor); err != nil {
			return err
		}
		r.report("%s", strings.Join(lines, "\n"))
		return nil
	}).withEdits()
	return cmd
}
