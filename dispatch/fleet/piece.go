package fleet

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// piece is part of a file that is too large for one payload, or still growing.
type piece struct {
	At   int64  `json:"at"`
	Data []byte `json:"data"`
}

func (p piece) end() int64 { return p.At + int64(len(p.Data)) }

// readPiece returns no data at the end of the file, or before it exists.
func readPiece(path string, at int64) (piece, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return piece{At: at}, nil
	} else if err != nil {
		return piece{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.NewSectionReader(file, at, pieceBytes))
	return piece{At: at, Data: data}, err
}

// eachPiece passes send the whole of a file, in order.
func eachPiece(path string, send func(piece) error) error {
	for p := (piece{}); ; {
		var err error
		if p, err = readPiece(path, p.end()); err != nil || len(p.Data) == 0 {
			return err
		}
		if err := send(p); err != nil {
			return err
		}
	}
}

// writeTo puts p in its place, in a file that may grow to limit.
func (p piece) writeTo(path string, limit int64) error {
	if len(p.Data) == 0 {
		return nil
	}
	if p.At < 0 || p.At > limit-int64(len(p.Data)) {
		return fmt.Errorf("%s would pass its limit of %d MiB", path, limit>>20)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(p.Data, p.At)
	return errors.Join(err, file.Close())
}
