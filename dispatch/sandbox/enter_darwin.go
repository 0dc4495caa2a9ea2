package sandbox

import (
	"errors"
	"os/exec"
)

func enter(string) error { return errors.New("the built-in sandbox needs Linux") }

func allowMounts(*exec.Cmd) {}
