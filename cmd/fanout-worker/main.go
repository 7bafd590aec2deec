// Command fanout-worker delivers posts and notifications, from Kafka.
package main

import (
	"github.com/kith/kith/internal/app"
	"github.com/kith/kith/internal/cli"
)

func main() {
	cli.Main(cli.Service("fanout-worker", "Deliver Kith's posts and notifications", app.Roles{Worker: true}))
}
