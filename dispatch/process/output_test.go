package process

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestOutputKeepsHeadAndTailHoweverItIsWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		head, tail := random.IntN(20), random.IntN(20)
		o, all := NewOutput(head, tail), ""
		for range random.IntN(12) {
			piece := make([]byte, random.IntN(30))
			for i := range piece {
				piece[i] = byte('a' + random.IntN(26))
			}
			_, _ = o.Write(piece)
			all += string(piece)
		}
		if missing := len(all) - head - tail; missing > 0 {
			all = fmt.Sprintf("%s\n[%d bytes left out]\n%s", all[:head], missing, all[len(all)-tail:])
		}
		if o.String() != all || len(o.tail) > 2*tail {
			t.Fatalf("got %q from %d held; want %q", o, len(o.tail), all)
		}
	}
}

func TestOutputIsValidText(t *testing.T) {
	for input, want := range map[string]string{"é": "é", "ééé": "\uFFFD\n[4 bytes left out]\n\uFFFD"} {
		o := NewOutput(1, 1)
		fmt.Fprint(o, input)
		if o.String() != want {
			t.Errorf("got %q; want %q", o, want)
		}
	}
}
