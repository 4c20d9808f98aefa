package cluster

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"syscall"
)

// reservation holds ports on loopback for servers that take a port's number, and cannot take a listener.
//
// A port that is merely found free may go to another socket before the server has started. So
// each port stays bound, with SO_REUSEADDR and without listening. Linux then gives it to no
// socket that asks for any port, but lets a server that names it listen there.
type reservation struct {
	sockets []int
}

// port reserves one more port, and returns its number.
func (r *reservation) port() (string, error) {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return "", fmt.Errorf("reserving a port: %w", err)
	}
	r.sockets = append(r.sockets, socket)
	err = errors.Join(
		syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1),
		syscall.Bind(socket, &syscall.SockaddrInet4{Addr: netip.MustParseAddr(loopback).As4()}),
	)
	if err != nil {
		return "", fmt.Errorf("reserving a port: %w", err)
	}
	address, err := syscall.Getsockname(socket)
	if err != nil {
		return "", fmt.Errorf("reserving a port: %w", err)
	}
	return strconv.Itoa(address.(*syscall.SockaddrInet4).Port), nil
}

// release gives up every port.
func (r *reservation) release() error {
	var err error
	for _, socket := range r.sockets {
		err = errors.Join(err, syscall.Close(socket))
	}
	r.sockets = nil
	return err
}
