//go:build !servers

package kithtest

const withServers = false
