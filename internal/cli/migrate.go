package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kith/kith/internal/app"
	"github.com/kith/kith/internal/config"
)

func migrateCommand() *cobra.Command {
	command := &cobra.Command{Use: "migrate", Short: "Create the Cassandra tables and Kafka topics that are missing", Args: cobra.NoArgs}
	return configured(command, func(command *cobra.Command, cfg config.Config, env app.Environment) error {
		applied, err := app.Migrate(command.Context(), cfg, env)
		for _, name := range applied {
			fmt.Fprintln(command.OutOrStdout(), "Applied", name)
		}
		switch {
		case err != nil:
		case cfg.Embedded():
			fmt.Fprintln(command.OutOrStdout(), "No servers are set, and the embedded store needs no migration.")
		default:
			fmt.Fprintln(command.OutOrStdout(), "The tables and topics are up to date.")
		}
		return err
	})
}
