package verdict

// Tokens counts what a model read and wrote. No token is in two fields.
type Tokens struct {
	Input       int64 `json:"input,omitempty"`
	CachedInput int64 `json:"cached_input,omitempty"`
	// Output includes reasoning.
	Output int64 `json:"output,omitempty"`
}

// Plus returns the sum of two counts.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.CachedInput + u.CachedInput, t.Output + u.Output}
}

// Beyond returns how far each count exceeds u's, or zero.
func (t Tokens) Beyond(u Tokens) Tokens {
	return Tokens{max(t.Input-u.Input, 0), max(t.CachedInput-u.CachedInput, 0), max(t.Output-u.Output, 0)}
}
