// Package loop is the state machine of one loop. It does no I/O and reads no
// clock: Decide takes a state, an input and the time, and returns the events to
// append and the steps to wake.
//
// Every event passes the invariants in invariants.go before it is returned, and
// no service checks them again. Replay checks nothing, so that a log written by
// an earlier version always opens.
package loop
