// Command api serves Kith's HTTP API.
package main

import (
	"github.com/kith/kith/internal/app"
	"github.com/kith/kith/internal/cli"
)

func main() { cli.Main(cli.Service("api", "Serve Kith's HTTP API", app.Roles{API: true})) }
