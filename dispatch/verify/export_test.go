package verify

// Megabytes of output take many seconds under the race detector.
func init() { readBytes = 32 << 10 }
