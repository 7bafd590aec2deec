package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kith/kith/internal/app"
	"github.com/kith/kith/internal/config"
)

func serveCommand() *cobra.Command {
	return Service("serve", "Run all of Kith in one process", app.AllRoles)
}

// Service is the command that runs some roles until it is told to stop.
func Service(name, summary string, roles app.Roles) *cobra.Command {
	command, defaults := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs}, config.Default()
	command.Flags().String("http", defaults.HTTP, "the `address` of the API")
	command.Flags().String("ops", defaults.Ops, "the `address` of /healthz, /readyz and /metrics")
	return configured(command, func(command *cobra.Command, cfg config.Config, env app.Environment) error {
		if cfg.Embedded() && roles != app.AllRoles {
			return errors.New("a separate service needs KITH_CASSANDRA_HOSTS, KITH_REDIS_ADDRS and KITH_KAFKA_BROKERS: without servers, run `kith serve`")
		}
		kith, err := app.Open(command.Context(), cfg, env)
		if err != nil {
			return err
		}
		err = kith.Run(command.Context(), roles, func(addrs app.Addresses) { greet(command.OutOrStdout(), &cfg, addrs) })
		return errors.Join(err, kith.Close())
	})
}

func greet(out io.Writer, cfg *config.Config, addrs app.Addresses) {
	var b strings.Builder
	if cfg.Embedded() {
		fmt.Fprintf(&b, "Kith is running, with its data in %s.\n", cfg.Data)
	} else {
		fmt.Fprintf(&b, "Kith is running, on the Cassandra keyspace %s.\n", cfg.Cassandra.Keyspace)
	}
	if addrs.HTTP != "" {
		fmt.Fprintf(&b, "  API   http://%s (described at /openapi.json)\n", addrs.HTTP)
	}
	fmt.Fprintf(&b, "  Ops   http://%s (/healthz, /readyz, /metrics)\n", addrs.Ops)
	if addrs.HTTP != "" {
		fmt.Fprintf(&b, "Sign up:\n  curl %s/v1/users -d '{\"username\": \"ada\", \"password\": \"choose your own\"}'\n", addrs.HTTP)
	}
	fmt.Fprint(out, b.String())
}
