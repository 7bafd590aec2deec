// Package system tests Kith as a whole: its binaries, its storage, and what it does when things fail.
package system

import (
	"testing"

	"github.com/kith/kith/internal/kithtest"
)

func TestMain(m *testing.M) { kithtest.Main(m) }
