package cluster

import (
	"net"
	"testing"
)

// Ports that are found free and closed again fail this test dozens of times over.
func TestAReservedPortGoesOnlyToTheServerThatNamesIt(t *testing.T) {
	var ports reservation
	t.Cleanup(func() {
		if err := ports.release(); err != nil {
			t.Error(err)
		}
	})
	reserved := map[string]bool{}
	for range 100 {
		port, err := ports.port()
		if err != nil {
			t.Fatal(err)
		}
		reserved[net.JoinHostPort(loopback, port)] = true
	}
	for range 5000 {
		if address := listenOnce(t, loopback+":0"); reserved[address] {
			t.Errorf("the reserved %s went to a server that asked for any port", address)
		}
	}
	for address := range reserved {
		listenOnce(t, address)
	}
}

// listenOnce opens and closes a listener, and returns the address that it had.
func listenOnce(t *testing.T, address string) string {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}
