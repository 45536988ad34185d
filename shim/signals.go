package main

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

const exitTerminated = 128 + int(syscall.SIGTERM)

var relayedSignals = []os.Signal{
	syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGHUP,
	syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGWINCH, syscall.SIGCONT, syscall.SIGALRM,
}

// Relay passes the container's signals on to the command's process group.
type Relay struct {
	// ending is closed once the command has been told to end, by anybody.
	ending chan struct{}

	mutex       sync.Mutex
	group       int
	fromOutside bool
	// The kubelet's SIGTERM was passed on before it came. Many programs take a second one as an order to give up.
	isAhead bool
}

func startRelay() *Relay {
	relay := &Relay{ending: make(chan struct{})}
	received := make(chan os.Signal, len(relayedSignals))
	signal.Notify(received, relayedSignals...)
	go func() {
		for each := range received {
			relay.send(each.(syscall.Signal), true)
		}
	}()
	return relay
}

func (r *Relay) endOnSightOf(path string) {
	await(r.ending, func() bool { return exists(path) })
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !isClosed(r.ending) {
		r.isAhead = true
		r.deliver(syscall.SIGTERM, true)
	}
}

func (r *Relay) send(sig syscall.Signal, fromOutside bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.isAhead && fromOutside && sig == syscall.SIGTERM {
		r.isAhead = false
		return
	}
	r.deliver(sig, fromOutside)
}

// deliver needs the mutex to be held.
func (r *Relay) deliver(sig syscall.Signal, fromOutside bool) {
	// An image may name any of these as its stop signal.
	if sig == syscall.SIGTERM || sig == syscall.SIGINT || sig == syscall.SIGQUIT {
		r.fromOutside = r.fromOutside || fromOutside
		if !isClosed(r.ending) {
			close(r.ending)
		}
	}
	if r.group != 0 {
		syscall.Kill(-r.group, sig)
	}
}

// aimAt names the process group that gets the signals; zero for none. One that came too early is made up for.
func (r *Relay) aimAt(group int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.group = group
	if group != 0 && isClosed(r.ending) {
		syscall.Kill(-group, syscall.SIGTERM)
	}
}

func (r *Relay) wasSignalled() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.fromOutside
}
