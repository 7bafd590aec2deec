// Command chat serves Kith's rooms and direct messages, over TCP and WebSocket.
package main

import (
	"github.com/kith/kith/internal/app"
	"github.com/kith/kith/internal/cli"
)

func main() { cli.Main(cli.Service("chat", "Serve Kith's chat", app.Roles{Chat: true})) }
