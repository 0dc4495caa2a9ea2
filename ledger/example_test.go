package ledger_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"sentinel/ledger"
)

func Example() {
	dir, err := os.MkdirTemp("", "ledger")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	l, err := ledger.Open(filepath.Join(dir, "ledger.db"), time.Second)
	if err != nil {
		log.Fatal(err)
	}
	defer l.Close()

	err = l.Append(
		[]ledger.Record{
			{Seq: 1, Time: time.Now(), Type: "deposited", Stream: "savings", Data: []byte("30")},
			{Seq: 2, Time: time.Now(), Type: "withdrawn", Stream: "savings", Data: []byte("10")},
		},
		[]ledger.Row{{Table: "balances", Key: "savings", Value: []byte("20")}},
	)
	if err != nil {
		log.Fatal(err)
	}
	err = l.Read(func(s *ledger.Snapshot) error {
		for r := range s.Stream("savings") {
			fmt.Printf("%d %s %s\n", r.Seq, r.Type, r.Data)
		}
		fmt.Printf("balance %s\n", s.Row("balances", "savings"))
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1 deposited 30
	// 2 withdrawn 10
	// balance 20
}
