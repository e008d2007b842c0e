package main

import (
	"bytes"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/leadline-bot/leadline/analysis/capture"
	"github.com/leadline-bot/leadline/config"
)

func snapshotCommand() *cobra.Command {
	var options capture.Options
	cmd := &cobra.Command{
		Use:   "snapshot",
		Short: "Print what git cannot know of a live cluster",
		Long: "Print a cluster's version, APIs, CRD schemas, namespaces, classes, Argo CD's clusters, and the names\n" +
			"and keys of its Secrets and ConfigMaps, without their values. It only reads.\n\n" +
			"Commit the output, and name it as the cluster's `snapshot` in " + config.RepoFile + ".",
		Example: "  leadline snapshot --context prod > .leadline/prod.yaml",
		Args:    noArguments("use --context for a cluster, and > for a file"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var text bytes.Buffer
			// The client library logs failures that the snapshot reports by itself.
			klog.SetSlogLogger(slog.New(slog.DiscardHandler))
			warnings, err := capture.Write(cmd.Context(), &text, options)
			if err != nil {
				return err
			}
			if limit := (config.Limits{}).WithDefaults().FileSize; config.Size(text.Len()) > limit {
				warnings = append(warnings, fmt.Sprintf("a review needs a fileSize limit above %v for this", limit))
			}
			for _, warning := range warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "leadline:", warning)
			}
			_, err = text.WriteTo(cmd.OutOrStdout())
			return err
		},
	}
	cmd.Flags().StringVar(&options.Kubeconfig, "kubeconfig", "",
		"the kubeconfig `FILE`; $KUBECONFIG or ~/.kube/config by default")
	cmd.Flags().StringVar(&options.Context, "context", "", "the `NAME` of its context; the current one by default")
	return cmd
}
