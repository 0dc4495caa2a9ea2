package main_test

import "syscall"

// Linux shares the processor out by session. In that of the tests, among the
// compilers, the server starves, and then drops runs.
var ownSession = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
