package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/leadline-bot/leadline/analysis"
)

func rulesCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List the rules, with their default severities",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			write, err := rulesFormats.choose(format)
			if err != nil {
				return err
			}
			return write(cmd.OutOrStdout(), analysis.Rules())
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", formatHelp(rulesFormats.names()))
	return cmd
}

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain RULE",
		Short: "Say why a rule matters, with an example and the fix",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one rule; `leadline rules` lists them")
			}
			return nil
		},
		ValidArgsFunction: func(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
			for _, rule := range analysis.Rules() {
				ids = append(ids, cobra.CompletionWithDesc(rule.ID, rule.Summary))
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			rule, err := analysis.FindRule(args[0])
			if err != nil {
				return fmt.Errorf("%w; `leadline rules` lists them", err)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), rule.Explanation())
			return err
		},
	}
}
