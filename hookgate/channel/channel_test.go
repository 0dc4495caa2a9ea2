package channel

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// exchange returns what a listener has been given once it is closed.
func exchange(t *testing.T, messages ...Message) []Message {
	t.Helper()
	// A socket's path must be short.
	t.Chdir(t.TempDir())
	const path = "channel"
	if err := os.WriteFile(path, []byte("stale"), 0o600); err != nil {
		t.Fatal(err)
	}
	var got []Message
	listener, err := Listen(path, func(m Message) { got = append(got, m) })
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range messages {
		if err := Send(path, m); err != nil {
			t.Error(err)
		}
	}
	for range 2 {
		if err := listener.Close(); err != nil {
			t.Error(err)
		}
	}
	if Send(path, Message{Kind: Beat}) == nil {
		t.Error("a closed channel took a message")
	}
	return got
}

func TestCloseDeliversEverythingInOrder(t *testing.T) {
	var sent []Message
	for i := range 2000 {
		sent = append(sent, Message{Note, "plan", strconv.Itoa(i)})
	}
	if got := exchange(t, sent...); !slices.Equal(got, sent) {
		t.Errorf("got %d of %d messages, or out of order", len(got), len(sent))
	}
}

func TestMessagesAreCheckedAndCapped(t *testing.T) {
	long := "x" + strings.Repeat("é", MaxText)
	got := exchange(t, Message{Kind: "succeeded"}, Message{Denial, long, long}, Message{Note, "a\x00b", "c\xffd"})
	want := []Message{{Denial, long[:MaxSubject-1], long[:MaxText-1]}, {Note, "ab", "cd"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %.40q; want %.40q", got, want)
	}
}

func TestListenNamesAPathThatCannotBeUsed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "channel")
	if _, err := Listen(path, nil); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}
