// Command kith runs all of Kith in one process, and has the operator's commands.
package main

import "github.com/kith/kith/internal/cli"

func main() { cli.Main(cli.Kith()) }
