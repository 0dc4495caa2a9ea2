package ledger

import (
	"encoding/binary"
	"os"
)

// The head file names the last record written. With its newest meta page
// damaged, bbolt quietly opens the commit before; the head is how that loss
// shows. It is written after each commit and never synced, so it can lag but
// cannot lead.

func headPath(path string) string { return path + ".head" }

func writeHead(path string, seq uint64) {
	file, err := os.OpenFile(headPath(path), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = file.Write(seal(nil, seqKey(seq)))
}

func readHead(path string) uint64 {
	sealed, _ := os.ReadFile(headPath(path))
	if value, ok := unseal(nil, sealed); ok && len(value) == seqSize {
		return binary.BigEndian.Uint64(value)
	}
	return 0
}
