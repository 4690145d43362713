package cli

import "github.com/spf13/cobra"

func (a *app) bisectCommand() *cobra.Command { return &cobra.Command{Use: "bisect", Hidden: true} }

func (a *app) reduceCommand() *cobra.Command { return &cobra.Command{Use: "reduce", Hidden: true} }
