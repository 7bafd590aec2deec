package chat

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOnlyNodesOfTheSameStoreAreHeard(t *testing.T) {
	node := func(secret string) *peers {
		p, err := newPeers([]byte(secret))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(p.client.CloseIdleConnections)
		return p
	}
	owner := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	owner.TLS, owner.Config.ErrorLog = node("ours").tls, log.New(io.Discard, "", 0)
	owner.StartTLS()
	defer owner.Close()

	stranger := node("theirs")
	stranger.tls.RootCAs = owner.TLS.RootCAs // so that it is the owner who refuses
	for p, heard := range map[*peers]bool{node("ours"): true, stranger: false} {
		if _, err := p.forward(t.Context(), owner.Listener.Addr().String(), &order{}); (err == nil) != heard {
			t.Errorf("got the error %v, want heard to be %t", err, heard)
		}
	}
}
