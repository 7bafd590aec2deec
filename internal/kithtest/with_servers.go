//go:build servers

package kithtest

const withServers = true
