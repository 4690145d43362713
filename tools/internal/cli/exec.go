package cli

import "github.com/spf13/cobra"

func (a *app) execCommand() *cobra.Command { return &cobra.Command{Use: "exec", Hidden: true} }
